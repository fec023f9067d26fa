"""Playing a whole game."""

from collections.abc import Mapping, Sequence
from typing import Any

from stacko.agents.names import agent_name
from stacko.agents.table import Table
from stacko.game import Agent, Game, Record, Scenario, load_scenario
from stacko.game.scenario import ready_to_play
from stacko.inputs.arguments import checked
from stacko.inputs.files import PathLike
from stacko.inputs.overrides import split_names
from stacko.rules.house import RulesLike


@checked
def play(
    scenario: Scenario | PathLike = "classic",
    *,
    seed: int | None = None,
    players: Sequence[str | Agent] | None = None,
    settings: Mapping[str, Any] | None = None,
    rules: RulesLike | None = None,
) -> Record:
    """Play one game to its end, and return its record.

    Args:
        scenario: A bundled name, a TOML file or a `Scenario`.
        seed: Decides every chance in the game. Without it, one is drawn.
        players: A name or an agent for each seat; by default the scenario's.
        settings: Scenario keys to change, such as `{"physics.engine": "ideal"}`.
        rules: A HouseRules class, or its `module:Class`.

    Raises:
        InputError: A setting, a player or the rules are refused.
        AgentError: An agent raised, or made an illegal move.
        SolverError: The simulation failed.
    """
    overrides = dict(settings or {})
    if players is not None:
        players = split_names(players) if isinstance(players, str) else list(players)
        overrides["players"] = [agent_name(player) for player in players]
    with Game(ready_to_play(load_scenario(scenario, overrides), rules), seed) as game:
        table = Table(game, players)
        while not game.over:
            table.advance()
    return game.record()
