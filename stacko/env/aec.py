"""The PettingZoo environment, and its game as text or as a picture."""

import io
from typing import Any, ClassVar, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from rich.console import Console

from stacko.agents.table import view_of_foul
from stacko.env.spaces import ACTIONS, SIZE, VERSION, Encoded, encode, legal_move, technique
from stacko.errors import IllegalMoveError, InputError, StackoError
from stacko.game import Game, Observation, Scenario
from stacko.inputs.arguments import DRAWN_SEEDS, seed_or_random
from stacko.inputs.spelling import quoted
from stacko.rules.words import allowed, due
from stacko.views.terminal.tower import tower_text

METADATA = {
    "name": f"stacko_v{VERSION}",
    "render_modes": ["ansi", "human", "rgb_array"],
    "render_fps": 2,
    "is_parallelizable": False,
}

_INCHES, _DPI = (4.8, 6.4), 100


class StackoEnv(AECEnv):  # type: ignore[misc]
    """One agent for each seat. After a foul the others are asked in turn whether they call it."""

    metadata: ClassVar[dict[str, Any]] = METADATA

    def __init__(self, scenario: Scenario, render_mode: str | None, on_illegal: str) -> None:
        super().__init__()
        _require_among("render_mode", render_mode, [None, *self.metadata["render_modes"]])
        _require_among("on_illegal", on_illegal, ["raise", "forfeit"])
        self.scenario, self.render_mode = scenario, render_mode
        self._forfeits = on_illegal == "forfeit"
        self._seats = {f"seat_{seat}": seat for seat in range(1, len(scenario.players) + 1)}
        self.possible_agents = list(self._seats)
        self.observation_spaces = {agent: _observation_space() for agent in self._seats}
        self.action_spaces = {agent: spaces.Discrete(len(ACTIONS)) for agent in self._seats}
        self.agents: list[str] = []
        self._game: Game | None = None
        self._seeds = np.random.default_rng()
        self._callers: list[int] = []  # who is still to be asked about a foul
        self._forfeiter: int | None = None
        self._done = False

    @property
    def game(self) -> Game:
        """The game under way, for its record. Move in it only through `step`."""
        return self._require_a_game()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start the game that `stacko play --seed` would. Later seeds follow from this one."""
        if seed is not None:
            self._seeds = np.random.default_rng(seed_or_random(seed))
        game = Game(self.scenario, int(self._seeds.integers(DRAWN_SEEDS)) if seed is None else seed)
        self.close()
        self._game, self._callers, self._forfeiter, self._done = game, [], None, False
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._select()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_a_game()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        self._require_a_game()
        return super().last(observe)

    def observe(self, agent: str) -> Encoded:
        _require_among("agent", agent, self.possible_agents)
        encoded = encode(self._seen_by(agent))
        if self._done or agent != self.agent_selection:
            encoded["action_mask"][:] = 0
        return encoded

    def step(self, action: SupportsIndex | None) -> None:
        """Act for `agent_selection`. An action that raises changes nothing."""
        game = self.game
        if not self.agents:
            raise StackoError("the game is over, and every agent has left; call reset()")
        if self._done:
            self._was_dead_step(action)
            return
        seen = self._seen_by(self.agent_selection)
        try:
            move = legal_move(action, seen)  # type: ignore[arg-type]
        except IllegalMoveError as error:
            if not self._forfeits:
                raise
            self._forfeit(seen.seat, str(error))
            return
        if move is not None:
            game.step(move, technique(move, seen))
        self._follow(passed=move is None)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self.render_mode == "rgb_array":
            return _as_picture(self.game, self._caption())
        text = _as_text(self.game, self._caption())
        if self.render_mode == "human":
            print(text)
            return None
        return text

    def close(self) -> None:
        if self._game is not None:
            self._game.close()

    def _require_a_game(self) -> Game:
        if self._game is None:
            raise StackoError("there is no game yet; call reset() first")
        return self._game

    def _seen_by(self, agent: str) -> Observation:
        seat = self._seats[agent]
        return view_of_foul(self.game, seat) if self._callers else self.game.observation(seat)

    def _caption(self) -> str | None:
        """What the game itself does not know: a forfeit, or who is being asked about a foul."""
        if self._forfeiter:
            return f"game over: seat {self._forfeiter} forfeits"
        if self._callers:
            return (
                f"seat {self._callers[0]} may call UNO on seat {self.game.state.offender}, or pass"
            )
        return None

    def _follow(self, *, passed: bool) -> None:
        """Go on from a move that has been made in the game, or from a foul that a seat let pass."""
        self._callers = self._callers[1:] if passed else list(self.game.state.callers)
        if not self._callers:
            self.game.let_pass()
        self._select()
        if self.render_mode == "human":
            self.render()

    def _select(self) -> None:
        game = self.game
        self.agent_selection = f"seat_{self._callers[0] if self._callers else game.to_move}"
        if game.over and not self._callers:
            record = game.record()
            self._finish(record.ending, record.winner, record.toppler)

    def _forfeit(self, seat: int, reason: str) -> None:
        self._forfeiter = seat
        self._finish("forfeit", None, seat, reason=reason)
        if self.render_mode == "human":
            self.render()

    def _finish(self, ending: str, winner: int | None, toppler: int | None, **more: str) -> None:
        self._done = True
        # Nobody is 0, since a vector environment packs each key into an array of one type.
        info = {"ending": ending, "winner": winner or 0, "toppler": toppler or 0, **more}
        info |= {"blocks_moved": self.game.blocks_moved, "seed": self.game.seed}
        cut_short = ending == "limit"
        for agent, seat in self._seats.items():
            self.rewards[agent] = float((seat == winner) - (seat == toppler))
            self.terminations[agent], self.truncations[agent] = not cut_short, cut_short
            self.infos[agent] = dict(info)
        self._accumulate_rewards()


def _observation_space() -> spaces.Dict:
    return spaces.Dict(
        {
            "observation": spaces.Box(-1, 1, (SIZE,), np.float32),
            "action_mask": spaces.Box(0, 1, (len(ACTIONS),), np.int8),
        }
    )


def _require_among(name: str, value: object, choices: list[Any]) -> None:
    if value not in choices:
        listed = ", ".join(map(repr, choices))
        raise InputError(f"{name} must be one of {listed}, not {quoted(value)}")


def _as_text(game: Game, caption: str | None) -> str:
    """The tower in ANSI colours, with a star by each legal pull, and what is due."""
    console = Console(file=io.StringIO(), force_terminal=True, color_system="256", width=200)
    with console.capture() as captured:
        console.print(tower_text(game.tower, marked=game.state.pullable))
    caption = caption or (_ending(game) if game.over else allowed(game.state))
    return f"{captured.get()}{caption}\n"


def _as_picture(game: Game, caption: str | None) -> NDArray[np.uint8]:
    """The blocks as they really lie, from two sides."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    from stacko.views.plots.tower import plot_tower

    figure = Figure(figsize=_INCHES, dpi=_DPI)
    canvas = FigureCanvasAgg(figure)
    front, side = figure.subplots(1, 2, gridspec_kw={"wspace": 0.5})
    plot_tower(game.arrangement(), front, across="x")
    plot_tower(game.arrangement(), side, across="y")
    turn = f"seat {game.to_move} to {due(game.state)}"
    figure.suptitle(caption or (_ending(game) if game.over else turn))
    pixels, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    return np.frombuffer(pixels, np.uint8).reshape(height, width, 4)[..., :3].copy()


def _ending(game: Game) -> str:
    record = game.record()
    winner = f"seat {record.winner}" if record.winner else "nobody"
    return f"game over ({record.ending}): {winner} wins"
