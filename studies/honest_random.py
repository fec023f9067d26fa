"""An opponent in card UNO."""

from stacko import cards
from stacko.cards.agents import RandomCardAgent
from stacko.cards.scenario import is_bluff


class HonestRandom(RandomCardAgent):
    """`random`, but honest and trusting, which shows how much of the lead comes from challenges."""

    def act(self, observation: cards.CardObservation) -> cards.CardMove:
        if observation.phase == "answer":
            return cards.CardMove("accept")
        if is_bluff(observation.hand, observation.colour, observation.top, observation.rules):
            observation.legal_moves = tuple(m for m in observation.legal_moves if m.card != "W4")
        return super().act(observation)
