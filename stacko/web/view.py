"""What a screen is told of a game: only what the people at the table may know."""

from collections.abc import Collection, Sequence
from typing import Any

from stacko.agents.skills import SPEEDS_MM_S
from stacko.array_types import Floats
from stacko.game import Felt, Game, Observation
from stacko.game.hands import split_player
from stacko.game.scenario import Scenario
from stacko.inputs.spelling import printable
from stacko.physics.abilities import abilities
from stacko.rules import Move, Position, State
from stacko.rules.tower import SLOT_LETTERS
from stacko.rules.words import allowed, objection, pull_rule
from stacko.settings import HAND_MODELS
from stacko.views.replay.clips import Clip, packed, packed_fingers, table_as_dict
from stacko.views.replay.page import result_as_dict, set_as_dict
from stacko.views.replay.poses import square_pose
from stacko.views.replay.timeline import why_it_ended
from stacko.web.hosted_game import HostedGame


def view_of(hosted: HostedGame, moves_seen: int | None) -> dict[str, Any]:
    """The game now, with the clips since `moves_seen` if all of them are still to hand."""
    game, clips = hosted.game, list(hosted.clips)
    fastest = game.scenario.hand_of(game.to_move).max_speed_mm_s
    missed = -1 if moves_seen is None else len(game.log) - moves_seen
    return {
        "moves": len(game.log),
        "scenario": printable(game.scenario.name),
        "engine": game.scenario.physics.engine,
        "simulated": abilities(game.scenario.physics).simulates,
        "speeds_mm_s": {
            name: min(speed or fastest, fastest) for name, speed in SPEEDS_MM_S.items()
        },
        "rules": game.scenario.rules.model_dump(mode="json"),
        "seats": _seats(hosted),
        "set": set_as_dict(hosted.start, game.scenario.blocks),
        "clips": [
            clip.to_dict(with_feel=hosted.over or clip.entry.seat == game.to_move)
            for clip in (clips[-missed:] if 0 < missed <= len(clips) else [])
        ],
        "fall": _fall(*hosted.fall) if hosted.fall and missed else None,
        "poses": packed(hosted.live.animator.poses),
        "fingers": packed_fingers(clips[-1].keys[-1].fingers) if clips else [],
        "table": table_as_dict(game.state, game.blocks_moved),
        "log": hosted.log,
        "agent_to_move": hosted.agent_to_move,
        "callers": hosted.callers,
        "turn": _turn(hosted, game.observation()) if hosted.person_to_move else None,
        "explanation": hosted.explanation and hosted.explanation.state,
        "result": _result(hosted) if hosted.over else None,
    }


def _seats(hosted: HostedGame) -> list[dict[str, Any]]:
    shown = _names_on_show(hosted.names, hosted.people)
    return [
        {
            "player": "human" if index + 1 in hosted.people else player,
            "hand": hand,
            "name": hosted.names[index],
            "called": shown[index],
        }
        for index, (player, hand) in enumerate(map(split_player, hosted.game.scenario.players))
    ]


def _fall(before: Floats, clips: list[Clip]) -> dict[str, Any]:
    return {"poses": packed(before), "clips": [clip.to_dict() for clip in clips]}


def _turn(hosted: HostedGame, seen: Observation) -> dict[str, Any]:
    state, felt = seen.state, seen.felt
    return {
        "seat": seen.seat,
        "phase": state.phase,
        "owed": state.owed,
        "demand": pull_rule(state) if state.phase == "pull" else "",
        "free_moves_left": seen.free_moves_left,
        "in_hand": state.in_hand and str(state.in_hand),
        "held_row": hosted.live.animator.held,
        "pull_felt": _last_pull(hosted.game) if state.in_hand else None,
        "blocks": [
            {
                "row": row,
                "position": str(position),
                "reachable": position in state.reachable,
                "safe": position in state.safe_pulls,
                "objection": _objection(state, position),
                "felt": _feel(felt[position]) if position in felt else None,
            }
            for position, row in sorted(hosted.live.animator.rows.items(), reverse=True)
        ],
        "slots": [_slot(seen, slot) for slot in state.open_slots] if state.in_hand else [],
    }


def _objection(state: State, position: Position) -> str | None:
    """Why this block may not be pulled. The page itself shows those that may."""
    reason = objection(state, Move.pull(position))
    return reason and reason.removesuffix(f"; {allowed(state)}")


def _feel(felt: Felt) -> dict[str, Any]:
    return {
        "loose": bool(felt.feel.loose),
        "resistance_n": round(float(felt.feel.resistance_n), 3),
        "age": felt.age,
    }


def _last_pull(game: Game) -> dict[str, Any] | None:
    feel = next(entry.feel for entry in reversed(game.log) if entry.move.kind == "pull")
    return (
        _feel(Felt(feel, 0, False)) if feel and abilities(game.scenario.physics).simulates else None
    )


def _slot(seen: Observation, slot: int) -> dict[str, Any]:
    """Where the block in hand would lie, on a square tower."""
    assert seen.state.in_hand is not None
    landing = seen.tower.landing(slot)
    tower = seen.tower.with_block(landing, seen.state.in_hand)
    pose = square_pose(tower, landing, seen.scenario.blocks)
    return {"slot": SLOT_LETTERS[slot], "position": str(landing), "pose": packed(pose)}


def _result(hosted: HostedGame) -> dict[str, Any]:
    record = hosted.game.record()
    why = f"The game has stopped: {hosted.failure}" if hosted.failure else why_it_ended(record)
    collapse = hosted.live.animator.collapse(record.failed_layer)
    return result_as_dict(record, why, collapse) | {"seed": str(record.seed)}


# What the page calls each seat, and how well it says that a computer plays.

# No fewer than there are seats, so a computer finds one that nobody else has.
_ANIMALS = ("Otter", "Heron", "Fox", "Panda", "Owl", "Koala", "Lynx", "Moose", "Gecko", "Yak")
_HANDS = {
    "": "Usual hand",
    "human": "Adult's hand",
    "child": "Child's hand",
    "flick": "Robot's flick",
}
_SKILLS = {
    "random": ("beginner", "pulls any block that matches, even if the tower needs it"),
    "safe": ("casual", "leaves each layer able to stand, but never feels for a loose block"),
    "careful": ("skilled", "feels for a loose block, and keeps the tower balanced"),
    "strategist": ("expert", "feels for a loose block, and plans ahead to trap you"),
    "cheat": ("cheat", "is skilled, and sneaks a second hand on to a tight block"),
}


def seating(scenario: Scenario, players: list[str]) -> dict[str, Any]:
    """What the menus of a new game offer: the players, how well each plays, and the hands."""
    # Nothing is known of an agent that is not built in, so it goes by its own name.
    skills = {
        name.lower(): _SKILLS.get(name.lower(), (printable(name), "is an agent of your own"))
        for name in players
    }
    # Ideal hands are all alike.
    hands = ("", *HAND_MODELS, *scenario.hands) if abilities(scenario.physics).simulates else ()
    return {
        "players": players,
        "hands": [(name, _HANDS.get(name, f"Hand: {name}")) for name in dict.fromkeys(hands)],
        "skills": {name: {"level": level, "habit": how} for name, (level, how) in skills.items()},
    }


def _names_on_show(typed: Sequence[str], people: Collection[int]) -> list[str]:
    """The names that were typed, with one of its own for each seat that was given none."""
    taken = {name.casefold() for name in typed}
    animals = (animal for animal in _ANIMALS if animal.casefold() not in taken)
    return [
        name or (f"Player {seat}" if seat in people else next(animals))
        for seat, name in enumerate(typed, start=1)
    ]
