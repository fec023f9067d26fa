"""A game in progress, where the rules meet an engine. The caller drives it, move by move."""

import hashlib
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from stacko.array_types import Floats
from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game.branching import branched, changes_between, with_changes
from stacko.game.hands import speaking_of
from stacko.game.observation import Observation, Offset, Touch, visible_shifts
from stacko.game.packed_standing import pack_standing
from stacko.game.reasons import reason_by_feel
from stacko.game.record import Cause, Ending, MoveRecord, Record, versions_used
from stacko.game.scenario import (
    Scenario,
    as_players_know_it,
    from_seat,
    hands_in_play,
    load_scenario,
    ready_to_play,
    starting_tower,
    under_rules,
)
from stacko.game.watchers import Watchers
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.seeds import seed_or_random
from stacko.inputs.spelling import quoted
from stacko.physics.abilities import abilities
from stacko.physics.engine import Effect, Engine, Frame, OnFrame, Reason, Technique, create_engine
from stacko.physics.sim.tray import load_tray
from stacko.physics.standing import Standing
from stacko.rules import Move, Position, State, Tower
from stacko.rules.loaded_rules import RulesLike
from stacko.rules.moves import FALL, FREE_KINDS, ROLLS, as_move
from stacko.rules.objections import GAME_OVER, allowed
from stacko.rules.referee import foul_passed
from stacko.stability.arrangement import Arrangement

if TYPE_CHECKING:
    import pandas as pd

# Each source of chance has a stream of its own. These numbers are part of what a seed means.
_SHUFFLE, _TOLERANCES, _TREMOR, _DIE, _AGENTS, _REDRAWN = range(6)
_HANDS_OFF = frozenset({"colour", "switch", "uno"})
_PLAIN = Technique()
_FALLEN = "the tower has fallen; game.record().game(moves=N) is the game before it did"


class Game:
    """One game. It rolls the die and declares the fall itself; every other move is a `step`.

    Close it, or use it in a `with` block, to release its engine.

    Args:
        scenario: A bundled name, a TOML file or a `Scenario`. Its players give the seats and their
            hands; the agents themselves are not used.
        seed: Decides every chance in the game. Without it, one is drawn.
        rules: A HouseRules class, or its `module:Class`.

    Raises:
        InputError: The scenario, the seed or the rules are refused.
    """

    _in_move = False  # it stays set if the move is interrupted

    @checked
    def __init__(
        self,
        scenario: Scenario | PathLike = "classic",
        seed: int | None = None,
        *,
        rules: RulesLike | None = None,
    ) -> None:
        # A Scenario object may come from a record, so the rules that it names are not imported.
        choose_rules = under_rules if isinstance(scenario, Scenario) else ready_to_play
        self.scenario = scenario = choose_rules(load_scenario(scenario), rules)
        self._first_scenario = self._logged_scenario = scenario  # a branch may change `scenario`
        self._own_sizes_mm: Floats | None = None  # of a record's blocks, if not the seed's
        self.seed = seed_or_random(seed)
        self.log: list[MoveRecord] = []
        self.blocks_moved = 0
        self._start = tower = tower_of_seed(scenario, self.seed)
        self._state = State.start(tower, len(scenario.players), scenario.rules)
        self._engine = self._new_engine()
        self._rate_hz = self._engine.rate_hz
        self._give_out_hands()
        self._watchers = Watchers(tower, self.log)
        self._error_seed: int | None = None  # for the next move by hand
        self._before_last: Standing | None = None  # the tower before the latest move by hand
        self._recorded: Record | None = None  # of a game that was taken up after its end
        self._die: np.random.Generator | None = None
        self._ending: Ending = "unfinished"
        self._cause: Cause | None = None
        self._failed_layer: int | None = None
        self._final: tuple[float, str] | None = None
        self._closed = False
        self._margin_mm: float | None = self._engine.margin_mm()
        self._free_moves_left = scenario.limits.free_moves
        self._touches: list[tuple[tuple[Position, Touch], ...]] = [()] * self._state.players
        self._always_square = not abilities(scenario.physics).simulates
        self._shifted: tuple[tuple[Position, Offset], ...] = ()
        self._look()
        self._reach_next_decision()

    @property
    def state(self) -> State:
        return self._state

    @property
    def tower(self) -> Tower:
        return self._state.tower

    @property
    def to_move(self) -> int:
        return self._state.to_move

    @property
    def over(self) -> bool:
        return self._ending != "unfinished"

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        """What the seat to move may do. The others' UNO calls are in their own observations."""
        return () if self.over else self._state.legal_moves(free=self._free_moves_left > 0)

    @property
    def on_frame(self) -> OnFrame | None:
        """Set this to a function to watch the blocks move. `watch` adds more of them."""
        return self._watchers.on_frame

    @on_frame.setter
    def on_frame(self, watcher: OnFrame | None) -> None:
        self._watchers.on_frame = watcher
        self._connect_watchers()

    def watch(self, watcher: OnFrame) -> None:
        """Call `watcher` with every `Frame`, until `unwatch`. Watching changes nothing."""
        if not callable(watcher):
            raise InputError(f"a watcher is a function that takes a Frame, not {quoted(watcher)}")
        self._watchers.others.append(watcher)
        self._connect_watchers()

    def unwatch(self, watcher: OnFrame) -> None:
        """Undo one `watch`. Raises InputError if `watcher` is not watching."""
        if watcher not in self._watchers.others:
            raise InputError(f"{quoted(watcher)} is not watching this game")
        self._watchers.others.remove(watcher)
        self._connect_watchers()

    def observation(self, seat: int | None = None) -> Observation:
        """What a seat sees and has felt; by default the seat to move.

        Its `scenario.hand` is that seat's own.
        """
        state = self._state
        seat = state.to_move if seat is None else seat
        if seat not in range(1, state.players + 1):
            raise InputError(f"there is no seat {seat!r}; the seats are 1 to {state.players}")
        return Observation(
            seat,
            state,
            self._known_scenarios[seat - 1],
            self.blocks_moved,
            self._free_moves_left,
            self._touches[seat - 1],
            self._shifted,
        )

    @checked
    def agent_rng(self, seat: int) -> np.random.Generator:
        """A fresh generator on the stream that belongs to a seat's agent."""
        return np.random.default_rng(self._stream(_AGENTS, seat))

    def check(self, move: Move | str) -> Move:
        """The move, if `step` would take it. Raises IllegalMoveError or InputError if not."""
        move = as_move(move)
        if self.over and not (move.kind == "uno" and self._state.foul):
            raise IllegalMoveError(f"{move}: {GAME_OVER}")
        if move.kind == "fall":
            raise IllegalMoveError("fall: in a played game, the tower itself says when it falls")
        self._state.check(move)
        if not self._free_moves_left and move.kind in FREE_KINDS:
            raise IllegalMoveError(
                f"{move}: limits.free_moves allows {self.scenario.limits.free_moves} probes, "
                f"switches and straightenings in a row; {allowed(self._state)}"
            )
        return move

    def step(self, move: Move | str, technique: Technique | None = None) -> MoveRecord:
        """Make a move and return how it went. `log` also gets any fall or rolls that follow.

        A move that is refused changes nothing.

        Args:
            move: A `Move`, or its text, such as "pull 3b".
            technique: How the hand makes it; by default `Technique()`.

        Raises:
            InputError: The move cannot be read.
            IllegalMoveError: The move is not legal now.
            SolverError: The simulation failed.
        """
        move = self.check(move)
        if technique is not None and not isinstance(technique, Technique):
            raise InputError(f"{quoted(technique)} is not a Technique")
        self._require_open()
        self._require_between_moves()
        if move.kind == "roll":  # due only after a foul; the face is still the die's to choose
            rolled = len(self.log)
            self.let_pass()
            return self.log[rolled]
        if move.kind in _HANDS_OFF:
            entry = self._announce(move, move.caller or self._state.to_move, asked=move)
        else:
            entry = self._handle(move, technique or _PLAIN)
        self._count_free_moves(entry.move)
        self._reach_next_decision()
        return entry

    def let_pass(self) -> None:
        """Nobody calls the two-handed placing that was just made, so the die can be rolled.

        Until then, or the next move, a call is taken, even if that placing has ended the game.
        """
        if self._state.before_placing:
            self._state = foul_passed(self._state)
            self._reach_next_decision()

    @checked
    def copy(self, seed: int | None = None, settings: Mapping[str, Any] | None = None) -> Self:
        """An independent game in exactly this state, as `copy.deepcopy` or a pickle would give.

        It has no watchers. Its log has any `seed` and `settings` beside its next move by hand.

        Args:
            seed: Draw the hands' errors afresh from this. Without it they are the same errors.
            settings: Keys of `physics`, `hand` and `hands.NAME` to change from here on, such as
                `{"physics.shortcuts": False}`. Every block keeps its pose.

        Raises:
            InputError: A setting is refused, or is given after the tower has fallen.
        """
        self._require_open()
        if settings and self._ending == "collapse":
            raise InputError(_FALLEN)
        twin = deepcopy(self)
        if seed is not None:
            twin._error_seed = seed_or_random(seed)
        if settings:
            twin._adopt(branched(self.scenario, settings))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        self._require_between_moves()
        return vars(self)

    def __copy__(self) -> Self:
        return deepcopy(self)  # two games that shared a tower would corrupt each other

    def arrangement(self) -> Arrangement:
        """The true poses and sizes of the blocks in the tower, for analysis. No agent sees it."""
        self._require_open()
        return self._engine.arrangement()

    def frame(self) -> Frame:
        """Every block's pose now, for drawing."""
        self._require_open()
        return self._watchers.named(self._engine.frame())

    def contacts(self) -> "pd.DataFrame":
        """A row for each block and each thing under it that it presses on. No agent sees it.

        Returns:
            `upper` and `lower` are positions as text, or `table`. `normal_n` is the force between
            them, and `upper_block` and `lower_block` are their labels. The ideal engine gives the
            forces that equally stiff contacts would bear.

        Raises:
            InputError: The tower has fallen.
        """
        from stacko.game.tables import contact_table

        self._require_open()
        if self._ending == "collapse":
            raise InputError(_FALLEN)
        return contact_table(self._engine.contacts(), self.tower)

    def trace(self, move: Move | str, technique: Technique | None = None) -> "pd.DataFrame":
        """Measure `move`, made with `technique`, on a copy. `step` would make exactly that move.

        Returns:
            A row for each moment. `time_s` is on the clock of the frames and the log. `force_n` is
            what the hand passes on to the tower along its stroke, and `travel_mm` how far the
            block has gone, while it is held. `sway_mm` is how far the top has moved. `com_x_mm`,
            `com_y_mm` and `com_z_mm` are the centre of mass of the layers above the block, or of
            the whole tower for a placing or a straightening. `move`, `block`, `position` and
            `fell` are as in the log.

        Raises:
            IllegalMoveError: The move is not legal now.
            InputError: The move does not touch the tower, or the engine is the ideal one.
        """
        from stacko.game.tables import trace_table

        move = self.check(move)
        if move.kind in _HANDS_OFF:
            raise InputError(f"{move} is not made with the hand on the tower, so it has no trace")
        with self.copy() as twin:
            readings = twin._engine.trace()
            return trace_table(readings, twin.step(move, technique))

    def play_out(self) -> None:
        """After a collapse, let `on_frame` watch the blocks tumble. The record stays the same."""
        self._require_open()
        if self._ending == "collapse":
            self._final = self._time_and_hash()
            self._engine.play_out()

    def record(self) -> Record:
        """The game so far. It can be asked for after `close` too."""
        if self._recorded:
            return self._recorded
        outcome = self._state.outcome
        sim_seconds, pose_hash = self._time_and_hash()
        versions = dict(versions_used(self._first_scenario.physics.engine))
        for entry in self.log:
            if entry.settings and "physics.engine" in entry.settings:
                versions |= versions_used(entry.settings["physics.engine"])
        return Record(
            scenario=self._first_scenario,
            seed=self.seed,
            tower=self._start,
            log=tuple(self.log),
            blocks_moved=self.blocks_moved,
            winner=outcome.winner if outcome else None,
            toppler=outcome.toppler if outcome else None,
            ending=self._ending,
            cause=self._cause,
            failed_layer=self._failed_layer,
            sim_seconds=sim_seconds,
            pose_hash=pose_hash,
            versions=versions,
            rate_hz=self._rate_hz,
            blocks_fallen=self._engine.blocks_fallen(),
            standing=pack_standing(self._before_last) if self._before_last else None,
        )

    def close(self) -> None:
        """Release the engine. The record can still be read, but no move can be made."""
        if not self._closed:
            self._closed = True
            try:
                self._final = self._time_and_hash()
            finally:
                self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _repr_png_(self) -> bytes:
        from stacko.views.notebook import game_png

        return game_png(self)

    @property
    def _work(self) -> int:
        return self._engine.work

    def _stream(self, *key: int) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.seed, spawn_key=key)

    def _new_engine(self) -> Engine:
        scenario = self.scenario
        name, hand = next(iter(hands_in_play(scenario).items()))
        seeds = self._stream(_TOLERANCES), self._stream(_TREMOR)
        with speaking_of(name):
            return create_engine(
                self._start, scenario.blocks, hand, scenario.physics, *seeds, scenario.table
            )

    def _give_out_hands(self) -> None:
        """Each is tried now, so that one which is too weak is refused before it has to move."""
        for name, hand in hands_in_play(self.scenario).items():
            with speaking_of(name):
                self._engine.use_hand(hand)
        known, seats = as_players_know_it(self.scenario), range(1, self._state.players + 1)
        self._known_scenarios = [from_seat(known, seat) for seat in seats]

    def _adopt(self, scenario: Scenario) -> None:
        """Go on from these very poses, with other physics or other hands."""
        before, self.scenario = self.scenario, scenario
        if scenario.physics != before.physics and (standing := self._engine.standing()):
            engine = self._new_engine()
            if self._own_sizes_mm is not None:
                engine.arrange([at for at, _ in self._start.items()], None, self._own_sizes_mm)
            engine.restore(standing)
            self._engine.close()
            self._engine = engine
            self._connect_watchers()
        self._give_out_hands()

    def _branch_as(self, entry: MoveRecord) -> None:
        """Take on the seed and the settings that a recorded move was the first to have."""
        self._error_seed = entry.error_seed
        if entry.settings:
            self._adopt(with_changes(self.scenario, [entry.settings]))

    def _take_up(self, record: Record, moves: int) -> None:
        """Follow a record's first moves by the rules alone. The engine must be there already."""
        self.log[:] = record.log[:moves]
        changed = with_changes(record.scenario, (entry.settings for entry in self.log))
        if changed is not record.scenario:
            # A position that does not stand in the simulator is taken up in statics.
            physics = self.scenario.physics if self._always_square else changed.physics
            tables = {"hand": changed.hand, "hands": changed.hands, "physics": physics}
            self._adopt(self.scenario.model_copy(update=tables))
            self._logged_scenario = self.scenario
        self._state = State.start(self._start, self._state.players, self.scenario.rules)
        self._die = None
        for entry in self.log:
            self._state = self._state.after(entry.move)
            self.blocks_moved += entry.move.kind == "place"
            if entry.move.kind == "roll":
                self._roll()
            elif entry.move.kind == "probe":
                self._remember(entry)
            if entry.asked:
                self._count_free_moves(entry.move)
        if not (self.log and self.log[-1].margin_mm is None):
            self._margin_mm = float(self._engine.margin_mm())
            self._look()
        self._reach_next_decision()
        if self.over and moves == len(record.log):
            self._recorded = record

    def _count_free_moves(self, move: Move) -> None:
        if move.kind in FREE_KINDS:
            self._free_moves_left = max(self._free_moves_left - 1, 0)
        elif move.kind != "uno":
            self._free_moves_left = self.scenario.limits.free_moves

    def _roll(self) -> Move:
        self._die = self._die or np.random.default_rng(self._stream(_DIE))
        return ROLLS[self._die.integers(len(ROLLS))]

    def _connect_watchers(self) -> None:
        self._engine.on_frame = self._watchers if self._watchers.present else None

    def _require_open(self) -> None:
        if self._closed:
            raise StackoError("this game has been closed")

    def _require_between_moves(self) -> None:
        if self._in_move:
            raise StackoError(
                "this game is in the middle of a move, or was interrupted in one; "
                "game.record().game() is the game before that move"
            )

    def _time_and_hash(self) -> tuple[float, str]:
        if self._final:
            return self._final
        frame = self._engine.frame()
        poses = frame.centres_mm.tobytes() + frame.quaternions.tobytes()
        return float(self._engine.sim_seconds), hashlib.sha256(poses).hexdigest()[:16]

    def _announce(self, move: Move, seat: int, asked: Move | None = None) -> MoveRecord:
        """Make a move that does not touch the tower."""
        self._state = self._state.after(move)
        time_s = float(self._engine.sim_seconds)
        entry = MoveRecord(move, seat, asked, margin_mm=self._margin_mm, time_s=time_s)
        self.log.append(entry)
        return entry

    def _handle(self, asked: Move, technique: Technique) -> MoveRecord:
        """Make a move with the hand, and let the rules follow what really happened."""
        before, engine = self._state, self._engine
        if not self._free_moves_left:
            technique = replace(technique, give_up_mm=None, give_up_n=None)
        position = asked.position if asked.slot is None else before.tower.landing(asked.slot)
        after = before.after(asked)  # first, so that house rules which raise change nothing
        load_n = None if asked.position is None else engine.load_n(asked.position)
        self._watchers.placing = None if asked.slot is None else position
        # The seed alone gives the tower that nobody has touched.
        standing = engine.standing() if any(entry.technique for entry in self.log) else None
        if self._error_seed is not None:
            engine.redraw_errors(np.random.SeedSequence(self._error_seed, spawn_key=(_REDRAWN,)))
        engine.use_hand(self._known_scenarios[before.to_move - 1].hand)
        logged, now = self._logged_scenario, self.scenario
        changes = None if logged is now else changes_between(logged, now)
        self._in_move = True
        effect = self._carry_out(asked, position, technique)
        move = asked._replace(kind="probe") if effect.gave_up and asked.kind == "pull" else asked
        self._state = after if move is asked else before.after(move)
        self._margin_mm = None if effect.fell else float(engine.margin_mm())
        self.blocks_moved += move.kind == "place"
        entry = MoveRecord(
            move,
            before.to_move,
            asked,
            technique,
            before.in_hand or (before.tower[position] if position else None),
            position,
            effect.feel,
            float(effect.force_n),
            float(effect.sway_mm),
            self._margin_mm,
            float(engine.sim_seconds),
            load_n=load_n,
            error_seed=self._error_seed,
            disturbed_mm=float(effect.disturbed_mm),
            sway_estimated=bool(effect.sway_estimated),
            reason=self._reason(before, asked, effect) if effect.fell else None,
            settings=changes or None,
        )
        self._error_seed, self._before_last, self._logged_scenario = None, standing, now
        self.log.append(entry)
        self._in_move = False
        if effect.fell:
            self._cause = _cause_of_collapse(before, asked)
            self._failed_layer = effect.failed_layer and int(effect.failed_layer)
            self._announce(FALL, before.to_move)
            return entry
        if move.kind == "probe":
            self._remember(entry)
        self._look()
        return entry

    def _reason(self, before: State, asked: Move, effect: Effect) -> Reason:
        if not self._always_square:
            return effect.reason or reason_by_feel(asked, effect.feel)
        unsafe = asked.kind == "pull" and asked.position not in before.safe_pulls
        return "no_support" if unsafe else "off_balance"

    def _carry_out(self, move: Move, position: Position | None, technique: Technique) -> Effect:
        if position is None:
            return self._engine.straighten(move.two_handed)
        if move.kind == "place":
            return self._engine.place(position, technique, move.two_handed)
        if move.kind == "pull":
            return self._engine.pull(position, technique, move.two_handed)
        return self._engine.probe(position, technique, move.two_handed)

    def _remember(self, entry: MoveRecord) -> None:
        if entry.feel and entry.position:
            touches = dict(self._touches[entry.seat - 1])
            touches[entry.position] = Touch(entry.feel, self.blocks_moved, entry.gave_up)
            self._touches[entry.seat - 1] = tuple(touches.items())

    def _look(self) -> None:
        # Done now rather than on demand, so that an observation holds no way to the engine.
        if not self._always_square:
            self._shifted = visible_shifts(self._engine.arrangement())

    def _reach_next_decision(self) -> None:
        """Roll the die while a roll is due, and notice when the game has ended."""
        limit_reached = self.blocks_moved >= self.scenario.limits.max_blocks
        while self._state.phase == "roll" and not (limit_reached or self._state.before_placing):
            self._announce(self._roll(), self._state.to_move)
        state = self._state
        if state.outcome:
            self._ending = state.outcome.ending
        elif state.phase == "pull" and not state.pullable:
            self._ending = "no_reach"
        elif limit_reached:
            self._ending = "limit"
        else:
            self._ending, self._recorded = "unfinished", None  # a call can take an ending back


def tower_of_seed(scenario: Scenario, seed: int) -> Tower:
    return starting_tower(scenario, np.random.SeedSequence(seed, spawn_key=(_SHUFFLE,)))


def blocks_of_seed(scenario: Scenario, seed: int, tower: Tower) -> Arrangement:
    """The starting tower with each block's own size and mass, before it has settled."""
    if not abilities(scenario.physics).simulates:
        return Arrangement.nominal(tower, scenario.blocks, scenario.table)
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(_TOLERANCES,)))
    return load_tray(tower, scenario.blocks, rng, scenario.table)


def _cause_of_collapse(before: State, asked: Move) -> Cause:
    if asked.position is None:
        return "placement" if asked.kind == "place" else "straighten"
    if asked.kind == "probe":
        return "probe"
    if asked.position in before.safe_pulls:
        return "dragged"
    return "safe_passed_over" if before.safe_pulls else "no_safe_block"
