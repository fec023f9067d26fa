"""The `[rules]` table."""

from typing import Literal

from stacko.settings import Section


class RuleOptions(Section):
    edition: Literal["blocks", "die"] = "blocks"
    matching: bool = True
    no_match: Literal["any", "lose"] = "any"
    draw_two: Literal["chain", "colour", "any"] = "chain"
