"""Fit the risk that `stacko advise` states for the default hand, and check it on other games.

The pulls are those of branched_pulls.py. The check judges the weights that are in use, so after
--save run it again. It states each risk as `advise` would for a typed tower, and compares it with
one constant: the rate in the fit. It is then checked on the pulls of assumed_pulls.py, as stated by
someone who takes the blocks and the hand for the default ones.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

import stacko
from stacko.agents import fitted_risk as model
from stacko.agents.fitted_risk import Evidence, Pattern
from stacko.agents.situations import Situation, situations
from stacko.intervals import wilson
from stacko.rules import Position, parse_tower
from studies import assumed_pulls, branched_pulls
from studies.cases import arguments
from studies.comparing import ratio_of_sums, share

PRIOR_SD = 2.0  # of every weight but the constant, since falls are few
BANDS = (0, 0.01, 0.03, 0.1, 0.3, 1)
PLOT = Path(__file__).parents[1] / "docs" / "images" / "calibration.png"
KNOWN = {
    "Nothing felt": lambda pull: (),
    "The block felt": lambda pull: (int(pull.situation.centre),),
    "Its whole layer felt": lambda pull: (0, 1) if pull.situation.from_pair else (0, 1, 2),
}


class Pull(NamedTuple):
    game: int
    situation: Situation
    pattern: Pattern
    fell: bool

    def stated(self, felt_slots):
        felt = [Evidence(self.pattern[slot], float(slot in felt_slots)) for slot in range(3)]
        return model.fitted_risk(self.situation, felt).topple


def pulls_of(games):
    found = []
    for game in games:
        for moment in game["moments"]:
            seen = dict(situations(parse_tower(moment["tower"]), stacko.Scenario()))
            for pull in moment["pulls"]:
                at = Position(*pull["at"])
                loose = {int(slot): felt for slot, felt in pull["beside"].items()}
                loose[at.slot] = pull["loose"]
                slots = (2, 1, 0) if at.slot == 2 else (0, 1, 2)
                pattern = Pattern(*(not loose.get(slot, True) for slot in slots))
                situation = seen[at]._replace(speed_mm_s=pull.get("speed", 600))
                found.append(Pull(game["seed"], situation, pattern, pull["fell"]))
    return found


def most_likely(cost, precision):
    def with_prior(weights):
        value, slope = cost(weights)
        return value + precision @ weights**2 / 2, slope + precision * weights

    return tuple(minimize(with_prior, np.zeros(len(precision)), jac=True).x.round(2).tolist())


def fit_patterns(pulls):
    every = model.patterns(pulls[0].situation._replace(from_pair=False))
    terms = np.array([[model.pattern_terms(p.situation, one) for one in every] for p in pulls])
    possible = np.array([[one in model.patterns(p.situation) for one in every] for p in pulls])
    seen = np.sum([model.pattern_terms(p.situation, p.pattern) for p in pulls], axis=0)

    def cost(weights):
        scores = np.where(possible, terms @ weights, -np.inf)
        totals = logsumexp(scores, axis=1, keepdims=True)
        expected = np.einsum("np,npt->t", np.exp(scores - totals), terms)
        return totals.sum() - seen @ weights, expected - seen

    return most_likely(cost, np.full(len(seen), PRIOR_SD**-2))


def fit_falls(pulls):
    terms = np.array([model.topple_terms(p.situation, p.pattern) for p in pulls])
    fell = np.array([p.fell for p in pulls])

    def cost(weights):
        scores = terms @ weights
        return np.logaddexp(0, scores).sum() - fell @ scores, terms.T @ (expit(scores) - fell)

    return most_likely(cost, np.r_[0, np.full(terms.shape[1] - 1, PRIOR_SD**-2)])


def describe(name, pulls):
    games, falls = len({pull.game for pull in pulls}), sum(pull.fell for pull in pulls)
    print(f"\n{name}: {games} games, {len(pulls)} pulls, {falls} falls")


def report_fit(pulls, save):
    describe("Fit", pulls)
    patterns, falls = model.PatternTerms(*fit_patterns(pulls)), model.ToppleTerms(*fit_falls(pulls))
    same = (patterns, falls) == (model.PATTERN_WEIGHTS, model.TOPPLE_WEIGHTS)
    print("It gives the weights in use." if same else "The weights in use DIFFER from its own.")
    if save:
        fitted = {
            "fitted_by": "python -m studies.stated_risk --save",
            "on_games_of": stacko.__version__,
            "pattern": patterns._asdict(),
            "topple": falls._asdict(),
        }
        Path(model.__file__).with_suffix(".json").write_text(json.dumps(fitted, indent=2) + "\n")


def report_check(title, pulls, constant):
    describe(title, pulls)
    fell, games = np.array([(pull.fell, pull.game) for pull in pulls]).T
    _, games = np.unique(games, return_inverse=True)
    # Pulls from one game share its blocks, so games are what is resampled.
    counts, plain = np.bincount(games), np.bincount(games, (constant - fell) ** 2)

    def ratio(top, bottom, form):
        value, low, high = ratio_of_sums(top, bottom)
        return f"{value:{form}} ({low:{form}} to {high:{form}})"

    print("| The player knows | Brier score | Better than the constant by |\n|---|---|---|")
    print(f"| One constant risk, {constant:.1%} | {ratio(plain, counts, '.4f')} | |")
    risks = {name: np.array([p.stated(slots(p)) for p in pulls]) for name, slots in KNOWN.items()}
    for name, stated in risks.items():
        scores = np.bincount(games, (stated - fell) ** 2)
        better = ratio(plain - scores, plain, ".0%")
        print(f"| {name} | {ratio(scores, counts, '.4f')} | {better} |")
    print_groups(pulls, kind_of)
    return risks, fell


def kind_of(pull):
    side, centre, other_side = pull.pattern
    if not pull.situation.centre:
        return f"Side, {'tight' if side else 'loose'}"
    return f"Centre, tight, with {2 - side - other_side} sides loose" if centre else "Centre, loose"


def print_groups(pulls, name_of):
    print("\n| Block | Mean stated, with its layer felt | Fell |\n|---|---|---|")
    for name in sorted(set(map(name_of, pulls))):
        group = [pull for pull in pulls if name_of(pull) == name]
        stated = np.mean([pull.stated(KNOWN["Its whole layer felt"](pull)) for pull in group])
        print(f"| {name} | {stated:.1%} | {share(sum(p.fell for p in group), len(group))} |")


def plot(risks, fell):
    figure = Figure((9.6, 3.6), dpi=100, layout="constrained")
    for ax, (name, stated) in zip(figure.subplots(1, 3, sharey=True), risks.items(), strict=True):
        bands = np.digitize(stated, BANDS[1:-1])
        for band in np.unique(bands):
            inside = bands == band
            falls, pulls = int(fell[inside].sum()), int(inside.sum())
            x, y = stated[inside].mean(), falls / pulls
            low, high = wilson(y, pulls)
            ax.errorbar(x, y, [[y - low], [high - y]], fmt="o", color="#1B57BD", capsize=3)
            ax.annotate(
                f"{falls}/{pulls}",
                (x, high),
                (0, 3),
                textcoords="offset points",
                ha="center",
                rotation=90,
                size=8,
            )
        ax.plot([0, 1], [0, 1], color="#888888", lw=1, zorder=0)
        for axis, set_scale in ((ax.xaxis, ax.set_xscale), (ax.yaxis, ax.set_yscale)):
            set_scale(
                "function", functions=(lambda v: np.sign(v) * np.sqrt(abs(v)), lambda v: v * abs(v))
            )
            axis.set_ticks([0, 0.01, 0.05, 0.2, 0.5, 1])
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.set(xlim=(0, 1), ylim=(-0.001, 1), title=name, xlabel="stated risk")
        ax.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("pulls that fell, with 95% intervals")
    figure.savefig(PLOT)


def main():
    options = arguments(__doc__, save=False)
    usual, slow, others = (
        pulls_of(branched_pulls.games(seeds, options))
        for seeds in (branched_pulls.FIT, branched_pulls.SLOW_FIT, branched_pulls.CHECK)
    )
    report_fit(usual + slow, options.save)
    constant = np.mean([pull.fell for pull in usual])
    plot(*report_check("Check", others, constant))
    report_check("Across the assumptions", pulls_of(assumed_pulls.games(options)), constant)


if __name__ == "__main__":
    main()
