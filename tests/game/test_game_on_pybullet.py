import stacko
from stacko.cases import judge_case


def test_a_short_game_is_legal_and_replays_exactly_while_watched(tmp_path):
    record = stacko.play(seed=1, players=["careful", "cheat"], settings={"tower.layers": 3})
    record.save(tmp_path / "game.json")
    verdict = {"legal": True, "winner": record.winner, "toppler": record.toppler}
    assert judge_case(tmp_path / "game.json").verdict == verdict
    assert record.ending == "collapse"

    saved, frames = stacko.load_record(tmp_path / "game.json"), []
    with stacko.Game(saved.scenario, saved.seed) as game:
        game.on_frame = frames.append
        for move, technique in saved.steps():
            game.step(move, technique)
        game.play_out()
    assert game.record() == record
    assert frames[-1].time_s > record.sim_seconds > 0
