"""Fit the risk that `stacko advise` states, and check it on towers that it was not fitted to.

A tower is a random moment of an ideal game. It is built in PyBullet with fresh tolerances, and each
of a few of its safe blocks is probed, pulled and placed on a copy of it, as `careful` would. The
default hand seldom topples such a tower, so slower hands are tried too.

The fit prints the weights for stacko/agents/risk.py. The check judges the weights that are there,
and also on the games of `stacko run seats --out seats.sqlite`, if that file is in this folder.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from study import arguments, collect, share

import stacko
from stacko.advice.trials import standing_game, try_each
from stacko.agents import risk
from stacko.rules import Position, State

PULLS_A_TOWER = 10
SPEEDS_MM_S = (600, 300, 150, 600, 100)  # taken in turn
PRIOR_SD = 2.0  # of every weight but the first, since falls are few
PLAYED = Path("seats.sqlite")
FALL_BANDS = (0, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
TIGHT_BANDS = (0, 0.4, 0.5, 0.6, 0.7, 1)


class Pulls(NamedTuple):
    situations: list[risk.Situation]
    tower: np.ndarray
    speed: np.ndarray
    tight: np.ndarray
    fell: np.ndarray


def cases(first, count):
    seeds = range(first, first + count)
    return [{"seed": seed, "speed": SPEEDS_MM_S[seed % len(SPEEDS_MM_S)]} for seed in seeds]


def set_up(case):
    record = stacko.play("ideal", seed=case["seed"])
    state, towers = State.start(record.tower, 4), []
    for entry in record.log:
        if state.safe_pulls:
            towers.append(state.tower)
        state = state.after(entry.move)
    tower = towers[np.random.default_rng(case["seed"]).integers(len(towers))]
    return tower, stacko.Scenario().with_settings({"hand.max_speed_mm_s": case["speed"]})


def measure(case):
    (tower, scenario), rng = set_up(case), np.random.default_rng([case["seed"], 1])
    safe = [position for position, _ in risk.situations(tower, scenario)]
    chosen = [safe[index] for index in rng.permutation(len(safe))[:PULLS_A_TOWER]]
    with standing_game(tower, scenario, rng) as game:
        trials = zip(chosen, try_each(game, chosen), strict=True)
        return {"pulls": [[*position, *map(int, trial)] for position, trial in trials]}


def pulls_of(rows):
    found, columns = [], []
    for number, row in enumerate(rows):
        situations = dict(risk.situations(*set_up(row)))
        for layer, slot, tight, fell in row["pulls"]:
            found.append(situations[Position(layer, slot)])
            columns.append((number, row["speed"], tight, fell))
    return Pulls(found, *np.array(columns).T)


def fit(terms, outcomes):
    terms = np.array(terms, dtype=float)
    precision = np.r_[0, np.full(terms.shape[1] - 1, PRIOR_SD**-2)]

    def cost(weights):
        scores = terms @ weights
        value = np.logaddexp(0, scores).sum() - outcomes @ scores + precision @ weights**2 / 2
        return value, terms.T @ (expit(scores) - outcomes) + precision * weights

    return tuple(minimize(cost, np.zeros(terms.shape[1]), jac=True).x.round(2).tolist())


def report_fit(pulls):
    situations, tower, _, tight, fell = pulls
    print(f"Fit: {tower.max() + 1} towers, {len(fell)} pulls, {fell.sum()} falls")
    tight_weights = fit([one.tight_terms() for one in situations], tight)
    terms = [one.topple_terms(felt) for one, felt in zip(situations, tight, strict=True)]
    topple_weights = fit(terms, fell)
    print(f"TIGHT_WEIGHTS = {tight_weights}\nTOPPLE_WEIGHTS = {topple_weights}")
    same = (tight_weights, topple_weights) == (risk.TIGHT_WEIGHTS, risk.TOPPLE_WEIGHTS)
    print("These are the weights in use." if same else "The weights in use DIFFER from these.")


def report_check(pulls, fitted):
    print(f"\nCheck: {pulls.tower.max() + 1} other towers\n")
    risks = [one.risk() for one in pulls.situations]
    stated, baseline = np.array([one.topple for one in risks]), np.zeros(len(risks))
    print_groups("Falls, stated", in_bands(stated, FALL_BANDS), stated, pulls.fell)
    hands = {f"{speed} mm/s": pulls.speed == speed for speed in np.unique(pulls.speed)}
    print_groups("Falls, by hand", hands, stated, pulls.fell)
    for speed in np.unique(pulls.speed):
        baseline[pulls.speed == speed] = rate(fitted.fell[fitted.speed == speed])
    print_scores("each hand's mean", stated, baseline, pulls.fell, pulls.tower)
    stated = np.array([one.tight for one in risks])
    print_groups("Tight, stated", in_bands(stated, TIGHT_BANDS), stated, pulls.tight)
    print_scores("the mean", stated, rate(fitted.tight), pulls.tight, pulls.tower)


def rate(outcomes):
    """Half a fall is added, so that no baseline is certain."""
    return (outcomes.sum() + 0.5) / (len(outcomes) + 1)


def in_bands(stated, bands):
    band = np.digitize(stated, bands[1:-1])
    return {f"{bands[n]:.1%} to {bands[n + 1]:.1%}": band == n for n in np.unique(band)}


def print_groups(title, groups, stated, outcomes):
    print(f"| {title} | Mean stated | Simulated (95% interval) |\n|---|---|---|")
    for name, inside in groups.items():
        simulated = share(outcomes[inside].sum(), inside.sum())
        print(f"| {name} | {stated[inside].mean():.2%} | {simulated} |")
    print()


def print_scores(name, stated, baseline, outcomes, towers):
    for rule, loss in (("Log loss", log_loss), ("Brier score", brier)):
        model, plain = (np.bincount(towers, loss(p, outcomes)) for p in (stated, baseline))
        # Pulls from one tower share its tolerances, so towers are what is resampled.
        draws = np.random.default_rng(0).integers(len(model), size=(10_000, len(model)))
        low, high = np.percentile(1 - model[draws].sum(1) / plain[draws].sum(1), [2.5, 97.5])
        print(
            f"{rule} {model.sum() / len(stated):.4f}, against {plain.sum() / len(stated):.4f} for "
            f"{name}: {1 - model.sum() / plain.sum():.0%} ({low:.0%} to {high:.0%}) lower"
        )
    print()


def log_loss(stated, outcomes):
    return -np.log(np.where(outcomes, stated, 1 - stated))


def brier(stated, outcomes):
    return (stated - outcomes) ** 2


def report_played(path):
    """A played tower has been knocked askew, and its players choose loose blocks where they can."""
    results, stated, falls = stacko.load(path), [], 0
    for number in results.games["game"]:
        record = results.record(number)
        state = State.start(record.tower, len(record.scenario.players), record.scenario.rules)
        for entry in record.log:
            if entry.move.kind == "pull" and state.tower.is_safe(entry.position):
                situations = dict(risk.situations(state.tower, record.scenario))
                stated.append(situations[entry.position].risk().topple)
            state = state.after(entry.move)
        falls += record.cause in ("dragged", "probe", "placement")
    print(f"Safe pulls in play: stated {np.mean(stated):.2%}, fell {share(falls, len(stated))}")


def main():
    options = arguments(__doc__, fit=70, check=60)
    fitted = pulls_of(collect("advice_calibration", measure, cases(0, options.fit), options))
    report_fit(fitted)
    others = cases(options.fit, options.check)
    if rows := collect("advice_calibration", measure, others, options):
        report_check(pulls_of(rows), fitted)
    if PLAYED.exists():
        report_played(PLAYED)


if __name__ == "__main__":
    main()
