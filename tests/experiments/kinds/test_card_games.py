from stacko import cards


def test_a_stored_card_match_is_the_match_that_its_seed_plays(run):
    settings = {"mode": "match", "target_score": 150, "rules.partners": True}
    results = run("cards", games=1, settings=settings)
    record, row = results.record(0), results.games.iloc[0]
    assert record == cards.play(record.scenario, seed=record.seed)
    assert abs(row["winner"] - row["partner"]) == 2
    assert row["length"] == len(results.moves)
