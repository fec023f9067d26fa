"""Reasons to trust a game less that only its moves can show."""

from stacko.game.record import Record
from stacko.inputs.spelling import counted
from stacko.physics.abilities import abilities
from stacko.physics.sim.shortcuts import PATIENCE_S
from stacko.physics.validated import slow_pull_caution


def cautions_of(record: Record) -> list[str]:
    if not abilities(record.scenario.physics).simulates:
        return []
    speeds = [
        entry.technique.speed_mm_s
        for entry in record.log
        if entry.asked and entry.asked.kind == "pull" and entry.technique
    ]
    slowest = min(filter(None, speeds), default=None)
    return move_cautions(slowest, sum(entry.restless for entry in record.log))


def move_cautions(slowest_pull_mm_s: float | None, restless_moves: int) -> list[str]:
    cautions = [slow_pull_caution(slowest_pull_mm_s)]
    if restless_moves:
        cautions.append(
            f"{counted(restless_moves, 'move')} left the tower restless: it had neither stopped "
            f"nor fallen after {PATIENCE_S:g} s, and play went on"
        )
    return list(filter(None, cautions))
