"""Contacts, loads, traces and watchers, against statics and Coulomb's law."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import stacko
from stacko import Position, Technique
from stacko.agents import Table
from stacko.errors import InputError
from stacko.views import plot_force, plot_load_path

WEIGHT_N, FRICTION = 0.010 * 9.81, 0.3
# From the top: the load goes through one block, and is then shared by two.
NECKED = "R1 R2 R3\nG1 G2 G3\n- B1 -\nY1 - Y2\nB2 B3 B4"
ENGINES = {
    "pybullet": {},
    "rapier": {"physics.engine": "rapier"},
    "ideal": {"physics.engine": "ideal"},
    "tilted": {"table.tilt_deg": 3},
    "ideal, tilted": {"table.tilt_deg": 3, "physics.engine": "ideal"},
}
GENTLY = Technique(speed_mm_s=100)
# The block is put down far enough out of line for straightening to have work to do.
MOVES = [("pull 1b", GENTLY), ("place b", Technique(offset_mm=5)), ("probe 2a",), ("straighten",)]


@pytest.fixture
def loose_1b(with_loose):
    return with_loose(NECKED, "1b") | {"hand.model": "flick"}


def new_game(settings=(), start=NECKED):
    settings = {"tower.start": start, "rules.matching": False, **dict(settings)}
    if settings.get("physics.engine") == "rapier":
        pytest.importorskip("rapier3d")
    return stacko.Game(stacko.load_scenario("classic", settings), seed=1)


@pytest.mark.parametrize("settings", ENGINES.values(), ids=ENGINES)
def test_every_block_is_held_up_by_its_weight_and_its_load(settings):
    game = new_game(settings)
    contacts = game.contacts()
    under, on = (contacts.groupby(side)["normal_n"].sum() for side in ("upper", "lower"))
    assert set(under.index) == {str(at) for at, _ in game.tower.items()}
    assert under.sub(on, fill_value=0).drop("table").to_numpy() == pytest.approx(WEIGHT_N, rel=0.03)
    assert on["table"] == pytest.approx(12 * WEIGHT_N, rel=0.01)
    assert on["3b"] == pytest.approx(6 * WEIGHT_N, rel=0.01)
    assert contacts.query("upper == '3b'")["upper_block"].eq("B1").all()


def test_a_tilted_table_moves_an_evenly_shared_load_downhill():
    """In a simulation, friction can hold each support on either edge, so there is no such law."""
    tilted = {"table.tilt_deg": 5, "physics.engine": "ideal"}
    on = new_game(tilted).contacts().groupby("lower")["normal_n"].sum()
    assert on["2a"] + on["2c"] == pytest.approx(7 * WEIGHT_N * np.cos(np.radians(5)), rel=0.01)
    shift_mm = 15 * (0.5 + 3 * 1.5 + 3 * 2.5) / 7 * np.tan(np.radians(5))
    lever_mm = shift_mm / ((on["2c"] - on["2a"]) / (on["2a"] + on["2c"]))
    assert 13.5 < lever_mm < 38.5  # each support bears somewhere across its width


def test_looking_changes_nothing(loose_1b):
    def played(look):
        game = new_game(loose_1b)
        for move in MOVES:
            look(game, move)
            game.step(*move)
        return game.record()

    def look(game, move):
        game.watch(lambda frame: None)
        return game.contacts(), game.trace(*move)

    assert played(look) == played(lambda game, move: None)


def test_the_log_has_the_load_on_each_block_that_is_touched(loose_1b):
    game = new_game(loose_1b)  # which is symmetrical
    loads = {at: game.copy().step(f"probe {at}").load_n for at in ("3b", "2a", "2c")}
    assert loads["3b"] == pytest.approx(6 * WEIGHT_N, rel=1e-3)
    assert loads["2a"] + loads["2c"] == pytest.approx(7 * WEIGHT_N, rel=1e-3)
    assert loads["2a"] == pytest.approx(3.5 * WEIGHT_N, rel=0.03)
    game.step("pull 1b", GENTLY)
    assert game.step("place b").load_n is None


def test_a_block_bears_a_load_exactly_if_it_feels_tight():
    settings = {"hand.model": "flick", "tower.layers": 6, "blocks.height_sd_mm": 0.2}
    game = stacko.Game(stacko.load_scenario("classic", settings), seed=1)
    entries = [game.copy().step(f"probe {at}") for at in game.state.pullable if at.layer < 5]
    assert {(entry.feel.loose, entry.load_n < WEIGHT_N / 2) for entry in entries} == {
        (True, True),
        (False, False),
    }


def test_no_agent_is_shown_a_load():
    game = new_game({"hand.model": "flick"})
    load_n = game.step("probe 2a").load_n
    assert load_n > 0 and str(load_n)[:8] not in repr(game.observation())


def test_a_trace_of_a_loose_block_shows_its_friction_and_the_whole_way_out():
    heights = {"height_mm": [15, 14.7, *[15] * 7], "position": ["2a", "2b", *[""] * 7]}
    settings = {"hand.model": "flick", "blocks.measured": heights}
    game = new_game(settings, start="R1 R2 R3\nG1 G2 G3\nB1 B2 B3")
    trace, entry = game.trace("pull 2b", GENTLY), game.step("pull 2b", GENTLY)
    early = trace.query("2 < travel_mm < 10")  # the hand does not bear much of its weight yet
    assert early["force_n"].median() == pytest.approx(FRICTION * WEIGHT_N, rel=0.25)
    speeds = trace["travel_mm"].diff() / trace["time_s"].diff()
    assert speeds.max() == pytest.approx(100, rel=0.2)
    assert trace["travel_mm"].max() == pytest.approx(
        entry.feel.moved_mm, abs=1
    )  # one beat's travel
    assert trace["com_z_mm"].to_numpy() == pytest.approx(2.5 * 15, abs=1.5)
    assert set(trace["position"]) == {"2b"} and set(trace["block"]) == {str(entry.block)}


@pytest.mark.parametrize("shortcuts", [True, False])
def test_a_trace_says_which_of_its_sways_are_estimated(shortcuts):
    settings = {"tower.layers": 8, "blocks.height_sd_mm": 0, "physics.shortcuts": shortcuts}
    with stacko.Game(stacko.load_scenario("classic", settings), seed=1) as game:
        estimated = game.trace("probe 2b")["sway_estimated"]
        assert estimated.any() == game.step("probe 2b").sway_estimated == shortcuts
    assert not estimated.iloc[0]  # before the touch


@pytest.mark.parametrize("hand", ["human", "flick"])
def test_frames_log_and_traces_share_one_clock_and_name_their_blocks(loose_1b, hand):
    game, frames, began_s = new_game(loose_1b | {"hand.model": hand}), [], None
    game.watch(frames.append)
    for move in MOVES:
        frames.clear()
        began_s, trace, entry = game.frame().time_s, game.trace(*move), game.step(*move)
        assert trace["time_s"].is_monotonic_increasing
        assert trace["time_s"].iloc[[0, -1]].tolist() == pytest.approx([began_s, entry.time_s])
        assert game.frame().time_s == pytest.approx(entry.time_s)
        assert all(began_s < frame.time_s < entry.time_s + 1e-6 for frame in frames)
        if entry.position:
            assert trace["force_n"].abs().max() >= entry.force_n - 1e-9
            assert {one.blocks[one.positions.index(entry.position)] for one in frames} == {
                entry.block
            }
        frame, poses = game.frame(), game.arrangement()
        rows = [frame.positions.index(at) for at in poses.positions]
        assert np.array_equal(frame.centres_mm[rows], poses.centres_mm)
        assert frame.positions.count(None) == (entry.move.kind == "pull")
    assert game.record().sim_seconds == entry.time_s
    assert game.record().trace(4).equals(trace)
    _time_s, _centres, _quaternions, _hands = frame  # a frame is still a tuple of four


def test_several_watchers_listen_at_once_and_a_copy_has_none():
    game, first, second, third = new_game(ENGINES["ideal"]), [], [], []
    game.on_frame = first.append
    game.watch(second.append)
    game.watch(third.append)
    game.copy().step("pull 1a")
    game.step("pull 1b")
    game.unwatch(second.append)
    game.on_frame = None
    game.step("place b")
    assert (len(first), len(second), len(third)) == (1, 1, 2)
    assert third[1].positions[1] == Position(6, 1)
    with pytest.raises(InputError, match="not watching"):
        game.unwatch(second.append)
    with pytest.raises(InputError, match="a function"):
        game.watch([])


def test_what_cannot_be_measured_is_refused():
    game = new_game(ENGINES["ideal"])
    with pytest.raises(InputError, match="ideal engine"):
        game.trace("pull 1b")
    with pytest.raises(InputError, match="no trace"):
        game.trace("switch")
    table = Table(game)
    while not game.over:
        table.advance()
    with pytest.raises(InputError, match="has fallen"):
        game.contacts()
    for number, words in ((0, "from 1 to"), (len(game.log), "not made with the hand")):
        with pytest.raises(InputError, match=words):
            game.record().trace(number)


def test_the_plots_draw_what_was_measured(loose_1b):
    game = new_game(loose_1b)
    trace, (left, right) = game.trace("pull 1b", GENTLY), Figure().subplots(1, 2)
    (line,) = plot_force(trace, ax=left).lines
    assert max(line.get_xdata()) > 75 and max(line.get_ydata()) == trace["force_n"].max()
    assert plot_force(trace, ax=left).lines[1].get_linestyle() != line.get_linestyle()
    widths = [line.get_linewidth() for line in plot_load_path(game, ax=right).lines]
    assert np.corrcoef(widths, game.contacts()["normal_n"])[0, 1] > 0.99
    assert len(right.patches) == 12
    with pytest.raises(InputError, match="no travel_mm"):
        plot_force(game.contacts())
