"""What the long studies share: results saved as they come, resuming, and intervals."""

import argparse
import json
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy import stats

RESULTS = Path(__file__).parent / "results"


def arguments(description: str | None, **counts: int) -> argparse.Namespace:
    return options_parser(description, **counts).parse_args()


def options_parser(description: str | None, **counts: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--summary", action="store_true", help="print saved results; run nothing")
    parser.add_argument("--fresh", action="store_true", help="measure saved cases again")
    for name, default in counts.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    return parser


def collect(
    name: str, measure: Callable[[dict], dict], cases: Iterable[dict], options: argparse.Namespace
) -> list[dict]:
    """Each case joined with its result. Cases that are not in the study's file yet are measured."""
    path = RESULTS / f"{name}.jsonl"
    cases = list(cases)
    # Only these cases: another study, or another part of this one, may share the file.
    results = _saved(path, discard=cases if options.fresh and not options.summary else [])
    missing = [case for case in cases if _key(case) not in results]
    if reused := len(cases) - len(missing):
        print(f"{reused} of {len(cases)} cases are from {path.name}; --fresh measures them again")
    if options.summary:
        missing = []
    if missing:
        RESULTS.mkdir(exist_ok=True)
        with ProcessPoolExecutor(options.workers) as pool, path.open("a") as file:
            for case, result in zip(missing, pool.map(measure, missing), strict=True):
                results[_key(case)] = result
                row = json.dumps({"case": case, "result": result}, separators=(",", ":"))
                print(row, file=file, flush=True)
    return [case | results[_key(case)] for case in cases if _key(case) in results]


def _saved(path: Path, discard: list[dict]) -> dict[str, dict]:
    """The file's results. Discarded cases, and a line torn by a kill, are dropped from it."""
    if not path.exists():
        return {}
    *lines, torn = path.read_text().split("\n")
    discarded = set(map(_key, discard))
    results, kept = {}, []
    for line in lines:
        row = json.loads(line)
        if (key := _key(row["case"])) not in discarded:
            results[key] = row["result"]
            kept.append(line + "\n")
    if torn or len(kept) < len(lines):
        path.write_text("".join(kept))
    return results


def _key(case: dict) -> str:
    return json.dumps(case, sort_keys=True)


def share(count: int, total: int) -> str:
    """A proportion with its 95% Wilson interval."""
    low, high = stats.binomtest(int(count), int(total)).proportion_ci(method="wilson")
    return f"{count}/{total} = {count / total:.1%} ({low:.1%} to {high:.1%})"


def paired_difference(first: Iterable[float], second: Iterable[float], digits: int = 1) -> str:
    """The mean of first minus second, with its 95% bootstrap interval."""
    differences = np.array(list(first), dtype=float) - np.array(list(second), dtype=float)
    means = np.random.default_rng(0).choice(differences, (10_000, len(differences))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{differences.mean():+.{digits}f} ({low:+.{digits}f} to {high:+.{digits}f})"
