from pathlib import Path

from stacko.views.report import sources


def sources_of(results, **changes):
    for key, table in changes.items():
        results._header.points[0].settings[key] |= table
    return {one.key: one.source for one in sources.settings_of(results)}


def test_only_values_that_have_a_source_are_called_measured(run):
    results = run("jenga", games=1, settings={"physics.engine": "ideal", "tower.layers": 3})
    assert sources_of(results)["hand.reflex_s"] == "not used"
    found = sources_of(results, physics={"engine": "pybullet"}, blocks={"mass_g": 15})
    assert {key for key, source in found.items() if "published" in source} == {
        f"hand.{name}" for name in ("reflex_s", "reaction_s", "tremor_mm", "force_sense")
    }
    assert "Jenga" in found["blocks.length_mm"]
    assert found["blocks.mass_g"] == found["blocks.friction"] == found["hand.aim_deg"] == "assumed"
    assert sources_of(results, hand={"reflex_s": 0.3})["hand.reflex_s"] == "assumed"


def test_only_the_columns_of_a_measured_set_are_called_measured(run):
    Path("set.csv").write_text("length_mm\n" + "75.1\n74.9\n" * 5)
    found = sources_of(run(games=1, settings={"blocks.measured": "set.csv", "tower.layers": 3}))
    assert found["blocks.length_mm"] == "measured on your own blocks"
    assert found["blocks.width_mm"] == "assumed"
