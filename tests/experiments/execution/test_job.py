RANGES = {"tower.layers": [3, 6], "blocks.gap_mm": [1, 2]}


def test_a_lost_game_keeps_its_values(run):
    games = run(games=1, sample=RANGES, players="trouble:Waits,safe", time_limit_s=0.1).games
    assert games["ending"][0] == "timeout"
    assert games[list(RANGES)].equals(run(games=1, sample=RANGES).games[list(RANGES)])
