import os

import pytest

import stacko

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and deletable folders")


def test_version(cli):
    assert cli("--version")[:2] == (0, f"stacko {stacko.__version__}\n")


@pytest.mark.parametrize("command", [(), ("run",), ("cards", "play")])
def test_help_does_not_say_that_a_flag_takes_a_value(cli, command):
    ran = cli(*command, "--help")
    assert "--help" in ran.out and "<bool" not in ran.out


@posix
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("play", "ideal", "--record", "a.json"), "working folder has been deleted"),
        (("run", "ideal", "--games", 1, "--out", "a.sqlite"), "working folder has been deleted"),
        (("export", "a.sqlite", "--to", "a.csv"), "working folder has been deleted"),
        (("play", "ideal", "--players", "mine:Bold,safe"), "cannot import mine"),
    ],
)
def test_a_deleted_working_folder_is_named(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    ran = cli(*arguments)
    assert ran.code == 2 and message in ran.err
