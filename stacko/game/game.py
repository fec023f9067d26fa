"""A game in progress. The caller drives it, move by move.

It joins two parts that know nothing of each other: `Progress`, by the rules, and `PhysicalTower`.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from stacko.errors import InputError, StackoError
from stacko.game.branching import branched, try_move, with_changes
from stacko.game.observation import Observation
from stacko.game.packing import pack_standing
from stacko.game.physical_tower import PhysicalTower
from stacko.game.progress import Progress
from stacko.game.record import MoveRecord, Record, versions_of_game
from stacko.game.scenario import (
    Scenario,
    known_by_seat,
    load_scenario,
    ready_to_play,
    under_rules,
)
from stacko.game.seeding import AGENTS, generator, tower_of_seed
from stacko.inputs.arguments import checked, seed_or_random
from stacko.inputs.files import PathLike
from stacko.inputs.spelling import quoted
from stacko.physics.engine import Frame, OnFrame, Technique
from stacko.rules import Move, State, Tower
from stacko.rules.house import RulesLike
from stacko.rules.moves import FALL, as_move
from stacko.rules.referee import foul_passed
from stacko.rules.seats import check_seat
from stacko.stability.arrangement import Arrangement

if TYPE_CHECKING:
    import pandas as pd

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
        self._first_scenario = scenario  # a branch may change `scenario`
        self.seed = seed_or_random(seed)
        self.log: list[MoveRecord] = []
        self._start = tower_of_seed(scenario, self.seed)
        self._progress = Progress(scenario, self.seed, self._start, self.log)
        self._physical = PhysicalTower(scenario, self.seed, self._start, self.log)
        self._known_scenarios = known_by_seat(scenario)
        self._recorded: Record | None = None  # of a game that was taken up after its end
        self._closed = False
        self._reach_next_decision()

    @property
    def state(self) -> State:
        return self._progress.state

    @property
    def tower(self) -> Tower:
        return self._progress.state.tower

    @property
    def to_move(self) -> int:
        return self._progress.state.to_move

    @property
    def blocks_moved(self) -> int:
        return self._progress.blocks_moved

    @property
    def over(self) -> bool:
        return self._progress.ending != "unfinished"

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        """What the seat to move may do. The others' UNO calls are in their own observations."""
        return () if self.over else self.observation().legal_moves

    @property
    def on_frame(self) -> OnFrame | None:
        """Set this to a function to watch the blocks move. `watch` adds more of them."""
        return self._physical.watchers.on_frame

    @on_frame.setter
    def on_frame(self, watcher: OnFrame | None) -> None:
        self._physical.watchers.on_frame = watcher
        self._physical.connect_watchers()

    def watch(self, watcher: OnFrame) -> None:
        """Call `watcher` with every `Frame`, until `unwatch`. Watching changes nothing."""
        if not callable(watcher):
            raise InputError(f"a watcher is a function that takes a Frame, not {quoted(watcher)}")
        self._physical.watchers.others.append(watcher)
        self._physical.connect_watchers()

    def unwatch(self, watcher: OnFrame) -> None:
        """Undo one `watch`. Raises InputError if `watcher` is not watching."""
        if watcher not in self._physical.watchers.others:
            raise InputError(f"{quoted(watcher)} is not watching this game")
        self._physical.watchers.others.remove(watcher)
        self._physical.connect_watchers()

    def observation(self, seat: int | None = None) -> Observation:
        """What a seat sees and has felt; by default the seat to move.

        Its `scenario.hand` is that seat's own.
        """
        progress = self._progress
        seat = progress.state.to_move if seat is None else check_seat(seat, progress.state.players)
        return Observation(
            seat,
            progress.state,
            self._known_scenarios[seat - 1],
            progress.blocks_moved,
            progress.free_moves_left,
            progress.touches[seat - 1],
            self._physical.shifted,
        )

    @checked
    def agent_rng(self, seat: int) -> np.random.Generator:
        """A fresh generator on the stream that belongs to a seat's agent."""
        return generator(self.seed, AGENTS, seat)

    def check(self, move: Move | str) -> Move:
        """The move, if `step` would take it. Raises IllegalMoveError or InputError if not."""
        move = as_move(move)
        self._progress.check(move)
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
            entry = self._announce(move, move.caller or self._progress.state.to_move, asked=move)
        else:
            entry = self._handle(move, technique or _PLAIN)
        self._reach_next_decision()
        return entry

    def let_pass(self) -> None:
        """Nobody calls the two-handed placing that was just made, so the die can be rolled.

        Until then, or the next move, a call is taken, even if that placing has ended the game.
        """
        if self._progress.state.before_placing:
            self._progress.state = foul_passed(self._progress.state)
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
        if settings and self._progress.ending == "collapse":
            raise InputError(_FALLEN)
        twin = deepcopy(self)
        if seed is not None:
            twin._physical.error_seed = seed_or_random(seed)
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
        return self._physical.engine.arrangement()

    def frame(self) -> Frame:
        """Every block's pose now, for drawing."""
        self._require_open()
        return self._physical.watchers.named(self._physical.engine.frame())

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
        if self._progress.ending == "collapse":
            raise InputError(_FALLEN)
        return contact_table(self._physical.engine.contacts(), self.tower)

    def trace(self, move: Move | str, technique: Technique | None = None) -> "pd.DataFrame":
        """Measure `move`, made with `technique`, on a copy. `step` would make exactly that move.

        Returns:
            A row for each moment. `time_s` is on the clock of the frames and the log. `force_n` is
            what the hand passes on to the tower along its stroke, and `travel_mm` how far the
            block has gone, while it is held. `sway_mm` is how far the top has moved, and is worked
            out from the forces where `sway_estimated` is true. `com_x_mm`, `com_y_mm` and
            `com_z_mm` are the centre of mass of the layers above the block, or of the whole tower
            for a placing or a straightening. `move`, `block`, `position` and `fell` are as in the
            log.

        Raises:
            IllegalMoveError: The move is not legal now.
            InputError: The move does not touch the tower, or the engine is the ideal one.
        """
        from stacko.game.tables import trace_table

        move = self.check(move)
        if move.kind in _HANDS_OFF:
            raise InputError(f"{move} is not made with the hand on the tower, so it has no trace")
        attempt = try_move(self, move, technique, traced=True)
        return trace_table(attempt.readings, attempt.entry)

    def play_out(self) -> None:
        """After a collapse, let `on_frame` watch the blocks tumble. The record stays the same."""
        self._require_open()
        if self._progress.ending == "collapse":
            self._physical.play_out()

    def record(self) -> Record:
        """The game so far. It can be asked for after `close` too."""
        if self._recorded:
            return self._recorded
        physical, outcome = self._physical, self.state.outcome
        sim_seconds, pose_hash = physical.time_and_hash()
        return Record(
            scenario=self._first_scenario,
            seed=self.seed,
            tower=self._start,
            log=tuple(self.log),
            blocks_moved=self.blocks_moved,
            winner=outcome.winner if outcome else None,
            toppler=outcome.toppler if outcome else None,
            ending=self._progress.ending,
            cause=physical.cause,
            failed_layer=physical.failed_layer,
            sim_seconds=sim_seconds,
            pose_hash=pose_hash,
            versions=versions_of_game(self._first_scenario, self.log),
            rate_hz=physical.first_rate_hz,
            blocks_fallen=physical.engine.blocks_fallen(),
            standing=pack_standing(physical.before_last) if physical.before_last else None,
        )

    def close(self) -> None:
        """Release the engine. The record can still be read, but no move can be made."""
        if not self._closed:
            self._closed = True
            self._physical.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _repr_png_(self) -> bytes:
        from stacko.views.notebook import game_png

        return game_png(self)

    def _adopt(self, scenario: Scenario) -> None:
        self.scenario, self._known_scenarios = scenario, known_by_seat(scenario)
        self._physical.adopt(scenario)

    def _branch_as(self, entry: MoveRecord) -> None:
        """Take on the seed and the settings that a recorded move was the first to have."""
        self._physical.error_seed = entry.error_seed
        if entry.settings:
            self._adopt(with_changes(self.scenario, [entry.settings]))

    def _take_up(self, record: Record, moves: int) -> None:
        """Follow a record's first moves by the rules alone. The engine must be there already."""
        physical, entries = self._physical, record.log[:moves]
        changed = with_changes(record.scenario, (entry.settings for entry in entries))
        if changed is not record.scenario:
            # A position that does not stand in the simulator is taken up in statics.
            physics = changed.physics if physical.simulated else self.scenario.physics
            tables = {"hand": changed.hand, "hands": changed.hands, "physics": physics}
            self._adopt(self.scenario.model_copy(update=tables))
            physical.logged_scenario = self.scenario
        self.log.clear()
        self._progress = progress = Progress(self.scenario, self.seed, self._start, self.log)
        for entry in entries:
            progress.add(entry, progress.state.after(entry.move))
            if entry.move.kind == "roll":
                progress.roll()
        if not (entries and entries[-1].margin_mm is None):
            physical.look()
        self._reach_next_decision()
        if self.over and moves == len(record.log):
            self._recorded = record

    def _require_open(self) -> None:
        if self._closed:
            raise StackoError("this game has been closed")

    def _require_between_moves(self) -> None:
        if self._in_move:
            raise StackoError(
                "this game is in the middle of a move, or was interrupted in one; "
                "game.record().game() is the game before that move"
            )

    def _announce(self, move: Move, seat: int, asked: Move | None = None) -> MoveRecord:
        """Make a move that does not touch the tower."""
        margin_mm, time_s = self._physical.margin_mm, float(self._physical.engine.sim_seconds)
        entry = MoveRecord(move, seat, asked, margin_mm=margin_mm, time_s=time_s)
        self._progress.add(entry, self.state.after(move))
        return entry

    def _handle(self, asked: Move, technique: Technique) -> MoveRecord:
        """Make a move with the hand, and let the rules follow what really happened."""
        progress = self._progress
        before = progress.state
        after = before.after(asked)  # first, so that house rules which raise change nothing
        if not progress.free_moves_left:
            technique = replace(technique, give_up_mm=None, give_up_n=None)
        hand = self._known_scenarios[before.to_move - 1].hand
        self._in_move = True
        entry = self._physical.handle(before, asked, technique, hand)
        progress.add(entry, after if entry.move is asked else before.after(entry.move))
        self._in_move = False
        if entry.fell:
            self._announce(FALL, before.to_move)
        return entry

    def _reach_next_decision(self) -> None:
        progress = self._progress
        while progress.roll_is_due:
            self._announce(progress.roll(), progress.state.to_move)
        progress.notice_ending()
        if progress.ending == "unfinished":
            self._recorded = None
