"""Say which of the manual's figures are stale, or measure the ones that are named again.

figures.toml lists them. Each result is saved with a stamp of the files that it rests on.
"""

import argparse
import hashlib
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def figures() -> dict[str, dict]:
    """By name. Each has the `folder` of its table in figures.toml."""
    listed = tomllib.loads((ROOT / "figures.toml").read_text(encoding="utf-8"))
    return {
        name: figure | {"folder": folder}
        for folder, table in listed.items()
        for name, figure in table.items()
    }


def stamp(name: str) -> str:
    digest = hashlib.sha256()
    for pattern in figures()[name]["rests_on"]:
        if not (paths := sorted(ROOT.glob(pattern))):
            sys.exit(f"figures.toml: {name} rests on {pattern}, which matches no file")
        for path in paths:
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:10]


def result_path(name: str) -> Path:
    return ROOT / figures()[name]["folder"] / "results" / f"{name}.txt"


def heading(name: str) -> str:
    return f"stamp: {stamp(name)}\n"


def state(name: str) -> str:
    path = result_path(name)
    current = path.exists() and path.read_text(encoding="utf-8").startswith(heading(name))
    return "current" if current else "STALE"


def measure(name: str) -> None:
    """Experiments go in a folder of the stamp's own, so that only today's are resumed."""
    runs, printed = Path("studies", "runs", stamp(name)), [heading(name)]
    (ROOT / runs).mkdir(parents=True, exist_ok=True)
    for command in figures()[name]["commands"]:
        words = shlex.split(command.format(runs=runs.as_posix()))
        done = subprocess.run(
            [sys.executable, "-m", *words], cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8"
        )
        print(done.stdout, end="")
        if done.returncode:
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
