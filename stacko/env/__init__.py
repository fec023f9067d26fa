"""The game for learning agents: PettingZoo and Gymnasium environments, and a way back to the table.

`env` and `gym_env` need the extra `env`. The rest needs only numpy, so a trained policy can play
on a plain install.
"""

from stacko.env.actions import ACTIONS, action_to_move, move_to_action
from stacko.env.limits import MAX_BLOCKS, VERSION
from stacko.env.making import env, gym_env
from stacko.env.observations import CELL_FEATURES, GAME_FEATURES, encode, split
from stacko.env.policy import PolicyAgent

__all__ = [
    "ACTIONS",
    "CELL_FEATURES",
    "GAME_FEATURES",
    "MAX_BLOCKS",
    "VERSION",
    "PolicyAgent",
    "action_to_move",
    "encode",
    "env",
    "gym_env",
    "move_to_action",
    "split",
]
