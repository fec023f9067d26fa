import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from stacko.errors import InputError
from stacko.experiments.storage import database


def test_a_reader_in_mid_query_is_named_and_nothing_is_lost(run, monkeypatch):
    monkeypatch.setattr(database, "WAIT_S", 0.01)
    run(out="x.sqlite")
    with closing(sqlite3.connect("x.sqlite")) as reader:
        rows = reader.execute("SELECT * FROM games")
        rows.fetchone()
        assert len(run(out="x.sqlite").games) == 4  # there is nothing to write
        with pytest.raises(InputError, match="another program is in the middle of reading"):
            run(out="x.sqlite", games=6)
        rows.fetchall()
        assert len(run(out="x.sqlite", games=6).games) == 6


def test_a_reader_that_has_finished_its_query_holds_up_nothing(run, monkeypatch):
    monkeypatch.setattr(database, "WAIT_S", 0.01)
    results = run(out="x.sqlite")
    with closing(sqlite3.connect("x.sqlite")) as reader:
        for games in (6, 8):
            assert len(pd.read_sql("SELECT * FROM games", reader)) == len(results.games)
            results = run(out="x.sqlite", games=games)
            assert len(results.games) == games
