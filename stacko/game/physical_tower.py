"""A game's blocks in their engine: moving them by hand, and showing them to those who watch."""

import hashlib
from typing import Any

from stacko.array_types import Floats
from stacko.game.branching import changes_between
from stacko.game.falls import cause_of_collapse, reason_in_statics
from stacko.game.hands import speaking_of
from stacko.game.observation import Offset, visible_shifts
from stacko.game.record import Cause, MoveRecord, follow_blocks, positions_after
from stacko.game.scenario import Scenario, hands_in_play
from stacko.game.seeding import REDRAWN, engine_of_seed, stream
from stacko.physics.abilities import abilities
from stacko.physics.engine import Effect, Frame, OnFrame, Standing, Technique
from stacko.rules import Move, Position, State, Tower
from stacko.settings import HandSettings


class PhysicalTower:
    """It knows no turns. `log` is the game's own list, which it only reads."""

    def __init__(self, scenario: Scenario, seed: int, start: Tower, log: list[MoveRecord]) -> None:
        self._scenario = self.logged_scenario = scenario  # a branch changes the one, then the other
        self._seed, self._start, self._log = seed, start, log
        self.engine = engine_of_seed(scenario, seed, start)
        self._try_hands()
        self.simulated = abilities(scenario.physics).simulates
        self.first_rate_hz = self.engine.rate_hz
        self.watchers = Watchers(start, log)
        self.error_seed: int | None = None  # for the next move by hand
        self.own_sizes_mm: Floats | None = None  # of a record's blocks, if not the seed's
        self.before_last: Standing | None = None  # the tower before the latest move by hand
        self.cause: Cause | None = None
        self.failed_layer: int | None = None
        self.margin_mm: float | None = None  # None once it has fallen
        self.shifted: tuple[tuple[Position, Offset], ...] = ()
        self._final: tuple[float, str] | None = None
        self.look()

    def look(self) -> None:
        # Done now rather than on demand, so that an observation holds no way to the engine.
        self.margin_mm = float(self.engine.margin_mm())
        if self.simulated:
            self.shifted = visible_shifts(self.engine.arrangement())

    def handle(
        self, before: State, asked: Move, technique: Technique, hand: HandSettings
    ) -> MoveRecord:
        """Make a move with the hand, and say what really happened."""
        engine, error_seed = self.engine, self.error_seed
        position = asked.position if asked.slot is None else before.tower.landing(asked.slot)
        load_n = None if asked.position is None else engine.load_n(asked.position)
        self.watchers.placing = None if asked.slot is None else position
        # The seed alone gives the tower that nobody has touched.
        standing = engine.standing() if any(entry.technique for entry in self._log) else None
        if error_seed is not None:
            engine.redraw_errors(stream(error_seed, REDRAWN))
        engine.use_hand(hand)
        logged, now = self.logged_scenario, self._scenario
        changes = None if logged is now else changes_between(logged, now)
        effect, reason = self.carry_out(asked, position, technique), None
        if effect.fell:
            self.margin_mm, self.cause = None, cause_of_collapse(before, asked)
            self.failed_layer = effect.failed_layer and int(effect.failed_layer)
            reason = effect.reason if self.simulated else reason_in_statics(self.cause)
        else:
            self.look()
        self.error_seed, self.before_last, self.logged_scenario = None, standing, now
        return MoveRecord(
            asked._replace(kind="probe") if effect.gave_up and asked.kind == "pull" else asked,
            before.to_move,
            asked,
            technique,
            before.in_hand or (before.tower[position] if position else None),
            position,
            effect.feel,
            float(effect.force_n),
            float(effect.sway_mm),
            self.margin_mm,
            float(engine.sim_seconds),
            load_n=load_n,
            error_seed=error_seed,
            disturbed_mm=float(effect.disturbed_mm),
            sway_estimated=bool(effect.sway_estimated),
            reason=reason,
            settings=changes or None,
        )

    def carry_out(self, move: Move, position: Position | None, technique: Technique) -> Effect:
        if position is None:
            return self.engine.straighten(move.two_handed)
        if move.kind == "place":
            return self.engine.place(position, technique, move.two_handed)
        if move.kind == "pull":
            return self.engine.pull(position, technique, move.two_handed)
        return self.engine.probe(position, technique, move.two_handed)

    def adopt(self, scenario: Scenario) -> None:
        """Go on from these very poses, with other physics or other hands."""
        before, self._scenario = self._scenario, scenario
        if scenario.physics != before.physics and (standing := self.engine.standing()):
            engine = engine_of_seed(scenario, self._seed, self._start, settle=False)
            if self.own_sizes_mm is not None:
                engine.arrange([at for at, _ in self._start.items()], None, self.own_sizes_mm)
            engine.restore(standing)
            self.engine.close()
            self.engine = engine
            self.connect_watchers()
        self._try_hands()

    def connect_watchers(self) -> None:
        self.engine.on_frame = self.watchers if self.watchers.present else None

    def time_and_hash(self) -> tuple[float, str]:
        """As the game left them, whatever has tumbled since."""
        if self._final:
            return self._final
        frame = self.engine.frame()
        poses = frame.centres_mm.tobytes() + frame.quaternions.tobytes()
        return float(self.engine.sim_seconds), hashlib.sha256(poses).hexdigest()[:16]

    def play_out(self) -> None:
        self._final = self.time_and_hash()
        self.engine.play_out()

    def close(self) -> None:
        try:
            self._final = self.time_and_hash()
        finally:
            self.engine.close()

    def _try_hands(self) -> None:
        """So that one which is too weak is refused before it has to move."""
        for name, hand in hands_in_play(self._scenario).items():
            with speaking_of(name):
                self.engine.use_hand(hand)


class Watchers:
    """They get each frame with its blocks' labels, and the positions that follow from `log`."""

    def __init__(self, start: Tower, log: list[MoveRecord]) -> None:
        self.on_frame: OnFrame | None = None
        self.others: list[OnFrame] = []
        self.placing: Position | None = None  # where the block in hand is going in this move
        self._start, self._log = start, log
        self._positions: list[Position | None] = []
        self._followed = 0

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"on_frame": None, "others": []}

    def __call__(self, frame: Frame) -> None:
        named = self.named(frame)
        for watcher in (self.on_frame, *self.others):
            if watcher is not None:
                watcher(named)

    @property
    def present(self) -> bool:
        return self.on_frame is not None or bool(self.others)

    def named(self, frame: Frame) -> Frame:
        self._positions = self._positions or positions_after(self._start, ())
        follow_blocks(self._positions, self._log[self._followed :])
        self._followed = len(self._log)
        frame.blocks = tuple(block for _, block in self._start.items())
        frame.positions = tuple(at or self.placing for at in self._positions)
        return frame
