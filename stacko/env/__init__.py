"""The game for learning agents: PettingZoo and Gymnasium environments, and a way back to the table.

`env` and `gym_env` need the extra `env`. The rest needs only numpy, so a trained policy can play
on a plain install.
"""

from stacko.env.making import env, gym_env
from stacko.env.policy import PolicyAgent
from stacko.env.spaces import (
    ACTIONS,
    CELL_FEATURES,
    GAME_FEATURES,
    VERSION,
    action_to_move,
    encode,
    move_to_action,
    split,
)

__all__ = [
    "ACTIONS",
    "CELL_FEATURES",
    "GAME_FEATURES",
    "VERSION",
    "PolicyAgent",
    "action_to_move",
    "encode",
    "env",
    "gym_env",
    "move_to_action",
    "split",
]
