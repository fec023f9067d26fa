import pytest
from hypothesis import given
from hypothesis import strategies as st

from stacko.errors import InputError
from stacko.inputs.overrides import apply_overrides, parse_overrides


@pytest.mark.parametrize("assignment", ["a." * 5000 + "a=1", "a={" + "a." * 5000 + "a=1}"])
def test_set_has_the_same_limit_on_nesting(cli, assignment):
    ran = cli("play", "ideal", "--set", assignment)
    assert ran.code == 2 and "nested over the limit of 32" in ran.err


def test_set_reads_toml_values_and_bare_words():
    given_as = ["a.b=0.5", "c = false", "color=ideal", 'd=["R1"]', "a.b=2"]
    assert parse_overrides(given_as) == {"a.b": 2, "c": False, "colour": "ideal", "d": ["R1"]}
    with pytest.raises(InputError, match="KEY=VALUE"):
        parse_overrides(["friction"])


@given(st.text())
def test_any_value_sets_one_key_and_leaves_the_original_alone(text):
    original = {"table": {"kept": 1}}
    changed = apply_overrides(original, parse_overrides([f"table.key={text}"]))
    assert original == {"table": {"kept": 1}}
    assert changed.keys() == {"table"}
    assert changed["table"]["kept"] == 1
