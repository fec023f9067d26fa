from functools import cache
from itertools import product

import pytest

from stacko.errors import InputError
from stacko.rules import parse_tower
from stacko.solver import MAX_LAYERS, solve

CARRYING = ("abc", "ab-", "-bc", "a-c", "-b-")
TOPS = (*CARRYING, "a--", "--c")


def typed(shapes):
    """Shapes go from the bottom up."""
    rows = (" ".join("-" if cell == "-" else "x" for cell in shape) for shape in reversed(shapes))
    return "\n".join(rows)


def tower(shapes):
    return parse_tower(typed(shapes), allow_unlabelled=True)


def changed(shape, slot, cell):
    return shape[:slot] + cell + shape[slot + 1 :]


def placements(shapes):
    if shapes[-1] == "abc":
        return [(*shapes, top) for top in ("a--", "-b-", "--c")]
    top = shapes[-1]
    taken = [slot for slot in range(3) if top[slot] != "-"]
    free = [s for s in range(3) if s not in taken and (s - 1 in taken or s + 1 in taken)]
    return [(*shapes[:-1], changed(top, slot, "abc"[slot])) for slot in free]


def winning_pulls(shapes):
    """Brute force, over whole towers and every placement."""
    highest_complete = max((i for i, shape in enumerate(shapes) if shape == "abc"), default=0)
    for index, slot in product(range(highest_complete), range(3)):
        left = changed(shapes[index], slot, "-")
        if left != shapes[index] and left in CARRYING:
            pulled = (*shapes[:index], left, *shapes[index + 1 :])
            if not all(map(mover_wins, placements(pulled))):
                yield f"{index + 1}{'abc'[slot]}"


@cache
def mover_wins(shapes):
    return any(winning_pulls(shapes))


def test_zwicks_theorem():
    found = [layers for layers in range(1, 61) if solve(layers).first_player_wins]
    assert found == [n for n in range(1, 61) if n == 2 or (n >= 4 and n % 3 in (1, 2))]


@pytest.mark.parametrize("height", [1, 2, 3, 4, 5])
def test_every_small_tower_agrees_with_brute_force(height):
    for shapes in product(*[CARRYING] * (height - 1), TOPS):
        found = [str(pull) for pull in solve(tower(shapes)).winning_pulls]
        assert found == list(winning_pulls(shapes)), shapes


def test_nobody_wins_without_a_safe_pull():
    assert solve(1).winner is None
    assert solve(tower(["a-c", "-b-", "abc"])).winner is None
    assert (solve(2).winner, solve(3).winner) == (1, 2)


@pytest.mark.parametrize("shape", ["a--", "--c", "---"])
def test_a_tower_that_has_fallen_is_refused(shape):
    with pytest.raises(InputError, match=rf"layer 2 \({shape}\) cannot carry"):
        solve(tower(["abc", shape, "abc"]))


@pytest.mark.parametrize("layers", [0, -3, MAX_LAYERS + 1, 10**30])
def test_the_limit(layers):
    with pytest.raises(InputError, match=f"1 to {MAX_LAYERS} layers"):
        solve(layers)
