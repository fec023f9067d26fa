"""What a screen is told of a game: only what the people at the table may know."""

from typing import Any

from stacko.game import Felt, Observation
from stacko.inputs.spelling import printable
from stacko.rules import Position
from stacko.rules.matching import in_reach
from stacko.rules.tower import SLOT_LETTERS
from stacko.stability.arrangement import Arrangement, Floats
from stacko.views.replay.page import set_as_dict
from stacko.views.replay.poses import poses_of
from stacko.views.replay.reel import why_it_ended, without_winner
from stacko.views.replay.shots import Shot, packed, table_as_dict
from stacko.web.sitting import Sitting

_RECENT_MOVES = 12


def view_of(sitting: Sitting, moves_seen: int | None) -> dict[str, Any]:
    """The game now, with the shots since `moves_seen` if all of them are still to hand."""
    game, shots = sitting.game, list(sitting.shots)
    missed = -1 if moves_seen is None else len(game.log) - moves_seen
    return {
        "moves": len(game.log),
        "scenario": printable(game.scenario.name),
        "engine": game.scenario.physics.engine,
        "seats": [
            {"player": "human" if seat in sitting.people else player, "name": name}
            for seat, (player, name) in enumerate(
                zip(game.scenario.players, sitting.names, strict=True), start=1
            )
        ],
        "set": set_as_dict(sitting.start, game.scenario.blocks),
        "shots": [shot.to_dict() for shot in shots[-missed:]] if 0 < missed <= len(shots) else [],
        "fall": _fall(*sitting.fall) if sitting.fall and missed else None,
        "poses": packed(sitting.crew.director.poses),
        "hands": [hand.to_list() for hand in shots[-1].keys[-1].hands] if shots else [],
        "table": table_as_dict(game.state, game.blocks_moved),
        "recent": [
            {"seat": shot.entry.seat, "words": shot.words, "note": shot.note}
            for shot in shots[-_RECENT_MOVES:]
        ],
        "agent_to_move": sitting.agent_to_move,
        "callers": sitting.callers,
        "turn": _turn(sitting, game.observation()) if sitting.person_to_move else None,
        "result": _result(sitting) if sitting.over else None,
    }


def _fall(before: Floats, shots: list[Shot]) -> dict[str, Any]:
    return {"poses": packed(before), "shots": [shot.to_dict() for shot in shots]}


def _turn(sitting: Sitting, seen: Observation) -> dict[str, Any]:
    state, felt = seen.state, seen.felt
    fits = in_reach(state.tower, state.demand)
    return {
        "seat": seen.seat,
        "phase": state.phase,
        "owed": state.owed,
        "demand": state.demand.text if fits else "nothing fits, so any block in reach will do",
        "free_moves_left": seen.free_moves_left,
        "in_hand": state.in_hand and str(state.in_hand),
        "blocks": [
            {
                "row": row,
                "position": str(position),
                "pullable": position in state.pullable,
                "felt": _feel(felt[position]) if position in felt else None,
            }
            for position, row in sorted(sitting.crew.director.rows.items(), reverse=True)
        ],
        "slots": [_slot(seen, slot) for slot in state.tower.open_slots] if state.in_hand else [],
    }


def _feel(felt: Felt) -> dict[str, Any]:
    return {
        "loose": bool(felt.feel.loose),
        "resistance_n": round(float(felt.feel.resistance_n), 3),
        "age": felt.age,
    }


def _slot(seen: Observation, slot: int) -> dict[str, Any]:
    """Where the block in hand would lie, on a square tower."""
    assert seen.state.in_hand is not None
    landing: Position = seen.tower.landing(slot)
    tower = seen.tower.with_block(landing, seen.state.in_hand)
    square = Arrangement.nominal(tower, seen.scenario.blocks)
    pose = poses_of(square)[square.positions.index(landing)]
    return {"slot": SLOT_LETTERS[slot], "pose": packed(pose)}


def _result(sitting: Sitting) -> dict[str, Any]:
    record = sitting.game.record()
    why = f"The game has stopped: {sitting.failure}" if sitting.failure else why_it_ended(record)
    return {
        "winner": record.winner,
        "toppler": record.toppler,
        "otherwise": without_winner(record),
        "why": why,
        "seed": str(record.seed),
    }
