import base64
import gzip
import json
import re
import sys
from pathlib import Path

import pytest
from PIL import Image

import stacko
from stacko.agents import Safe

SAMPLE = Path(__file__).parents[2] / "samples" / "record-v1.json"


def data_in(page):
    packed = re.search(r'id="data"[^>]*>([^<]*)<', page.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


@pytest.fixture
def saved(ideal_record, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ideal_record.save("game.json")
    return Path("game.json")


def test_a_record_becomes_a_page_or_a_gif(cli, saved):
    page = cli("replay", saved, "--to", "game.html")
    gif = cli("replay", saved, "--to", "GAME.GIF", "--last", 0)
    assert (page.code, page.out, gif.code) == (0, "", 0) and "Warning" not in page.err + gif.err
    assert Path("game.html").stat().st_size < 10_000_000
    with Image.open("GAME.GIF") as picture:
        assert picture.is_animated


def test_the_first_version_of_the_record_format_is_shown(cli, tmp_path):
    assert cli("replay", SAMPLE, "--to", tmp_path / "old.html").code == 0


def test_moves_that_were_edited_are_refused(cli, saved):
    record = json.loads(saved.read_text())
    saved.write_text(json.dumps(record | {"moves": record["moves"][2:]}))
    ran = cli("replay", saved, "--to", "game.html")
    assert ran.code == 2 and "has been edited" in ran.err and not Path("game.html").exists()


@pytest.mark.parametrize("edit", [{"failed_layer": 99}, {"seed": 3}, {"winner": None}])
def test_physics_that_is_not_reproduced_is_reported(cli, saved, edit):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | edit))
    ran = cli("replay", saved, "--to", "game.html")
    assert ran.code == 0 and "could not be reproduced" in ran.err and Path("game.html").exists()


def test_the_agents_that_a_record_names_are_not_imported(cli, saved, monkeypatch):
    Path("named_agent.py").write_text("class Agent: ...")
    monkeypatch.syspath_prepend(Path.cwd())
    saved.write_text(saved.read_text().replace('"safe"', '"named_agent:Agent"'))
    ran = cli("replay", saved, "--to", "game.html")
    assert ran.code == 0 and "Warning" not in ran.err and "named_agent" not in sys.modules


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["game.json", "--to", "game.mp4"], "must end in .html or .gif"),
        (["game.json", "--to", "nowhere/game.gif"], "does not exist"),
        (["missing.json", "--to", "game.gif"], "no such file"),
        ([".", "--to", "game.gif"], "this is a folder"),
        (["game.json", "--to", "game.gif", "--game", "0"], "leave out --game"),
        (["game.json", "--to", "game.gif", "--last", "-1"], "from 0"),
    ],
)
def test_bad_input_is_refused(cli, saved, arguments, message):
    ran = cli("replay", *arguments)
    assert ran.code == 2 and message in ran.err and list(Path().iterdir()) == [saved]


def test_the_record_is_never_overwritten(cli, saved):
    source = saved.rename("game.html")
    before = source.read_bytes()
    assert cli("replay", source, "--to", source).code == 2 and source.read_bytes() == before


@pytest.mark.parametrize("engine", ["ideal", "pybullet"])
def test_a_game_of_an_experiment_is_reproduced(cli, tmp_path, engine):
    file, page = tmp_path / "run.sqlite", tmp_path / "game.html"
    settings = {"physics.engine": engine, "tower.layers": 3, "limits.max_blocks": 1}
    stacko.run(out=file, games=2, seed=1, settings=settings, workers=1, progress=False)
    ran = cli("replay", file, "--game", 1, "--to", page)
    assert ran.code == 0 and "could not be reproduced" not in ran.err and page.exists()
    assert "--game N, from 0 to 1" in cli("replay", file, "--to", page).err
    assert cli("replay", file, "--game", 2, "--to", page).code == 2


def test_a_game_of_an_experiment_is_shown_with_its_number_and_swept_values(cli, tmp_path):
    file, page = tmp_path / "run.sqlite", tmp_path / "game.html"
    plan = {"games": 1, "seed": 1, "workers": 1, "progress": False}
    games = stacko.run("ideal", out=file, sweep={"tower.layers": [3, 4]}, **plan).games
    assert cli("replay", file, "--game", 1, "--to", page).code == 0
    subtitle = f"ideal, game 1, tower.layers = 4, seed {games.seed[1]}"
    assert data_in(page)["subtitle"] == subtitle and not data_in(page)["error"]


def test_a_single_pull_is_shown_with_the_seed_of_its_run(cli, tmp_path):
    file, page = tmp_path / "run.sqlite", tmp_path / "game.html"
    plan = {"games": 1, "seed": 5, "workers": 1, "progress": False}
    stacko.run("single-pull", out=file, settings={"physics.engine": "ideal"}, **plan)
    ran = cli("replay", file, "--game", 0, "--to", page)
    assert (ran.code, "Warning" in ran.err) == (0, False)
    assert data_in(page)["subtitle"].endswith("seed 5")


def test_card_games_have_no_replay(cli, tmp_path):
    file = tmp_path / "cards.sqlite"
    stacko.run("cards", out=file, games=1, seed=1, workers=1, progress=False)
    ran = cli("replay", file, "--game", 0, "--to", tmp_path / "game.gif")
    assert ran.code == 2 and "no tower to show" in ran.err
    assert cli("cards", "play", "--seed", 1, "--record", tmp_path / "cards.json").code == 0
    ran = cli("replay", tmp_path / "cards.json", "--to", tmp_path / "game.gif")
    assert ran.code == 2 and "no tower to show" in ran.err


class Quitter(Safe):
    def pull(self, observation):
        if observation.blocks_moved:
            raise ValueError("no idea")
        return super().pull(observation)


def test_a_failed_game_of_an_experiment_is_shown_with_its_error(cli, tmp_path):
    file, page = tmp_path / "run.sqlite", tmp_path / "game.html"
    plan = {"games": 1, "seed": 1, "workers": 1, "progress": False}
    stacko.run("ideal", out=file, players=["safe", Quitter], **plan)
    ran = cli("replay", file, "--game", 0, "--to", page)
    assert ran.code == 0 and "game 0 failed" in ran.err and "no idea" in ran.err
    assert "could not be reproduced" not in ran.err and page.exists()
    assert "no idea" in data_in(page)["error"] and "no idea" in data_in(page)["result"]["why"]
