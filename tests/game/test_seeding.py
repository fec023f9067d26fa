from collections import Counter

import stacko
from stacko.game import Game, load_scenario


def dealt(settings, seed=0):
    tower = Game(load_scenario("ideal", settings), seed).tower
    return Counter(str(block) for _, block in tower.items())


def test_the_boxed_set():
    faces = ["1", "1", "2", "2", "3", "3", "4", "4", "D", "R", "S"]
    assert dealt({}) == Counter([colour + face for colour in "RYGB" for face in faces] + ["W"])


def test_other_heights_draw_from_the_box_or_open_a_second():
    box, short, tall = dealt({}), dealt({"tower.layers": 5}), dealt({"tower.layers": 18})
    assert (short.total(), tall.total()) == (15, 54)
    assert short < box < tall < box + box


def test_a_set_is_used_whole_unless_layers_are_given():
    assert dealt({"tower.set": "r1, w, w, w, w, g2"}) == {"R1": 1, "G2": 1, "W": 4}
    assert dealt({"tower.set": ["R1"], "tower.layers": 4}) == {"R1": 12}


def test_the_die_edition_has_number_blocks_only():
    assert {token[1] for token in dealt({"rules.edition": "die"})} == set("1234")


def test_the_tower_depends_on_the_seed_and_not_on_who_plays():
    other = {"players": 7, "rules.no_match": "lose", "hand.tremor_mm": 1}
    tower = stacko.play("ideal", seed=4).tower
    assert tower == stacko.play("ideal", seed=4, settings=other).tower
    assert tower != stacko.play("ideal", seed=5).tower
