"""The agents and house rules of an experiment, by name, and the folder that they run in."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stacko.agents.names import BUILT_IN, agent_name, load_agent_class
from stacko.errors import AgentError, InputError
from stacko.game.hands import split_player, with_hand
from stacko.inputs.overrides import split_names
from stacko.inputs.spelling import quoted
from stacko.rules.house import LoadedRules, house_value, load_rules, loaded


class LineupAgents:
    """Knows the built-in agents, `module:Class`, and the objects given from Python."""

    def __init__(self, built_in: Mapping[str, str], own: Mapping[str, Any] | None = None) -> None:
        self._built_in = dict(built_in)
        self._have_hands = built_in == BUILT_IN  # card players have none
        self.own = dict(own or {})
        for name in self.own:
            if not isinstance(name, str) or not name.strip() or "," in name:
                raise InputError(f"an agent's name is text with no comma, not {quoted(name)}")
            if self._have_hands and "@" in name:
                raise InputError(f"{quoted(name)} cannot be an agent's name, as @ names a hand")
            if name.lower() in built_in:
                raise InputError(f"{name} is a built-in agent; give yours another name")

    def names(self, players: Any) -> Any:
        """A line-up as names. Anything that is no line-up is left for the scenario to judge."""
        players = split_names(players) if isinstance(players, str) else players
        if not isinstance(players, list | tuple):
            return players
        return [self._name_of(player) for player in players]

    def agent_of(self, player: str) -> str:
        """A player's name without its hand."""
        return split_player(player)[0] if self._have_hands else player

    def check(self, names: Iterable[str]) -> None:
        """Refuse a player who could play no game at all."""
        for name in names:
            if name == "human":
                raise InputError("human cannot play in an experiment; use stacko play")
            if name not in self.own:
                load_agent_class(name, self._built_in)  # a module may change folder for good
            try:
                with same_folder():
                    agent = self.create(name)
            except AgentError as error:
                raise InputError(str(error)) from error
            if not callable(getattr(agent, "act", None)):
                raise InputError(f"{name} is not an agent: it has no act(observation) method")

    def seat(self, names: Iterable[str]) -> list[Any]:
        """The players of one game. Each is new, so that no game depends on the ones before it."""
        return [self.create(a) if (a := self.agent_of(n)) in self.own else n for n in names]

    def rules_name(self, rules: Any) -> str:
        """House rules as a name. A class travels to the workers as an agent's class does."""
        given = house_value(rules)
        name = str(given)
        in_script = name.startswith("__main__:")  # no worker could import it
        if in_script or (isinstance(given, LoadedRules) and not given.imported):
            house_class = loaded(load_rules(given)).house_class
            if self.own.setdefault(name, house_class) is not house_class:
                raise InputError(f"two different classes are called {name}; rename one")
        return name

    def rules(self, name: str) -> str:
        """The house rules of one game, with their class."""
        return load_rules(self.own.get(name, name))

    def _name_of(self, player: Any) -> Any:
        if isinstance(player, str):
            agent, hand = split_player(player)
            if self._have_hands and agent and hand:
                return with_hand(self._name_of(agent), hand)
            name = self._usual_name(player.strip())
            if name.startswith("__main__:") and name not in self.own:
                self.own[name] = load_agent_class(name, {})  # no worker could import it
            return name
        if not isinstance(player, type) and not hasattr(player, "act"):
            return player
        if given := [name for name, agent in self.own.items() if agent is player]:
            return given[0]
        name = self._usual_name(agent_name(player))
        if name in self._built_in and (isinstance(player, type) or not _state(player)):
            return name
        known = self.own.setdefault(name, player)
        if name in self._built_in or not _alike(known, player):
            raise InputError(
                f"two different agents would both be called {name}; name them with "
                'agents={"one": ..., "other": ...}, and use those names as players'
            )
        return name

    def _usual_name(self, name: str) -> str:
        short = {reference: short for short, reference in self._built_in.items()}
        return name.lower() if name.lower() in self._built_in else short.get(name, name)

    def create(self, name: str) -> Any:
        source = self.own[name] if name in self.own else load_agent_class(name, self._built_in)
        try:
            return copy.deepcopy(source) if is_instance(source) else source()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise AgentError(f"agent {name} could not be created: {error!r}") from error


def is_instance(source: Any) -> bool:
    """Whether it is an agent, rather than what makes one."""
    return hasattr(source, "act") and not isinstance(source, type)


def _state(agent: Any) -> Any:
    return getattr(agent, "__dict__", None)


def _alike(one: Any, other: Any) -> bool:
    try:
        return one is other or (type(one) is type(other) and _state(one) == _state(other))
    except ValueError:  # arrays have no plain equality
        return False


def present_folder() -> str:
    """Its full name. A deleted one is empty, since `.` on `sys.path` would then break imports."""
    with suppress(OSError):
        return str(Path.cwd())
    return ""


@contextmanager
def same_folder() -> Iterator[None]:
    """Go back to the present folder afterwards, unless it has been deleted."""
    folder = present_folder()
    try:
        yield
    finally:
        with suppress(OSError):
            os.chdir(folder)
