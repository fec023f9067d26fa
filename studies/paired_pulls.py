"""Whether the single pulls of two experiment files, made from one seed, fell alike."""

import argparse

import stacko
from studies.comparing import disagreement


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("judge")
    options = parser.parse_args()
    one, other = (stacko.load(path).games for path in (options.file, options.judge))
    pairs = one.merge(other, on="seed").dropna(subset=["fell_x", "fell_y"])
    print(
        f"{len(pairs)} of {len(one)} pairs were made; {pairs['fell_y'].sum()} of the judge's fell"
    )
    print(disagreement(pairs["fell_x"].astype(int), pairs["fell_y"].astype(int)))


if __name__ == "__main__":
    main()
