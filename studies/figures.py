"""Say which of the manual's figures are stale, or measure the ones that are named again.

figures.toml lists them. Each result is saved with a stamp of the files that it rests on.
"""

import argparse
import ast
import hashlib
import shlex
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]


def figures() -> dict[str, dict]:
    """By name. Each has the `folder` of its table in figures.toml, and its groups written out."""
    listed = tomllib.loads((ROOT / "figures.toml").read_text(encoding="utf-8"))
    groups = listed.pop("groups", {})

    def files(figure: dict) -> list[str]:
        return [path for entry in figure["rests_on"] for path in groups.get(entry, [entry])]

    return {
        name: figure | {"folder": folder, "rests_on": files(figure)}
        for folder, table in listed.items()
        for name, figure in table.items()
    }


def stamp(name: str) -> str:
    """Of what a figure rests on, of its commands, and of the scripts that they run."""
    figure = figures()[name]
    modules = (command.split()[0] for command in figure["commands"])
    scripts = [f"{module.replace('.', '/')}.py" for module in modules if module != "stacko"]
    return _digest([*figure["rests_on"], *scripts], *figure["commands"])


def _digest(patterns: list[str], *texts: str) -> str:
    for pattern in patterns:
        if not (paths := sorted(ROOT.glob(pattern))):
            sys.exit(f"figures.toml names {pattern}, which matches no file")
        texts += tuple(map(_meaning, paths))
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:10]


@cache
def _code(text: str) -> str:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


def _meaning(path: Path) -> str:
    """A script's comments, docstrings and layout change no figure."""
    text = path.read_text(encoding="utf-8")
    return _code(text) if path.suffix == ".py" else text


def result_path(name: str) -> Path:
    return ROOT / figures()[name]["folder"] / "results" / f"{name}.txt"


def heading(name: str) -> str:
    return f"stamp: {stamp(name)}\n"


def state(name: str) -> str:
    path = result_path(name)
    current = path.exists() and path.read_text(encoding="utf-8").startswith(heading(name))
    return "current" if current else "STALE"


def measure(name: str) -> None:
    """Experiments go in a folder named for what they rest on, so only today's are resumed."""
    runs, printed = Path("studies", "runs", _digest(figures()[name]["rests_on"])), [heading(name)]
    (ROOT / runs).mkdir(parents=True, exist_ok=True)
    for command in figures()[name]["commands"]:
        words = shlex.split(command.format(runs=runs.as_posix()))
        done = subprocess.run(
            [sys.executable, "-m", *words], cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8"
        )
        print(done.stdout, end="")
        is_result = done.returncode == 1 and command in figures()[name].get("may_fail", ())
        if done.returncode and not (is_result and done.stdout):  # a crash prints no result
            sys.exit(f"{name} is not saved, since this failed: {command}")
        printed.append(f"\n$ python -m {shlex.join(words)}\n{done.stdout}")
    result_path(name).parent.mkdir(exist_ok=True)
    result_path(name).write_text("".join(printed), encoding="utf-8")
    print(f"Now bring {', '.join(figures()[name]['pages'])} into line.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    names = parser.parse_args().names
    if unknown := set(names) - set(figures()):
        parser.error(f"figures.toml has no {', '.join(sorted(unknown))}")
    for name in names:
        measure(name)
    if not names:
        states = {name: state(name) for name in figures()}
        for name, figure in figures().items():
            pages = " ".join(figure["pages"])
            print(f"{states[name]:9}{name:20}{figure['minutes']:4} CPU min  {pages}")
        sys.exit(set(states.values()) != {"current"})


if __name__ == "__main__":
    main()
