"""Card games as rows, and rows as records again."""

from collections.abc import Mapping, Sequence
from typing import Any

from stacko.cards import CardGame, CardRecord, CardScenario
from stacko.cards.table import BUILT_IN, CardTable
from stacko.experiments.kinds.protocol import FAILURES, Column, Row, failure
from stacko.game.record import versions_used
from stacko.inputs.files import parse_json
from stacko.inputs.validation import validate


class CardGames:
    name = "cards"
    default_scenario = "cards"
    model: Any = CardScenario
    length, is_share = "length", False
    built_in: Mapping[str, str] = BUILT_IN
    game_columns: tuple[Column, ...] = (
        Column("length", "INTEGER"),
        Column("rounds", "INTEGER"),
        Column("winner", "INTEGER"),
        Column("partner", "INTEGER"),  # the winner's, in pairs
        Column("score", "INTEGER"),
        Column("ending", "TEXT"),
        Column("error", "TEXT"),
        Column("deals", "TEXT", shown=False),
    )
    move_columns: tuple[Column, ...] = (
        Column("round", "INTEGER"),
        Column("seat", "INTEGER"),
        Column("move", "TEXT"),
    )

    def ignored_by(self, scenario: CardScenario, key: str) -> str | None:
        return "a single round" if key == "target_score" and scenario.mode == "round" else None

    def in_effect(self, scenario: CardScenario, key: str, value: Any) -> tuple[Any, str]:
        return value, ""

    def common_defaults(self, scenarios: Sequence[CardScenario]) -> dict[str, Any]:
        return {}

    def cautions(self, scenario: CardScenario) -> list[str]:
        return []

    def versions(self, scenarios: Sequence[CardScenario]) -> dict[str, str]:
        return dict(versions_used("cards"))

    def time_limit_s(self, scenario: CardScenario) -> float:
        return 60

    def check_start(self, scenario: CardScenario, seed: int) -> None:
        """Every valid card scenario can be dealt."""

    def play(
        self, scenario: CardScenario, seed: int, players: Sequence[Any]
    ) -> tuple[Row, list[tuple[Any, ...]]]:
        game, fault = CardGame(scenario, seed), {}
        try:
            table = CardTable(game, players)
            while not game.over:
                table.advance()
        except Exception as error:
            fault = failure(error)
        record = game.record()
        row = {
            "length": record.length,
            "rounds": len(record.rounds),
            "winner": record.winner,
            "partner": next((seat for seat in record.winners if seat != record.winner), None),
            "score": record.scores[record.winner - 1] if record.winner else None,
            "ending": record.ending,
            "deals": record.model_dump_json(include={"scores", "rounds"}),
        }
        moves = [
            (number, seat, str(move))
            for number, played in enumerate(game.rounds, start=1)
            for seat, move in played.log
        ]
        return row | fault, moves

    def record(
        self, scenario: CardScenario, row: Row, moves: Sequence[Row], versions: Mapping[str, str]
    ) -> CardRecord:
        fields = {
            **parse_json(row["deals"], f"game {row['game']}"),
            **{name: row[name] for name in ("seed", "winner", "length")},
            "winners": sorted(seat for seat in (row["winner"], row["partner"]) if seat),
            "ending": "unfinished" if row["ending"] in FAILURES else row["ending"],
            "moves": [move["move"] for move in moves],
            "settings": scenario,
            "versions": {k: v for k, v in versions.items() if k in versions_used("cards")},
        }
        return validate(CardRecord, fields, f"game {row['game']}")
