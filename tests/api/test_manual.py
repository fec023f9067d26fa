"""The manual points only at what exists, and shows all that is promised."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PROMISED = Path(__file__).with_name("promised.txt").read_text().splitlines()
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def code(page):
    """All that a page sets as code, in a block or in a line."""
    return "\n".join(re.findall(r"```.*?```|`[^`]+`", page.read_text(encoding="utf-8"), re.DOTALL))


def shows(text, name):
    return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)


@each_page
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_index_lists_every_page():
    index = ROOT / "docs" / "index.md"
    listed = index.read_text(encoding="utf-8")
    paths = [page.relative_to(index.parent).as_posix() for page in PAGES[1:] if page != index]
    assert [path for path in paths if f"({path})" not in listed] == []


@each_page
def test_every_path_that_is_named_exists(page):
    """A path starts from the root or from stacko/."""
    paths = re.findall(r"""(?<=[` "])[a-z_]+/(?:[\w./-]*[\w/])?(?=[` "\n])""", code(page))
    if page.name == "architecture.md":  # on other pages, a bare name is a file of the reader's
        paths += re.findall(r"`(\w+\.(?:py|toml))`", code(page))
    assert [
        path for path in paths if not ((ROOT / path).exists() or (ROOT / "stacko" / path).exists())
    ] == []


def test_every_page_that_the_source_names_exists():
    sources = [*(ROOT / "stacko").rglob("*.py"), *(ROOT / "scenarios").glob("*.toml")]
    sources += [*(ROOT / "notebooks").glob("*.ipynb"), ROOT / "CHANGELOG.md"]
    text = "".join(source.read_text(encoding="utf-8") for source in sources)
    named = set(re.findall(r"\bdocs/[\w/-]+\.md", text))
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_every_promised_class_function_and_constant_is_shown():
    # A class's members are left to `help()`.
    names = [line for line in PROMISED if re.fullmatch(r"stacko(\.[a-z_]+)*\.\w+", line)]
    manual = "\n".join(map(code, PAGES))
    assert len(names) > 100
    assert [name for name in names if not shows(manual, name.rpartition(".")[2])] == []


def test_every_promised_command_is_shown_and_each_flag_on_a_page_with_its_command():
    pages = [code(page) for page in PAGES]
    lines = [line.removeprefix("$ ") for line in PROMISED if line.startswith("$ ")]
    flags = [line.rsplit(" ", 1) for line in lines if " --" in line]
    assert len(flags) > 50
    assert [
        f"{command} {flag}"
        for command, flag in flags
        if not any(shows(page, command) and shows(page, flag) for page in pages)
    ] == []
