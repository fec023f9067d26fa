"""The errors that stacko reports to its users, each with the exit code of its kind."""

__all__ = [
    "AgentError",
    "IllegalMoveError",
    "InputError",
    "MissingExtraError",
    "RulesError",
    "SolverError",
    "StackoError",
]


class StackoError(Exception):
    """Base of every error whose message is meant for a user."""

    exit_code = 1


class InputError(StackoError, ValueError):
    """A file, setting or argument cannot be used. The message names the cause and the place."""

    exit_code = 2


class MissingExtraError(StackoError, ImportError):
    """A feature needs an optional dependency. The message holds the line that installs it."""

    exit_code = 2


class IllegalMoveError(StackoError):
    """A well-formed move breaks a rule. The message names the rule and what was allowed."""


class AgentError(StackoError):
    """An agent raised, or returned something other than a legal move."""


class RulesError(StackoError):
    """House rules raised, gave an answer that makes no sense, or left a block nowhere to go."""

    exit_code = 2


class SolverError(StackoError):
    """The simulation failed numerically. This is never a collapse."""
