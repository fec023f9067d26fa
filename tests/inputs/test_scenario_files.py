import pytest

from stacko.errors import InputError
from stacko.game import load_scenario
from stacko.inputs.scenario_files import bundled_scenarios, read_scenario


@pytest.mark.parametrize("name", bundled_scenarios())
def test_each_bundled_scenario_is_valid_and_described(name):
    raw = read_scenario(name)
    assert raw.data["description"]
    if raw.game == "stacko":
        assert load_scenario(name).name == raw.data.get("name", name)


@pytest.mark.parametrize(
    ("text", "message"),
    [("version = 3\nnew = 1", "upgrade"), ('game = "cards"', "cards play"), ("", "no settings")],
)
def test_a_file_that_is_not_for_us_is_refused(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_scenario(tmp_path / "a.toml")


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean classic"):
        load_scenario("clasic")
