"""Copies that go on with fresh errors or other settings, and their records."""

from dataclasses import replace

import pytest

import stacko
from stacko.agents import Table
from stacko.errors import InputError
from stacko.game.branching import try_move
from stacko.game.record import record_from_dict
from stacko.views import Replay

SMALL = {"tower.layers": 4, "limits.max_blocks": 1}


def play_on(game):
    table = Table(game)
    while not game.over:
        table.advance()
    return game.record()


def test_a_branch_of_a_branch_is_saved_and_played_again_exactly(tmp_path):
    trunk = stacko.Game(stacko.load_scenario("classic", SMALL), seed=1)
    first = trunk.copy(seed=4).copy(seed=5)
    first.step("probe 3a")
    record = play_on(first.copy(seed=6))
    assert [entry.error_seed for entry in record.log if entry.error_seed] == [5, 6]
    record.save(tmp_path / "branch.json", poses=False)
    saved = stacko.load_record(tmp_path / "branch.json")
    assert replace(saved, standing=None).game().record() == saved == record
    assert Replay(saved).warning is None
    assert saved.trace(2)["time_s"].iloc[0] == pytest.approx(record.log[0].time_s)
    with pytest.raises(InputError, match=r"record\.game\(\) does"):
        saved.steps()


def probed():
    game = stacko.Game(stacko.load_scenario("classic", SMALL), seed=1)
    game.step("probe 3a")
    return game


def test_a_move_is_tried_as_step_would_make_it_and_leaves_the_game_alone():
    game, probe = probed(), stacko.Move.parse("probe 2a")
    before, same, fresh = game.record(), try_move(game, probe), try_move(game, probe, seed=3)
    assert game.record() == before
    assert same.entry == game.step(probe)
    assert fresh.entry.error_seed == 3 and fresh.entry.force_n != same.entry.force_n
    assert same.work > 0


@pytest.mark.parametrize(
    "changes",
    [
        {"physics.shortcuts": False},
        {"physics.fidelity": "reference"},
        {"physics.engine": "rapier"},
        {"hand.model": "child"},
    ],
    ids=str,
)
def test_a_branch_with_other_settings_keeps_the_poses_and_is_played_back(changes, tmp_path):
    if "physics.engine" in changes:
        pytest.importorskip("rapier3d")
    trunk = probed()
    [(key, value)], (table, name) = changes.items(), next(iter(changes)).split(".")
    before = getattr(getattr(trunk.scenario, table), name)
    branch = trunk.copy(seed=3, settings=changes)
    assert getattr(getattr(branch.scenario, table), name) == value
    assert branch.record() == trunk.record()

    there_and_back = trunk.copy(settings=changes).copy(settings={key: before})
    assert there_and_back.step("probe 2a") == trunk.copy().step("probe 2a")

    entry = branch.step("probe 2a")
    assert entry.settings[key] == value and entry.disturbed_mm < 1
    if key == "physics.fidelity":  # a shortcut takes its own step at either fidelity
        assert branch._physical.engine.rate_hz == 2 * trunk.record().rate_hz
    else:
        assert entry.force_n != trunk.copy(seed=3).step("probe 2a").force_n
    assert branch.step("probe 3c").settings is None
    record = branch.record()
    assert record.scenario == trunk.scenario
    record.save(tmp_path / "branch.json", poses=False)
    saved = stacko.load_record(tmp_path / "branch.json")
    for stored in (saved, replace(saved, standing=None)):
        again = stored.game()
        assert again.record() == record
        assert again.scenario.model_dump() == branch.scenario.model_dump()
    with pytest.raises(InputError, match=r"record\.game\(\) does"):
        saved.steps()


def test_a_branch_with_no_seed_has_the_errors_of_a_game_that_always_had_its_settings():
    changes = {"hands.child.aim_deg": 6}
    start = stacko.load_scenario("classic", SMALL | {"players": "safe@child,safe"})
    branch = stacko.Game(start, seed=1).copy(settings=changes).step("probe 2b")
    assert branch.settings == changes
    always = stacko.Game(start.with_settings(changes), seed=1).step("probe 2b")
    assert branch._replace(settings=None) == always


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"blocks.friction": 0.4}, "cannot change 'blocks.friction'.*physics, hand"),
        ({"rules": {"house": "os:system"}}, "cannot change 'rules.house'"),
        ({"physics.shortcut": False}, "did you mean physics.shortcuts"),
        ({"physics.engine": "ideal"}, "the ideal engine has none"),
        ({"hands.nobody.aim_deg": 1}, "the hand 'nobody': no player has it"),
        ({"hand.max_force_n": 0.1}, "hand.max_force_n must be at least"),
    ],
)
def test_settings_that_a_branch_cannot_take_are_refused(changes, words):
    with pytest.raises(InputError, match=words):
        stacko.Game(stacko.load_scenario("classic", SMALL), seed=1).copy(settings=changes)


def test_a_record_cannot_change_more_than_a_branch_can():
    stored = stacko.play("ideal", seed=1).to_dict()
    stored["log"][0]["settings"] = {"blocks.measured": "some.csv"}
    with pytest.raises(InputError, match=r"the record: a copy cannot change 'blocks\.measured'"):
        record_from_dict(stored)
