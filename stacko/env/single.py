"""The Gymnasium environment: one seat learns, and agents play the others."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from stacko.agents.names import agent_name, create_agent, one_to_a_seat
from stacko.agents.table import Table
from stacko.env.aec import METADATA, StackoEnv
from stacko.env.spaces import Encoded
from stacko.errors import InputError, StackoError
from stacko.game import Agent, Game
from stacko.game.hands import split_player, with_hand
from stacko.inputs.arguments import seed_or_random
from stacko.inputs.spelling import quoted

_MOST_DEALS = 100


class SingleAgentEnv(gymnasium.Env[Encoded, SupportsIndex]):
    metadata = METADATA

    def __init__(
        self, aec: StackoEnv, opponents: Sequence[str | Agent], seat: int | None, hand: str = ""
    ) -> None:
        """`hand` is the name of the learner's."""
        self._seats = range(1, len(opponents) + 2)
        if seat is not None and (isinstance(seat, bool) or seat not in self._seats):
            raise InputError(
                f"there is no seat {quoted(seat)}; the seats are 1 to {self._seats[-1]}"
            )
        self._aec, self._fixed_seat, self._seat = aec, seat, 1
        self._opponents = [create_agent(opponent) for opponent in one_to_a_seat(opponents)]
        names = [agent_name(opponent) for opponent in opponents]
        learner = with_hand(split_player(aec.scenario.players[0])[0], hand)
        self._scenarios = {
            at: aec.scenario.with_settings(
                {"players": [*names[: at - 1], learner, *names[at - 1 :]]}
            )
            for at in self._seats
            if any("@" in name for name in (*aec.scenario.players, learner, *names))
        }
        self._tables: dict[str, Table] = {}  # one each, so that a foul is offered in order of play
        self.render_mode = aec.render_mode
        self.observation_space = aec.observation_space(self._learner)  # type: ignore[assignment]
        self.action_space = aec.action_space(self._learner)

    @property
    def game(self) -> Game:
        """The game under way, for its record. Move in it only through `step`."""
        return self._aec.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Encoded, dict[str, Any]]:
        """Play up to the learner's first decision. A game that ends before it is dealt again."""
        seed = None if seed is None else seed_or_random(seed)
        super().reset(seed=seed)
        for deal in range(_MOST_DEALS):
            self._seat = int(self._fixed_seat or self.np_random.choice(self._seats))
            self._aec.scenario = self._scenarios.get(self._seat, self._aec.scenario)
            self._aec.reset(None if deal else seed)
            self._seat_opponents()
            self._play_opponents()
            if not self._aec._done:
                return self._aec.observe(self._learner), {"seat": self._seat}
        raise InputError(f"{_MOST_DEALS} games in a row ended before the learner had a move")

    def step(self, action: SupportsIndex) -> tuple[Encoded, float, bool, bool, dict[str, Any]]:
        aec, learner = self._aec, self._learner
        if aec._done:
            raise StackoError("the game is over; call reset()")
        aec.step(action)
        self._play_opponents()
        ended = aec.terminations[learner], aec.truncations[learner]
        info = {"seat": self._seat, **aec.infos[learner]}
        return aec.observe(learner), aec.rewards[learner], *ended, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that maskable trainers look for."""
        return self._aec.observe(self._learner)["action_mask"].astype(bool)

    def render(self) -> Any:
        return self._aec.render()

    def close(self) -> None:
        self._aec.close()

    @property
    def _learner(self) -> str:
        return f"seat_{self._seat}"

    def _seat_opponents(self) -> None:
        others = (seat for seat in self._seats if seat != self._seat)
        self._tables = {
            f"seat_{seat}": Table(self.game, [agent if at == seat else None for at in self._seats])
            for seat, agent in zip(others, self._opponents, strict=True)
        }

    def _play_opponents(self) -> None:
        aec = self._aec
        while not aec._done and aec.agent_selection != self._learner:
            table = self._tables[aec.agent_selection]
            made = table._ask_for_call() if aec._callers else table.move()
            aec._follow(passed=made is None)
