import pytest

import stacko
from stacko import Game, load_scenario
from stacko.agents.table import Table
from stacko.physics.engine import Effect, Feel
from stacko.physics.ideal import IdealEngine

TOWER = "R1 G2 B3\nY4 R2 G1\nR3 B4 Y1"


def feel_as(monkeypatch, loose):
    def probe(engine, position, technique, two_handed):
        is_loose = str(position) in loose
        return Effect(feel=Feel(is_loose, 0.0 if is_loose else 1.0, 1.0, 0.0))

    monkeypatch.setattr(IdealEngine, "probe", probe)


def first_pull(agent, tower=TOWER, **more):
    """The log up to the first block out, and any call that it draws."""
    settings = {"tower.start": tower, "players": [agent, "safe", "safe"], **more}
    game = Game(load_scenario("ideal", settings), seed=0)
    table = Table(game)
    while game.state.phase == "pull":
        table.advance()
    return game.log


def test_random_only_advances_and_safe_falls_only_when_it_must():
    games = {
        name: [stacko.play("ideal", seed=seed, players=[name] * 3) for seed in range(20)]
        for name in ("random", "safe", "careful")
    }
    kinds = {entry.move.kind for game in games["random"] for entry in game.log}
    assert kinds == {"pull", "place", "colour", "fall"}
    assert "safe_passed_over" in {game.cause for game in games["random"]}
    assert {game.cause for game in games["safe"] + games["careful"]} == {"no_safe_block"}


def test_safe_starts_each_layer_in_the_centre():
    placed = [entry for entry in stacko.play("ideal", seed=0).log if entry.move.kind == "place"]
    assert {entry.position.slot for entry in placed[::3]} == {1}


@pytest.mark.parametrize(("loose", "style"), [("1a", "slide"), ("1b", "push"), ("2c", "slide")])
def test_careful_stops_at_the_first_loose_block(monkeypatch, loose, style):
    feel_as(monkeypatch, [loose])
    *probes, pull = first_pull("careful")
    assert [str(probes[-1].move), str(pull.move)] == [f"probe {loose}", f"pull {loose}"]
    assert len({probe.position for probe in probes}) == len(probes)
    assert pull.technique.style == style


def test_careful_slides_a_tight_side_block_rather_than_push_a_centre_one(monkeypatch):
    feel_as(monkeypatch, [])
    *probes, pull = first_pull("careful")
    assert (len(probes), pull.technique.style) == (6, "slide")
    assert pull.position.slot != 1
    assert pull.technique.give_up_mm is not None


def test_careful_forces_its_only_safe_block(monkeypatch):
    feel_as(monkeypatch, [])
    pull = first_pull("careful", "R1 G2 B3\nY4 R2 -")[-1]
    assert (str(pull.move), pull.technique.give_up_mm) == ("pull 1a", None)


def test_careful_pushes_a_tight_centre_block_against_a_spare_finger(monkeypatch):
    feel_as(monkeypatch, [])
    game = Game(load_scenario("ideal", {"tower.start": "R1 G2 B3\nY4 R2 G1\nB2 B4 G3"}), seed=0)
    game.step("pull 1a")
    game.step("place b")  # B2 goes on top, so 2b and the unsafe 1b match
    table = Table(game, ["careful"] * 4)
    assert str(table.move().move) == "probe 2b"
    technique = table.move().technique
    assert (technique.style, technique.brace) == ("push", True)


def test_careful_gives_up_each_block_once_and_forces_the_last(monkeypatch):
    def pull(engine, position, technique, two_handed):
        return Effect(gave_up=technique.give_up_mm is not None, feel=Feel(False, 1.0, 1.0, 2.0))

    feel_as(monkeypatch, [])
    monkeypatch.setattr(IdealEngine, "pull", pull)
    tries = [entry for entry in first_pull("careful") if entry.asked.kind == "pull"]
    assert len({entry.position for entry in tries}) == len(tries) == 6


def test_careful_keeps_within_the_free_moves(monkeypatch):
    feel_as(monkeypatch, [])
    log = first_pull("careful", **{"limits.free_moves": 2})
    assert [entry.move.kind for entry in log] == ["probe", "probe", "pull"]


@pytest.mark.parametrize(("lower", "slot"), [("R1 R1 -", "a"), ("- R1 R1", "c")])
def test_careful_places_over_the_support(lower, slot):
    tower = f"- R1 -\nR1 R1 R1\n{lower}\nR1 R1 R1"
    game = Game(load_scenario("ideal", {"tower.start": tower}), seed=0)
    game.step("pull 1b")
    assert str(Table(game, ["careful"] * 4).move().move) == f"place {slot}"


@pytest.mark.parametrize(("notice", "callers"), [(1, [2]), (0, [])])
def test_a_cheat_uses_two_hands_on_a_tight_block_and_may_be_seen(monkeypatch, notice, callers):
    feel_as(monkeypatch, [])
    log = first_pull("cheat", **{"agents.notice_foul": notice})
    assert [entry.move.two_handed for entry in log if entry.move.kind == "pull"] == [True]
    assert [entry.seat for entry in log if entry.move.kind == "uno"] == callers


def test_a_cheat_is_honest_with_a_loose_block():
    assert not any(entry.move.two_handed for entry in first_pull("cheat"))
