import json
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stacko.errors import InputError, MissingExtraError
from stacko.inputs.files import parse_toml, read_text, read_toml
from stacko.inputs.overrides import apply_overrides, parse_overrides
from stacko.inputs.plugins import require_extra
from stacko.inputs.saving import check_output_path, replacing, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_toml_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "a.toml"
    path.write_bytes('name = "Zo\u00eb"\r\ntext = """\r\na\r\n"""\r\n'.encode(encoding))
    assert read_toml(path) == {"name": "Zo\u00eb", "text": "a\n"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04\x00\x00\x81\xff\xfe\x99\x90\x8d", "not a text file"),
        (b"a = 1\nb = '\x00'\n", "not a text file"),
        ("a = 1".encode("utf-16-le"), "save it as UTF-8"),
        (b"#" * 1_000_001, "limit of 1 MB"),
        (b"a = 1\nb = \n", "line 2"),
        ("a = \u201cx\u201d".encode(), "curly quotes"),
        (b"```toml\na = 1\n```", "lines of backticks"),
        (b"a = " + b"[" * 5000, "line 1: nested over the limit of 32"),
        (b"x = 1\n" + b"a." * 40_000 + b"a = 1", "line 2: nested over the limit of 32"),
        (b"[" + b'"a" . ' * 33 + b"a]", "nested over the limit"),
        (b"a = " + b"{a.a.a = " * 11 + b"1" + b"}" * 11, "nested over the limit"),
    ],
    ids=[
        "binary",
        "zero",
        "bare",
        "large",
        "syntax",
        "quotes",
        "fence",
        "deep",
        "dotted",
        "header",
        "inline",
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, message):
    path = tmp_path / "a.toml"
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"a.toml: .*{message}"):
        read_toml(path)


BODIES = st.sampled_from(["x x x\n", "R1\u00a0G2\u00a0B3\n", "[blocks]\nfriction = 0.4\n" * 40])
WESTERN = "a 1\u00eb\u00e9\u00df\u00b0\u00b1\u00b5\u2013\u201c\u201d\u20ac"
ANY_SCRIPT = WESTERN + "\u5854\u0411\u0430\U0001f642\x1b"


@given(
    BODIES,
    st.tuples(st.text(WESTERN).map(" ".join), st.just("cp1252"))
    | st.tuples(
        st.text(ANY_SCRIPT, max_size=20),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    ),
)
def test_a_comment_in_any_script_is_read_as_it_was_typed(tmp_path_factory, body, saved):
    (comment, encoding), path = saved, tmp_path_factory.getbasetemp() / "typed.txt"
    for text in (f"{body}# {comment}\n", f"{comment}\n{body}"):
        path.write_bytes(text.encode(encoding))
        assert read_text(path) == text


@given(st.text(".[{'\"#\\\n", max_size=8).map(lambda marks: marks * 40))
def test_marks_in_strings_and_comments_and_numbers_are_not_nesting(marks):
    literal = marks.replace("'", "")
    toml = (
        f"a = {json.dumps(marks)}\nb = '''x{literal}'''\n# {marks.replace(chr(10), '')}\n"
        f"c = {[0.5] * 40}\n{'d.' * 32}d = 1"
    )
    parsed = parse_toml(toml, "")
    assert (parsed["a"], parsed["b"], parsed["c"]) == (marks, "x" + literal, [0.5] * 40)


@pytest.mark.parametrize("assignment", ["a." * 5000 + "a=1", "a={" + "a." * 5000 + "a=1}"])
def test_set_has_the_same_limit_on_nesting(cli, assignment):
    ran = cli("play", "ideal", "--set", assignment)
    assert ran.code == 2 and "nested over the limit of 32" in ran.err


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="folder"):
        read_text(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        read_text(tmp_path / "absent")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_that_never_ends_is_refused_at_the_limit(tmp_path):
    path, refused = tmp_path / "pipe", threading.Event()
    os.mkfifo(path)

    def write_and_wait():
        with path.open("wb", buffering=0) as pipe:
            pipe.write(b"#" * 101)
            refused.wait(30)

    writer = threading.Thread(target=write_and_wait)
    writer.start()
    with pytest.raises(InputError, match="limit"):
        read_text(path, max_bytes=100)
    assert writer.is_alive()
    refused.set()
    writer.join()


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "out.json"
    write_atomically(path, "old")
    with pytest.raises(InputError, match="No space"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


HALF_A_SAVE = """
import sys
from stacko.inputs.saving import replacing
with replacing(sys.argv[1]) as scratch:
    scratch.write_text("half")
    print(flush=True)
    input()
"""


def test_the_next_save_clears_up_after_one_that_was_killed_but_not_one_under_way(tmp_path):
    command = [sys.executable, "-c", HALF_A_SAVE, tmp_path / "slow.json"]
    (tmp_path / ".stacko-notes.json").write_text("mine")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saver:
        saver.stdout.readline()
        write_atomically(tmp_path / "first.json", "whole")
        assert "half" in {file.read_text() for file in tmp_path.glob("*.json")}
        saver.kill()
        saver.wait()
    write_atomically(tmp_path / "second.json", "whole")
    left = {file.name for file in tmp_path.iterdir()}
    assert left == {".stacko-notes.json", "first.json", "second.json"}


def test_output_paths_that_are_refused(tmp_path):
    source = tmp_path / "in.toml"
    source.touch()
    for path, why in [(tmp_path, "folder"), (tmp_path / "no/a", "not exist"), (source, "input")]:
        with pytest.raises(InputError, match=why):
            check_output_path(path, inputs=[source])


def test_set_reads_toml_values_and_bare_words():
    given_as = ["a.b=0.5", "c = false", "color=ideal", 'd=["R1"]', "a.b=2"]
    assert parse_overrides(given_as) == {"a.b": 2, "c": False, "colour": "ideal", "d": ["R1"]}
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_overrides(["friction"])


@given(st.text())
def test_any_value_sets_one_key_and_leaves_the_original_alone(text):
    original = {"table": {"kept": 1}}
    changed = apply_overrides(original, parse_overrides([f"table.key={text}"]))
    assert original == {"table": {"kept": 1}}
    assert changed.keys() == {"table"}
    assert changed["table"]["kept"] == 1


def test_a_missing_extra_gives_the_install_line():
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[dask\]"'):
        require_extra("a_module_that_is_not_installed", "dask")
