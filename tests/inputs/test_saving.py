import subprocess
import sys

import pytest

from stacko.errors import InputError
from stacko.inputs.saving import check_output_path, replacing, write_atomically


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "out.json"
    write_atomically(path, "old")
    with pytest.raises(InputError, match="No space"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


HALF_A_SAVE = """
import sys
from stacko.inputs.saving import replacing
with replacing(sys.argv[1]) as scratch:
    scratch.write_text("half")
    print(flush=True)
    input()
"""


def test_the_next_save_clears_up_after_one_that_was_killed_but_not_one_under_way(tmp_path):
    command = [sys.executable, "-c", HALF_A_SAVE, tmp_path / "slow.json"]
    (tmp_path / ".stacko-notes.json").write_text("mine")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as saver:
        saver.stdout.readline()
        write_atomically(tmp_path / "first.json", "whole")
        assert "half" in {file.read_text() for file in tmp_path.glob("*.json")}
        saver.kill()
        saver.wait()
    write_atomically(tmp_path / "second.json", "whole")
    left = {file.name for file in tmp_path.iterdir()}
    assert left == {".stacko-notes.json", "first.json", "second.json"}


def test_output_paths_that_are_refused(tmp_path):
    source = tmp_path / "in.toml"
    source.touch()
    for path, why in [(tmp_path, "folder"), (tmp_path / "no/a", "not exist"), (source, "input")]:
        with pytest.raises(InputError, match=why):
            check_output_path(path, inputs=[source])
