"""Every kind of experiment, by the `game` key of its scenarios. List a new one here."""

from stacko.errors import InputError
from stacko.experiments.kinds.card_games import CardGames
from stacko.experiments.kinds.protocol import Kind
from stacko.experiments.kinds.single_pulls import SinglePulls
from stacko.experiments.kinds.tower_games import TowerGames
from stacko.inputs.spelling import quoted, suggest

KINDS: dict[str, Kind] = {
    TowerGames.name: TowerGames(),
    CardGames.name: CardGames(),
    SinglePulls.name: SinglePulls(),
}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"game cannot be {quoted(name)}; {suggest(name, KINDS)}")
    return KINDS[name]
