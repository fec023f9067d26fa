import csv
from pathlib import Path

import pandas as pd
import pytest

from stacko.agents import Safe
from stacko.experiments.storage import tables


def test_a_swept_value_of_none_is_labelled_so(run):
    results = run(games=1, sweep={"tower.set": [None, ["R1", "G2"] * 3]})
    assert list(results.games["tower.set"]) == ["none", "R1,G2,R1,G2,R1,G2"]


@pytest.mark.parametrize("moves", [False, True])
def test_chunks_join_up_in_both_formats(run, monkeypatch, moves):
    results = run(games=9, sweep={"limits.max_blocks": [2, 99]}, settings={"tower.layers": 4})
    whole = results.moves if moves else results.games
    monkeypatch.setattr(tables, "_CHUNK", 1 + 30 * moves)
    results.export("x.parquet", moves=moves)
    results.export("x.csv", moves=moves)
    pd.testing.assert_frame_equal(pd.read_parquet("x.parquet"), whole)
    pd.testing.assert_frame_equal(pd.read_csv("x.csv", dtype=dict(whole.dtypes)), whole)


def test_csv_has_whole_seats_empty_nulls_and_no_formulas(run):
    name = "=HYPERLINK(A1)"
    results = run(
        games=1, players=[name, name], agents={name: Safe}, sweep={"limits.max_blocks": [1, 99]}
    )
    results.export("x.csv")
    cut, whole = csv.DictReader(Path("x.csv").read_text().splitlines())
    assert (cut["ending"], cut["winner"], cut["winner_agent"]) == ("limit", "", "")
    assert {whole["winner"], whole["toppler"]} == {"1", "2"}
    assert whole["winner_agent"] == f"'{name}"
    assert not any(cell.startswith("=") for cell in whole.values())


@pytest.mark.parametrize("name", ["a\r=1+1", "a\n=1+1", "a\r\n=1+1", '"\r'])
def test_no_name_splits_a_row(run, name):
    name += "b"
    run(games=2, players=[name, name], agents={name: Safe}).export("x.csv")
    with Path("x.csv").open(newline="") as file:
        assert [row["winner_agent"] for row in csv.DictReader(file)] == [name] * 2
    assert not Path("x.csv").read_bytes().endswith(b"\r\n")
