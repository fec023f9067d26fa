"""For a long study that cannot be an experiment. Its cases are saved as they come."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from studies.figures import stamp

RESULTS = Path(__file__).parent / "results"


def arguments(description: str | None, **options: int) -> argparse.Namespace:
    return parser_of(description, **options).parse_args()


def parser_of(description: str | None, **options: int) -> argparse.ArgumentParser:
    """Each of `options` is a count, or a flag if it is False."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--summary", action="store_true", help="print saved results; run nothing")
    for name, default in options.items():
        kind = {"action": "store_true"} if default is False else {"type": int, "default": default}
        parser.add_argument(f"--{name}", **kind)
    return parser


def collect(
    name: str, measure: Callable[[dict], dict], cases: Iterable[dict], options: argparse.Namespace
) -> list[dict]:
    """Each case joined with its result. Those that today's code has not measured are measured."""
    path, cases, now = RESULTS / f"{name}.jsonl", list(cases), stamp(name)
    # What follows the last line's end was torn by a kill.
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    kept = [(line, row) for line in lines if (row := json.loads(line))["stamp"] == now]
    results = {_key(row["case"]): row["result"] for _, row in kept}
    missing = [case for case in cases if _key(case) not in results]
    if options.summary and not results:
        sys.exit(f"{path.name} has nothing that today's code measured")
    if missing and not options.summary:
        path.write_text("".join(line + "\n" for line, _ in kept))
        with ProcessPoolExecutor(options.workers) as pool, path.open("a") as file:
            for case, result in zip(missing, pool.map(measure, missing), strict=True):
                results[_key(case)] = result
                row = {"stamp": now, "case": case, "result": result}
                print(json.dumps(row, separators=(",", ":")), file=file, flush=True)
    return [case | results[_key(case)] for case in cases if _key(case) in results]


def _key(case: dict) -> str:
    return json.dumps(case, sort_keys=True)
