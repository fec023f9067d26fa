import shutil
import sys
from pathlib import Path

import pytest

from stacko.inputs.plugins import load_class


@pytest.fixture
def family(tmp_path, monkeypatch):
    """Works in a folder that has `family.py`, and gives its classes by name."""
    shutil.copy(Path(__file__).with_name("family.py"), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda name: load_class(f"family:{name}")
    sys.modules.pop("family", None)
