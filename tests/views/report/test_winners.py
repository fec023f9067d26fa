import re

import pandas as pd
import pytest

from stacko.experiments import statistics
from stacko.views.report import winners


def lead(text):
    return re.search('<p class="lead">(.*?)</p>', text)[1]


@pytest.mark.parametrize(("wins", "clear"), [(17, False), (21, True)])
def test_one_seat_of_ten_must_stand_out_from_them_all(wins, clear):
    """Of 100 games, a seat wins 17 or more 2% of the time, and 21 or more 0.08%."""
    seats_won = [1] * wins + [2 + game % 9 for game in range(100 - wins)]
    games = pd.DataFrame({"seed": range(100), "winner": seats_won})
    seats = statistics.win_rates(games.assign(ending="collapse", seating=",".join("p" * 10)))
    assert seats["low"][0] > 0.1
    assert ("seat 1 won" in winners.fairness(seats, 100)) == clear


@pytest.mark.parametrize(("wins", "clear"), [(59, False), (60, True)])
def test_a_lead_is_clear_only_beyond_its_interval(wins, clear):
    """Wilson's interval leaves out a half once the lead is 1.96 times 5 wins in 100."""
    seats_won = [1] * wins + [2] * (100 - wins)
    games = pd.DataFrame({"seed": range(100), "winner": seats_won})
    games = games.assign(ending="collapse", seating="p,q")
    best = winners.leader(statistics.win_rates(games, of="agent"), 100)
    assert best.startswith("The best agent was p" if clear else "No agent is clearly best")
    assert ("seat 1 won" in winners.fairness(statistics.win_rates(games), 100)) == clear


def test_a_tournament_has_a_standing_without_self_play_or_failed_games(run, report):
    lineups = [["trouble:Cancelled"] * 2, ["random", "safe"], ["random", "random"]]
    results = run(games=12, lineups=lineups)
    games = results.games[results.games["lineup"] == "random,safe"]
    rate = (games["winner_agent"] == "safe").mean()
    text = report(results)
    assert lead(text).startswith(f"The best agent was safe, which won {rate:.1%}")
    standing = text[text.index('id="overall-standing"') :].partition("</section>")[0]
    assert re.findall(r'"(?:agent|games)">(\w+)', standing) == ["safe", "24", "random", "24"]
    assert "Every game failed with line-up = trouble:Cancelled, trouble:Cancelled." in text
    assert 'data-heading="from">random, safe<' in text


def test_a_standing_says_when_it_is_not_a_fair_one(run, report):
    lineups = [["safe", "random"], ["careful", "random"]]
    text = report(run("cards", games=1, lineups=[["careful", "random"]], rotate=False), only=[])
    assert "a lead may be the seat's" in text
    assert "Not every agent met" not in text
    text = report(run(games=1, lineups=lineups, settings={"tower.layers": 3}), only=[])
    assert "Not every agent met" in text
    assert "a lead may be the seat's" not in text
