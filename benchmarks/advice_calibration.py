"""Fit the risk that `stacko advise` states, and check it on towers that it was not fitted to.

A tower is a random moment of an ideal game. It is built in PyBullet with fresh tolerances, and each
of a few of its safe blocks is probed, pulled and placed on a copy of it, as `careful` would.

The fit prints the weights for stacko/agents/risk.py. The check judges the weights that are there.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from study import arguments, collect, share

import stacko
from stacko.advice.trials import standing_game, try_each
from stacko.agents import risk
from stacko.rules import Position, State

PULLS_A_TOWER = 10
FIRST_CHECK_SEED = 100_000
PRIOR_SD = 2.0  # of every weight but the first, since falls are few
BANDS = (0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 1)
TIGHT_BANDS = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1)
SCENARIO = stacko.Scenario()


def tower_of(seed):
    record = stacko.play("ideal", seed=seed)
    state, towers = State.start(record.tower, 4), []
    for entry in record.log:
        if state.safe_pulls:
            towers.append(state.tower)
        state = state.after(entry.move)
    return towers[np.random.default_rng(seed).integers(len(towers))]


def measure(case):
    tower, rng = tower_of(case["seed"]), np.random.default_rng([case["seed"], 1])
    safe = [position for position, _ in risk.situations(tower, SCENARIO.blocks)]
    chosen = [safe[index] for index in rng.permutation(len(safe))[:PULLS_A_TOWER]]
    with standing_game(tower, SCENARIO, rng) as game:
        trials = zip(chosen, try_each(game, chosen), strict=True)
        return {"pulls": [[*position, *map(int, trial)] for position, trial in trials]}


def pulls_of(rows):
    """Each pull's situation, and arrays of its tower's number, its feel and its outcome."""
    found, columns = [], []
    for number, row in enumerate(rows):
        situations = dict(risk.situations(tower_of(row["seed"]), SCENARIO.blocks))
        for layer, slot, tight, fell in row["pulls"]:
            found.append(situations[Position(layer, slot)])
            columns.append((number, tight, fell))
    return found, *np.array(columns).T


def fit(terms, outcomes):
    terms = np.array(terms, dtype=float)
    precision = np.r_[0, np.full(terms.shape[1] - 1, PRIOR_SD**-2)]

    def cost(weights):
        scores = terms @ weights
        value = np.logaddexp(0, scores).sum() - outcomes @ scores + precision @ weights**2 / 2
        return value, terms.T @ (expit(scores) - outcomes) + precision * weights

    return tuple(minimize(cost, np.zeros(terms.shape[1]), jac=True).x.round(2).tolist())


def report_fit(rows):
    situations, _, tight, fell = pulls_of(rows)
    print(f"Fit: {len(rows)} towers; tight {share(tight.sum(), len(tight))}")
    print(f"  falls {share(fell.sum(), len(fell))}, of which {fell @ tight} were tight")
    tight_weights = fit([one.tight_terms() for one in situations], tight)
    terms = [one.topple_terms(felt) for one, felt in zip(situations, tight, strict=True)]
    topple_weights = fit(terms, fell)
    print(f"TIGHT_WEIGHTS = {tight_weights}\nTOPPLE_WEIGHTS = {topple_weights}")
    same = (tight_weights, topple_weights) == (risk.TIGHT_WEIGHTS, risk.TOPPLE_WEIGHTS)
    print("These are the weights in use." if same else "The weights in use DIFFER from these.")
    return tight.mean(), fell.mean()


def report_check(name, stated, outcomes, towers, base_rate, bands):
    print(f"\n{name}: stated {stated.mean():.2%}, simulated {share(outcomes.sum(), len(outcomes))}")
    print("| Stated | Mean stated | Simulated (95% interval) |\n|---|---|---|")
    band = np.digitize(stated, bands[1:-1])
    for number in np.unique(band):
        inside = band == number
        print(
            f"| {bands[number]:.1%} to {bands[number + 1]:.1%} | {stated[inside].mean():.2%} "
            f"| {share(outcomes[inside].sum(), inside.sum())} |"
        )
    for rule, loss in (("Log loss", log_loss), ("Brier score", brier)):
        model, constant = (np.bincount(towers, loss(p, outcomes)) for p in (stated, base_rate))
        # Pulls from one tower share its tolerances, so towers are what is resampled.
        draws = np.random.default_rng(0).integers(len(model), size=(10_000, len(model)))
        low, high = np.percentile(1 - model[draws].sum(1) / constant[draws].sum(1), [2.5, 97.5])
        print(
            f"{rule} {model.sum() / len(stated):.4f}, against {constant.sum() / len(stated):.4f} "
            f"for a constant {base_rate:.2%}: {1 - model.sum() / constant.sum():+.1%} "
            f"({low:+.1%} to {high:+.1%}) better"
        )


def log_loss(stated, outcomes):
    return -np.log(np.where(outcomes, stated, 1 - stated))


def brier(stated, outcomes):
    return (stated - outcomes) ** 2


def main():
    options = arguments(__doc__, fit=150, check=100)
    cases = [{"seed": seed} for seed in range(options.fit)]
    tight_rate, fall_rate = report_fit(collect("advice_calibration", measure, cases, options))
    cases = [{"seed": FIRST_CHECK_SEED + seed} for seed in range(options.check)]
    if rows := collect("advice_calibration", measure, cases, options):
        situations, towers, tight, fell = pulls_of(rows)
        risks = [one.risk() for one in situations]
        print(f"\nCheck: {len(rows)} other towers")
        stated = np.array([one.topple for one in risks])
        report_check("Falls", stated, fell, towers, fall_rate, BANDS)
        stated = np.array([one.tight for one in risks])
        report_check("Tight", stated, tight, towers, tight_rate, TIGHT_BANDS)


if __name__ == "__main__":
    main()
