"""The set-up's decisions. Really installing needs the network, and `make test` has just done it."""

import importlib.util
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def script(tmp_path):
    spec = importlib.util.spec_from_file_location("create_venv", ROOT / "scripts/create_venv.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.VENV, module.PYTHON = tmp_path / ".venv", tmp_path / ".venv/python"
    return module


def test_it_asks_for_the_versions_that_the_project_declares(script):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert script.PYBULLET in project["dependencies"]
    listed = (ROOT / "environment.yml").read_text().split()
    assert set(script.CONDA_PACKAGES) <= set(listed)


def test_a_set_up_that_fails_leaves_nothing_behind(script):
    def create():
        script.VENV.mkdir()
        raise OSError("no network")

    script.create = create
    with pytest.raises(SystemExit, match="no network"):
        script.main()
    assert not script.VENV.exists()


def test_an_environment_that_was_there_is_never_deleted(script):
    script.VENV.mkdir()
    script.PYTHON.touch()
    script.install_wheel = lambda: False
    with pytest.raises(SystemExit, match="has no PyBullet"):
        script.main()
    assert script.PYTHON.exists()
