from dataclasses import replace

import pytest

from stacko.lab.towers import tower_of
from stacko.physics.sim.timestep import (
    GRAVITY,
    MM,
    choose_solver,
    solver_for_game,
)
from stacko.physics.validated import outside_validated_range
from stacko.settings import BlockSettings, HandSettings, PhysicsSettings
from stacko.stability.give import MOST_SOFTNESS, softness

STANDARD, REFERENCE = PhysicsSettings(), PhysicsSettings(fidelity="reference")
FULL = tower_of(*["abc"] * 15)


def test_a_columns_softness_grows_as_the_cube_of_its_height():
    short, tall = (softness(tower_of(*"b" * layers), BlockSettings()) for layers in (40, 80))
    assert tall / short == pytest.approx(8, rel=0.03)


@pytest.mark.parametrize(
    ("physics", "layers", "rate_hz"), [(STANDARD, 15, 1000), (REFERENCE, 15, 4000)]
)
def test_fidelity_sets_the_step(physics, layers, rate_hz):
    soft = softness(tower_of(*"b" * layers), BlockSettings())
    assert choose_solver(physics, soft, MOST_SOFTNESS).rate_hz == rate_hz


def test_a_tower_that_would_buckle_gets_stiffer_contacts():
    soft = softness(tower_of(*"b" * 60), BlockSettings())
    assert soft > 1
    assert soft / choose_solver(STANDARD, soft, MOST_SOFTNESS).refinement ** 2 <= MOST_SOFTNESS


@pytest.mark.parametrize("friction", [0.1, 0.6])
def test_friction_does_not_change_the_contacts(friction):
    default = solver_for_game(FULL, BlockSettings(), STANDARD)
    assert solver_for_game(FULL, BlockSettings(friction=friction), STANDARD) == default


def test_the_flick_is_the_one_hand_with_no_delay_and_no_error():
    flick = HandSettings(model="flick", place_mm=2)
    assert flick.reflex_s == flick.reaction_s == flick.aim_deg == flick.force_sense == 0
    assert (flick.place_mm, flick.max_force_n) == (2, HandSettings().max_force_n)


def test_reference_has_the_same_material_at_half_the_step():
    standard, reference = (
        solver_for_game(FULL, BlockSettings(), physics) for physics in (STANDARD, REFERENCE)
    )
    assert reference == replace(standard, rate_hz=2 * standard.rate_hz, fineness=2)


@pytest.mark.parametrize("layers", [5, 40])
def test_a_given_give_holds_for_any_tower(layers):
    tower = tower_of(*["abc"] * layers)
    solver = solver_for_game(tower, BlockSettings(give_um=0.25), STANDARD)
    assert GRAVITY / solver.contact_stiffness / MM == pytest.approx(0.00025)
    assert solver.rate_hz == 4000


def test_heights_that_vary_by_much_of_a_block_are_refused():
    with pytest.raises(ValueError, match=r"height_sd_mm must be from 0 to 0\.4, not 0\.5"):
        BlockSettings(height_mm=6, height_sd_mm=0.5)


def test_only_settings_beyond_the_studies_are_flagged():
    slippery = BlockSettings(friction=0.05)
    assert outside_validated_range(BlockSettings(), HandSettings(), STANDARD) == []
    assert outside_validated_range(slippery, HandSettings(), PhysicsSettings(engine="ideal")) == []
    (sentence,) = outside_validated_range(slippery, HandSettings(), STANDARD)
    assert "blocks.friction = 0.05" in sentence
