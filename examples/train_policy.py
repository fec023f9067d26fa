"""Train a policy on the ideal engine, with numpy alone, and seat it on the physics.

    python examples/train_policy.py
    stacko play --players examples.train_policy:Learned,careful
    stacko run duel --players examples.train_policy:Learned,careful --games 10 --out learned.sqlite

The policy scores each legal pull by a few features, and REINFORCE learns their weights from wins
and losses. It starts out knowing nothing, not even that some pulls topple the tower.
"""

import argparse
from pathlib import Path

import numpy as np

from stacko.env import ACTIONS, CELL_FEATURES, PolicyAgent, gym_env, split

WEIGHTS_FILE = "policy.npy"
FEATURES = ("safe", "centre", "action block", "safe replies", "no safe reply")
RATE = 0.2

COLUMN = {name: column for column, name in enumerate(CELL_FEATURES)}
LABEL = slice(COLUMN["red"], COLUMN["face_D"] + 1)  # a colour and a face
ACTING = slice(COLUMN["face_S"], COLUMN["face_D"] + 1)
PASS = ACTIONS.index("pass")


def pull_features(observation):
    """The legal pulls, and a row of features for each. Pulling cell i is action i."""
    cells = split(observation)[0].reshape(-1, len(CELL_FEATURES))
    pulls = np.flatnonzero(observation["action_mask"][: len(cells)])
    reach = np.flatnonzero(cells[:, COLUMN["in_reach"]])
    fits = cells[pulls, LABEL] @ cells[reach, LABEL].T + cells[reach, COLUMN["wild"]] > 0
    others = pulls[:, None] != reach
    fits |= ~(fits & others).any(axis=1, keepdims=True)  # if nothing fits, anything will do
    replies = (fits & others) @ cells[reach, COLUMN["safe"]]
    safe, acting = cells[pulls, COLUMN["safe"]], cells[pulls, ACTING].sum(axis=1)
    return pulls, np.column_stack([safe, pulls % 3 == 1, acting, np.log1p(replies), replies == 0])


def choose(weights, observation, rng=None):
    """An action, and the gradient of its log-probability. Without `rng`, the likeliest action."""
    pulls, features = pull_features(observation)
    if not len(pulls):  # the first slot or colour, and no calls of UNO
        mask = observation["action_mask"]
        return PASS if mask[PASS] else int(mask.argmax()), 0.0
    scores = features @ weights
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    chosen = rng.choice(len(pulls), p=chances) if rng else chances.argmax()
    return int(pulls[chosen]), features[chosen] - chances @ features


def train(games, seed=0):
    """The weights after so many games against `safe`, and the reward of each game."""
    env, rng = gym_env(["safe"], on_illegal="raise"), np.random.default_rng(seed)
    weights, baseline, rewards = np.zeros(len(FEATURES)), 0.0, []
    for game in range(games):
        observation, _ = env.reset(seed=None if game else seed)
        trace, over = 0.0, False
        while not over:
            action, gradient = choose(weights, observation, rng)
            trace = 0.8 * trace + gradient  # the last few pulls decide a game
            observation, reward, terminated, truncated, _ = env.step(action)
            over = terminated or truncated
        weights += RATE * (reward - baseline) * trace
        baseline += 0.01 * (reward - baseline)
        rewards.append(reward)
    env.close()
    return weights, np.array(rewards)


class Learned(PolicyAgent):
    """Plays with the weights that were saved in the current folder."""

    def __init__(self):
        super().__init__()
        if not Path(WEIGHTS_FILE).exists():
            raise FileNotFoundError(f"no {WEIGHTS_FILE} here; run examples/train_policy.py first")
        self.weights = np.load(WEIGHTS_FILE)

    def policy(self, observation):
        return choose(self.weights, observation)[0]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--games", type=int, default=1000)
    games = parser.parse_args(arguments).games
    if games < 10:
        parser.error("--games must be at least 10")
    weights, rewards = train(games)
    np.save(WEIGHTS_FILE, weights)
    print("Wins, by tenth:", *(f"{np.mean(part > 0):.0%}" for part in np.array_split(rewards, 10)))
    for name, weight in zip(FEATURES, weights, strict=True):
        print(f"{weight:+6.2f}  {name}")
    print(f"Saved {WEIGHTS_FILE}")


if __name__ == "__main__":
    main()
