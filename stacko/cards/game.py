"""A seeded card game that its caller drives, one move at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from stacko.cards.deck import Card
from stacko.cards.match import Match, RandomShuffler
from stacko.cards.moves import CardMove
from stacko.cards.record import CardRecord, RoundRecord
from stacko.cards.round import CardObservation, Outcome
from stacko.cards.scenario import CardScenario, load_scenario
from stacko.errors import InputError
from stacko.game.record import versions_used
from stacko.game.seeding import generator
from stacko.inputs.arguments import checked, seed_or_random
from stacko.inputs.files import PathLike

_UNFINISHED = Outcome(None, (), 0)

# Each source of chance has a stream of its own, so that another agent leaves the deals the same.
DEALS, REFILLS, FORGETTING, AGENTS = range(4)


class _Deal(NamedTuple):
    dealer: int
    deck: Sequence[Card]
    refills: list[Sequence[Card]]


class _SeededShuffler:
    """Shuffles from a seed, and keeps each result for the record."""

    def __init__(self, seed: int) -> None:
        self.deals: list[_Deal] = []
        self._seed = seed
        self._dealing = RandomShuffler(generator(seed, DEALS))

    def new_deal(self, players: int) -> tuple[int, Sequence[Card]]:
        dealer, deck = self._dealing.new_deal(players)
        self.deals.append(_Deal(dealer, deck, []))
        return dealer, deck

    def refill(self, discards: list[Card], /) -> Sequence[Card]:
        if not discards:
            return []
        refills = self.deals[-1].refills
        rng = generator(self._seed, REFILLS, len(self.deals), len(refills))
        refills.append(RandomShuffler(rng).refill(discards))
        return refills[-1]


class CardGame(Match):
    """A round or a match. In a match, the move that ends a round also deals the next.

    Args:
        scenario: A bundled name, a TOML file with `game = "cards"`, or a `CardScenario`.
        seed: Decides every chance in the game. Without it, one is drawn.

    Raises:
        InputError: The scenario or the seed is refused.
    """

    @checked
    def __init__(
        self, scenario: CardScenario | PathLike = "cards", seed: int | None = None
    ) -> None:
        self.seed = seed_or_random(seed)
        self._seeded = _SeededShuffler(self.seed)
        super().__init__(load_scenario(scenario), self._seeded)

    @property
    def to_move(self) -> int:
        return self.round.to_move

    @property
    def over(self) -> bool:
        return self.ending is not None

    @property
    def legal_moves(self) -> tuple[CardMove, ...]:
        """The choices of the seat to move. Catches and fines are not listed."""
        return () if self.over else self.round.legal_moves()

    @property
    def dealer(self) -> int:
        return self._seeded.deals[-1].dealer

    def observation(self, seat: int | None = None) -> CardObservation:
        """What a seat sees; by default the seat to move."""
        if seat is not None and not 1 <= seat <= len(self.scores):
            raise InputError(f"there is no seat {seat}: the seats are 1 to {len(self.scores)}")
        return self.round.observe(seat)

    def step(self, move: CardMove | str) -> None:
        """Make a move. An illegal one raises IllegalMoveError and changes nothing."""
        Match.step(self, CardMove.parse(move) if isinstance(move, str) else move)
        if self.length >= self.scenario.limits.moves and not self.ending:
            self.ending = "limit"

    def record(self) -> CardRecord:
        """The game so far. Before its end, `ending` is `unfinished`."""
        outcomes = [played.outcome or _UNFINISHED for played in self.rounds]
        rounds = [
            RoundRecord(
                dealer=deal.dealer,
                deck=" ".join(deal.deck),
                refills=[" ".join(pile) for pile in deal.refills],
                length=len(played.log),
                winner=outcome.winner,
                score=outcome.score,
            )
            for deal, played, outcome in zip(self._seeded.deals, self.rounds, outcomes, strict=True)
        ]
        return CardRecord(
            seed=self.seed,
            winner=outcomes[-1].winner,
            winners=list(outcomes[-1].winners),
            scores=list(self.scores),
            ending=self.ending or "unfinished",
            length=self.length,
            moves=[str(move) for played in self.rounds for _, move in played.log],
            rounds=rounds,
            settings=self.scenario,
            versions=versions_used("cards"),
        )
