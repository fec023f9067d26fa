import pytest

import stacko


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("export x.csv --to x.csv", "an input of the command"),
        ("report x.csv --to x.csv", "an input of the command"),
        ("export x.csv --to x.xlsx", ".csv or .parquet"),
        ("report x.csv --to x.pdf", ".html"),
        ("export x.csv --to no/x.csv", "does not exist"),
        ("export nothing.sqlite --to y.csv", "no such file"),
    ],
)
def test_bad_outputs_are_refused(run, cli, line, words):
    run(out="x.csv")
    ran = cli(*line.split())
    assert ran.code == 2
    assert words in ran.err
    assert len(stacko.load("x.csv").games) == 4
