"""One game at a browser's table: the people's moves, the agents' moves and the clips of both."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from stacko.agents.skills import Choices
from stacko.agents.table import Table
from stacko.array_types import Floats
from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game import Game, Record, Scenario
from stacko.physics import Technique
from stacko.rules import Move, State
from stacko.rules.house import blocks_act
from stacko.rules.matching import FACE_NAMES
from stacko.views.replay.clips import Clip
from stacko.views.replay.live import LiveAnimator
from stacko.views.terminal.play import people_among

_CLIPS_KEPT = 40  # a screen that is further behind jumps to the present


class HostedGame:
    """`names` has what each seat is called on the screen; an empty one gets a default."""

    def __init__(self, scenario: Scenario, seed: int | None, names: Sequence[str] = ()) -> None:
        self.game = game = Game(scenario, seed)
        self.start = game.tower
        self.people = people_among(game)
        seats = list(enumerate(scenario.players, start=1))
        self.names = [*names, *[""] * len(seats)][: len(seats)]
        self.failure: str | None = None
        self.clips = deque[Clip](maxlen=_CLIPS_KEPT)
        self.log: list[dict[str, Any]] = []  # every move, in words
        self.fall: tuple[Floats, list[Clip]] | None = None  # the poses before it, and its clips
        self.explanation: ExplanationJob | None = None
        self._foul_passed_at = -1
        try:
            agents = [None if seat in self.people else name for seat, name in seats]
            self._table = Table(game, agents)
            self.live = LiveAnimator(game, self.people)
            self._animate()
        except BaseException:
            game.close()
            raise

    @property
    def over(self) -> bool:
        """A call can take back the ending that a two-handed placing led to, so it is waited for."""
        return (self.game.over and not self.callers) or self.failure is not None

    @property
    def callers(self) -> list[int]:
        """The people who may call UNO now. They are asked before the agents, who are quicker."""
        if self.failure or self._foul_passed_at == len(self.game.log):
            return []
        return [seat for seat in self.game.state.callers if seat in self.people]

    @property
    def agent_to_move(self) -> bool:
        return not self.over and not self.callers and self._table.agent_to_move

    @property
    def person_to_move(self) -> bool:
        return not (self.over or self.callers or self.agent_to_move)

    def play(self, text: str, choices: Choices) -> None:
        """Make a person's move. Raises IllegalMoveError or InputError, with the reason."""
        self._require_no_failure()
        move = self.game.check(text)
        if move.kind == "uno":
            if move.caller not in self.callers:
                why = "the foul was let pass" if move.caller in self.people else "it is an agent's"
                raise IllegalMoveError(f"{move}: seat {move.caller} cannot call, as {why}")
        elif self.callers:
            raise IllegalMoveError(f"{move}: first the others call UNO, or let the foul pass")
        elif self.agent_to_move:
            raise IllegalMoveError(f"{move}: it is the turn of seat {self.game.to_move}, an agent")
        technique = self._technique(move, choices)
        self._attempt(lambda: self.game.step(move, technique))

    def advance(self) -> None:
        """Let the agent whose turn it is make one move."""
        self._require_no_failure()
        if not self.agent_to_move:
            raise IllegalMoveError("no agent is to move")
        self._attempt(self._table.move)

    def let_pass(self) -> None:
        """The people make no call, so the agents get their chance."""
        if not self.callers:
            raise IllegalMoveError("there is no foul to let pass")
        self._foul_passed_at = len(self.game.log)
        self._attempt(lambda: None)

    def explain(self) -> None:
        """Start to find out why the tower fell, unless that has been asked already."""
        record = self.game.record()
        if record.ending != "collapse":
            raise IllegalMoveError("the tower has not fallen, so there is nothing to explain")
        self.explanation = self.explanation or ExplanationJob(record)

    def close(self) -> None:
        if self.explanation:
            self.explanation.stop()
        self.game.close()

    def _technique(self, move: Move, choices: Choices) -> Technique | None:
        if move.kind == "pull" and move.position:
            return choices.technique(move.position, self.game.observation())
        if any(choices):
            raise InputError(
                f"{move}: only a pull has a style, a speed or a direction, or is gentle or braced"
            )
        return None

    def _attempt(self, step: Callable[[], object]) -> None:
        try:
            step()
            self._animate()
            if not self.callers:
                self._table.offer_call()
                self._animate()
        except StackoError as error:  # a person's move has been checked, so nobody can go on
            self.failure = str(error)

    def _animate(self) -> None:
        animator = self.live.animator
        before, state, clips = animator.poses, animator.state, list[Clip]()
        for clip in self.live.catch_up():
            clips.append(clip._replace(note=clip.note or _why_idle(state, clip.entry.move)))
            state = clip.state
        self.clips.extend(clips)
        self.log += [clip.told() for clip in clips]
        if clips and clips[-1].entry.move.kind == "fall":
            self.fall = before, clips

    def _require_no_failure(self) -> None:
        if self.failure:
            raise IllegalMoveError(f"the game has stopped: {self.failure}")


def _why_idle(before: State, move: Move) -> str:
    """Empty unless `move` leaves an action block on top with its turn still going on."""
    if move.kind == "place" and before.owed > 1:
        block = before.in_hand
    elif move.kind == "uno" and before.last_move and before.last_move.kind == "place":
        block = before.last_block
    else:
        return ""
    if not (block and block.face in FACE_NAMES and blocks_act(before.rules)):
        return ""
    return f"The {FACE_NAMES[block.face]} does nothing: only the last block of a turn acts"


class _StoppedError(Exception):
    """Nobody is waiting for the answer any more."""


class ExplanationJob:
    """Finds out why a game was lost, which takes too long for one request.

    It starts at once, on a thread of its own. `state` is what a screen is told of it.
    """

    def __init__(self, record: Record) -> None:
        self.state: dict[str, Any] = {"done": 0.0}
        self._stopped = False
        self._thread = threading.Thread(target=self._run, args=[record], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Returns when the trial in progress has ended."""
        self._stopped = True
        self._thread.join()

    def _run(self, record: Record) -> None:
        from stacko.explaining import explain

        state: dict[str, Any] = {"error": "it failed; the server's terminal says how"}
        try:
            found = explain(record, on_progress=self._note)
            state = {"summary": found.summary, "figures": found.figures}
        except (StackoError, _StoppedError) as error:
            state = {"error": str(error)}
        finally:
            self.state = state

    def _note(self, share: float, words: str) -> None:
        if self._stopped:
            raise _StoppedError("it was stopped")
        self.state = {"done": round(share, 2)}
