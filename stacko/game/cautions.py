"""Reasons to trust a game less in its settings or in its moves."""

from stacko.game.hands import renamed_keys
from stacko.game.record import Record
from stacko.game.scenario import Scenario, hands_in_play
from stacko.inputs.spelling import counted
from stacko.physics.abilities import abilities
from stacko.physics.sim.shortcuts import PATIENCE_S
from stacko.physics.validated import outside_validated_range, slow_pull_caution


def setting_cautions(scenario: Scenario) -> list[str]:
    """What is outside the validated range, in the blocks and in every hand that plays."""
    blocks, physics = scenario.blocks, scenario.physics
    shared = outside_validated_range(blocks, scenario.hand, physics)
    cautions = (
        caution if caution in shared else renamed_keys(caution, name)
        for name, hand in hands_in_play(scenario).items()
        for caution in outside_validated_range(blocks, hand, physics)
    )
    return list(dict.fromkeys(cautions))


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
