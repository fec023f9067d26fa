import signal
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.mark.parametrize("where", ["as on Windows", "in a thread"])
def test_the_time_limit_needs_no_posix_signal(run, monkeypatch, where, marked):
    monkeypatch.delattr(signal, "pthread_kill", raising=False)
    options = {"players": "trouble:Spins,safe", "games": 3, "time_limit_s": 0.3}
    handler = signal.getsignal(signal.SIGINT)
    with ThreadPoolExecutor(1) as thread:
        results = thread.submit(run, **options).result() if "thread" in where else run(**options)
    assert list(results.games["ending"] == "timeout") == marked
    assert signal.getsignal(signal.SIGINT) is handler
