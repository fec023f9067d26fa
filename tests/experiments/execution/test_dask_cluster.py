import socket
from pathlib import Path

import pytest

from stacko.errors import InputError
from stacko.experiments.execution import dask_cluster


def test_a_scheduler_that_is_not_there_is_bad_input(run, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dask_cluster, "_CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            run(scheduler=address, workers=None, out="x.sqlite")
    assert not Path("x.sqlite").exists()
