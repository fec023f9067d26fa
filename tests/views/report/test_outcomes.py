def test_a_report_says_how_much_fell(run, report, execute):
    results = run(games=5)
    assert "What fell" not in report(results, only=["fallen_section"])
    assert results.games["blocks_fallen"].isna().all()
    execute(results.path, "UPDATE games SET blocks_fallen = 1 + 40 * (game > 2)")
    text = report(results, only=["fallen_section"])
    assert "In 3 of 5 falls, no more than 2 blocks fell." in text
    assert 'data-heading="mean blocks fallen">17.0 ' in text
    assert "the tower fell" not in text
