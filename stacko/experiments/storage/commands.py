"""The command that plays a run, as this system's shell takes it."""

import re
import shlex
import sys
from collections.abc import Sequence

from stacko.experiments.storage.database import Header


def run_command(header: Header, finished: bool, file_name: str) -> str:
    """A finished run has its true count of games. Until then, its precision decides that."""
    words = ["stacko", "run", *header.arguments]
    if header.game == "stacko" and header.points[0].settings.get("version") == 1:
        words += [] if "version=1" in words else ["--set", "version=1"]
    if header.precision and not finished:
        words += ["--precision", str(header.precision)]
    words += ["--games", str(header.trials), "--seed", str(header.seed), "--out", file_name]
    return _for_windows(words) if sys.platform == "win32" else shlex.join(words)


def _for_windows(words: Sequence[str]) -> str:
    """`subprocess.list2cmdline` would leave bare the marks that cmd and PowerShell act on."""

    def quoted(word: str) -> str:
        return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'

    return " ".join(w if re.fullmatch(r"[\w.:=/\\+-]+", w) else quoted(w) for w in words)
