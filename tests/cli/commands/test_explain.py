import json

from PIL import Image

import stacko


def test_the_command_gives_json_words_and_a_picture(cli, scripted, tmp_path):
    clumsy = scripted("R1 R2 R3\nG1 G2 G3\n- B1 -", "pull 1b")
    clumsy.save(path := tmp_path / "game.json")
    ran = cli("explain", path, "--trials", 1, "--json", "--plot", tmp_path / "why.png")
    found = json.loads(ran.out)
    assert (found["move"], found["fall_rate"], found["verdict"]) == ("pull 1b", 1, "clumsy")
    assert found["reason"] == "no_support"
    assert {"move": "pull 2b", "fall_rate": 0} in [
        {key: way[key] for key in ("move", "fall_rate")} for way in found["alternatives"]
    ]
    assert "0%: going back" in ran.err and Image.open(tmp_path / "why.png").width > 500
    assert "Seat 1 (careful) was clumsy" in cli("explain", path, "--trials", 1).out
    assert stacko.explain(clumsy, trials=1)._repr_png_().startswith(b"\x89PNG")


def test_the_command_takes_a_game_of_an_experiment(cli, tmp_path):
    out = stacko.run("ideal", games=2, seed=1, workers=1, out=tmp_path / "x.sqlite")
    found = json.loads(cli("explain", out.path, "--game", 1, "--json").out)
    row = out.moves.query("game == 1 and fell").iloc[0]
    assert (found["move"], found["number"]) == (row["move"], row["number"])
    for flags, words in (([], "say which game"), (["--game", 1, "--plot", "x.doc"], ".png")):
        ran = cli("explain", out.path, *flags)
        assert ran.code == 2 and words in ran.err
