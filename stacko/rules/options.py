"""The `[rules]` table."""

from typing import Annotated, Literal

from pydantic import PlainSerializer, PlainValidator

from stacko.rules.house import STANDARD, RulesLike, house_value, load_rules
from stacko.settings import Section

# As a plain `str`, it would lose the class that a LoadedRules carries.
_House = Annotated[
    str, PlainValidator(house_value), PlainSerializer(lambda name: str(name), when_used="json")
]


class RuleOptions(Section):
    """The `[rules]` table of a scenario or a case. docs/reference/rules.md explains each option."""

    edition: Literal["blocks", "die"] = "blocks"
    matching: bool = True
    no_match: Literal["any", "lose"] = "any"
    draw_two: Literal["chain", "colour", "any"] = "chain"
    house: _House = STANDARD  # give a HouseRules class; it reads back as its name


def with_house(options: RuleOptions, rules: RulesLike | None) -> RuleOptions:
    """The options under the rules that a user gave, in place of any that they name."""
    return options if rules is None else options.model_copy(update={"house": load_rules(rules)})
