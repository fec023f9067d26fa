"""Making an environment. The optional libraries are imported only here."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from stacko.env.spaces import require_room
from stacko.errors import InputError
from stacko.game import Agent, Scenario, load_scenario
from stacko.game.hands import split_player, with_hand
from stacko.game.scenario import ready_to_play
from stacko.game.seeding import starting_tower
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.overrides import split_names
from stacko.inputs.plugins import require_extra
from stacko.inputs.spelling import quoted
from stacko.rules.house import RulesLike

if TYPE_CHECKING:
    from stacko.env.aec import StackoEnv
    from stacko.env.single import SingleAgentEnv


def env(
    players: int | None = None,
    engine: str | None = None,
    *,
    scenario: Scenario | PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    rules: RulesLike | None = None,
    render_mode: str | None = None,
    on_illegal: Literal["raise", "forfeit"] = "raise",
) -> "StackoEnv":
    """A PettingZoo AEC environment: four players on the `ideal` engine, or as `scenario` says.

    Args:
        players: The number of seats, from 2 to 10. Each keeps any hand that the scenario gives it.
        engine: Replaces the scenario's `physics.engine`.
        scenario: A bundled name, a TOML file or a `Scenario`.
        settings: Scenario keys to change, such as `{"rules.edition": "die"}`.
        rules: A HouseRules class, or its `module:Class`.
        render_mode: "ansi" for text, "human" to print it, or "rgb_array" for a picture.
        on_illegal: Whether an action outside the mask raises IllegalMoveError, or forfeits.

    Raises:
        InputError: A setting is refused, or the tower has over 60 blocks.
        MissingExtraError: The extra `stacko[env]` is not installed.
    """
    require_extra("pettingzoo", "env")
    from stacko.env.aec import StackoEnv

    loaded = ready_to_play(_scenario(scenario, settings, players, engine), rules)
    return StackoEnv(loaded, render_mode, on_illegal)


@checked
def gym_env(
    opponents: Sequence[str | Agent] | None = None,
    engine: str | None = None,
    *,
    seat: int | None = None,
    scenario: Scenario | PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    rules: RulesLike | None = None,
    render_mode: str | None = None,
    on_illegal: Literal["raise", "forfeit"] = "forfeit",
) -> "SingleAgentEnv":
    """A Gymnasium environment for one seat, drawn for each game unless `seat` is given.

    Without a scenario, the learner meets three `safe` players on the `ideal` engine. An illegal
    action forfeits by default, as Gymnasium's tools may try any action in the space.

    Args:
        opponents: A name or an agent for each other seat; by default the scenario's players
            after its first. The learner has the hand of that first one.
        engine: Replaces the scenario's `physics.engine`.
        seat: The learner's seat, from 1.
        scenario: A bundled name, a TOML file or a `Scenario`.
        settings: Scenario keys to change, such as `{"rules.edition": "die"}`.
        rules: A HouseRules class, or its `module:Class`.
        render_mode: "ansi" for text, "human" to print it, or "rgb_array" for a picture.
        on_illegal: Whether an action outside the mask raises IllegalMoveError, or forfeits.

    Raises:
        InputError: A setting is refused, or the tower has over 60 blocks.
        MissingExtraError: The extra `stacko[env]` is not installed.
    """
    require_extra("gymnasium", "env")
    require_extra("pettingzoo", "env")
    from stacko.env.single import SingleAgentEnv

    opponents = split_names(opponents) if isinstance(opponents, str) else opponents
    if opponents is not None and not isinstance(opponents, Sequence):
        raise InputError(
            'opponents is a list with a name or an agent for each other seat, such as ["safe"], '
            f"not {quoted(opponents)}"
        )
    players = None if opponents is None else len(opponents) + 1
    loaded = load_scenario("ideal" if scenario is None else scenario, settings)
    inner = env(
        players,
        engine,
        scenario=loaded,
        rules=rules,
        render_mode=render_mode,
        on_illegal=on_illegal,
    )
    hand = split_player(loaded.players[0])[1]
    return SingleAgentEnv(inner, opponents or loaded.players[1:], seat, hand)


def _scenario(
    scenario: Scenario | PathLike | None,
    settings: Mapping[str, Any] | None,
    players: int | None,
    engine: str | None,
) -> Scenario:
    loaded = load_scenario("ideal" if scenario is None else scenario, settings)
    if players is not None:
        if isinstance(players, bool) or not isinstance(players, int | np.integer):
            raise InputError(f"players is the number of seats, not {quoted(players)}")
        plain = loaded.with_settings({"players": int(players)}).players
        hands = chain((split_player(one)[1] for one in loaded.players), repeat(""))
        loaded = loaded.with_settings({"players": list(map(with_hand, plain, hands))})
    if engine is not None:
        loaded = loaded.with_settings({"physics.engine": engine})
    require_room(sum(1 for _ in starting_tower(loaded, np.random.SeedSequence(0)).items()))
    return loaded
