"""Agents by name. Nothing is imported until it is asked for."""

import copy
import importlib
from collections.abc import Mapping, Sequence
from typing import Any

from stacko.errors import AgentError, InputError
from stacko.game import Agent
from stacko.game.hands import split_player
from stacko.inputs.plugins import load_class
from stacko.inputs.spelling import quoted, suggest

BUILT_IN = {
    "random": "stacko.agents.simple:Random",
    "safe": "stacko.agents.simple:Safe",
    "careful": "stacko.agents.simple:Careful",
    "strategist": "stacko.agents.strategist:Strategist",
    "human": "stacko.views.terminal.play:Human",
    "cheat": "stacko.agents.simple:Cheat",
}
_NAMES = {reference: name for name, reference in BUILT_IN.items()}


def agent_class(name: str) -> Any:
    """The class behind a built-in name or `module:Class`, with or without its `@HAND`.

    Raises InputError if there is none.
    """
    return load_agent_class(split_player(name)[0], BUILT_IN)


def load_agent_class(name: str, built_in: Mapping[str, str]) -> Any:
    """The class of an agent named in `built_in` (name to `module:Class`), or as `module:Class`."""
    if ":" in name:
        return load_class(name)
    if name.lower() not in built_in:
        choices = suggest(name, [*built_in, "module:Class"])
        raise InputError(f"unknown agent {quoted(name)}; {choices}")
    module, _, attribute = built_in[name.lower()].partition(":")
    return getattr(importlib.import_module(module), attribute)


def create_agent(player: str | Agent) -> Agent:
    """The agent for a name. An agent object is checked, and returned as it is."""
    name = agent_name(player)
    if isinstance(player, type):
        raise InputError(f"{name} is a class; give an instance, {player.__name__}()")
    agent: Agent
    if isinstance(player, str):
        factory = agent_class(player)
        try:
            agent = factory()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise AgentError(f"agent {name} could not be created: {error!r}") from error
    else:
        agent = player
    if not callable(getattr(agent, "act", None)):
        raise InputError(f"{name} is not an agent: it has no act(observation) method")
    return agent


def one_to_a_seat(players: Sequence[Any]) -> list[Any]:
    """An object in several seats keeps its first, and is copied for the others.

    Shared, it would have one random generator for them all, and see what each of them sees.
    """
    return [
        _copied(player) if any(player is other for other in players[:seat]) else player
        for seat, player in enumerate(players)
    ]


def _copied(agent: Any) -> Any:
    try:
        return copy.deepcopy(agent)
    except Exception:  # it holds something like a lock or an open file, which its seats must share
        return copy.copy(agent)


def agent_name(player: str | Agent) -> str:
    """What a record calls a player."""
    if isinstance(player, str):
        return player
    kind = player if isinstance(player, type) else type(player)
    reference = f"{kind.__module__}:{kind.__name__}"
    return _NAMES.get(reference, reference)
