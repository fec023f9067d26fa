"""Every engine's `World` against closed forms, at a game's step and contacts."""

from contextlib import ExitStack, closing
from math import cos, hypot, radians, sin, sqrt

import numpy as np
import pytest

from stacko.lab.closed_forms import game_solver
from stacko.lab.towers import tower_of
from stacko.physics.abilities import ENGINES
from stacko.physics.sim import bullet
from stacko.physics.sim.geometry import yaw
from stacko.physics.sim.timestep import GRAVITY, MM, solver_for_game
from stacko.physics.sim.world import STILL, TABLE, UPRIGHT, Body, world_class
from stacko.settings import BlockSettings, PhysicsSettings

SIMULATORS = [name for name, engine in ENGINES.items() if engine.simulates]
HALF = (3.75, 1.25, 0.75)
CROSSWISE = (0, 0, sqrt(0.5), sqrt(0.5))
INERTIA_Z = (7.5**2 + 2.5**2) / 12
FRICTION = 0.3


def block(x=0.0, y=0.0, z=0.75, *, mass=1.0, turn=UPRIGHT, velocity=STILL):
    return Body(mass, (x, y, z), turn, HALF, velocity)


def tip(z, *, friction=0.8, velocity=STILL):
    return Body(0.4, (0, 0, z), UPRIGHT, (0.4, 0.8, 0.4), velocity, STILL, 0.15, friction)


def solver_of(engine):
    return game_solver(tower_of("abc"), PhysicsSettings(engine=engine))


@pytest.fixture(params=SIMULATORS)
def solver(request):
    return solver_of(request.param)


@pytest.fixture
def world_of(solver):
    with ExitStack() as worlds:
        kind = world_class(solver.engine)
        yield lambda *bodies, table=None: worlds.enter_context(
            closing(kind(bodies, FRICTION, solver, table))
        )


def steps(solver, seconds):
    return round(seconds * solver.rate_hz)


@pytest.mark.parametrize("damping_ms", [8, 100])
def test_a_new_world_does_not_throw_blocks_that_are_closing(damping_ms):
    """A damper only takes energy away, so no block can end up faster than the one that hit."""
    solver = solver_for_game(
        tower_of("abc"), BlockSettings(damping_ms=damping_ms), PhysicsSettings()
    )
    speed, sunk = 30 * MM, 0.001 * MM
    layers = [[(0, y) for y in (-2.55, 0, 2.55)], [(x, 0) for x in (-2.55, 0, 2.55)]]
    bodies = [
        block(x, y, (1.5 - sunk) * (layer + 0.5), turn=CROSSWISE if layer % 2 else UPRIGHT)
        for layer in range(5)
        for x, y in layers[layer % 2]
    ]
    bodies[6] = bodies[6]._replace(velocity=(0, 0, -speed))
    with closing(bullet.BulletWorld(bodies, FRICTION, solver)) as world:
        world.run(1)
        assert max(hypot(*world.velocity(body)[0]) for body in range(15)) < speed


def test_a_block_falls_freely_and_a_fixed_one_stays(world_of, solver):
    world = world_of(block(z=30, velocity=(10, 0, 0)), block(y=9, z=30, mass=0))
    world.run(steps(solver, 0.1))
    x, _, z = world.pose(0)[0]
    assert (x, 30 - z) == pytest.approx((1, GRAVITY * 0.1**2 / 2), rel=0.01)
    assert world.velocity(0)[0] == pytest.approx((10, 0, -GRAVITY * 0.1), rel=1e-4)
    assert world.pose(1) == (pytest.approx((0, 9, 30)), pytest.approx(UPRIGHT))
    world.halt(0)
    assert world.velocity(0) == (STILL, STILL)


@pytest.mark.parametrize("earlier_steps", [0, 1])
def test_a_push_lasts_one_step(world_of, solver, earlier_steps):
    world = world_of(block(z=30, mass=2))
    world.set_gravity(STILL)
    world.run(earlier_steps)
    world.push(0, (0, 500, 0), (3, 0, 30))
    world.run(5)
    velocity, spin = world.velocity(0)
    assert velocity == pytest.approx((0, 500 / 2 * solver.dt, 0), abs=1e-4)
    assert spin == pytest.approx((0, 0, 3 * 500 / (2 * INERTIA_Z) * solver.dt), abs=1e-5)


@pytest.mark.parametrize("earlier_steps", [0, 1])
def test_a_drive_lasts_one_step_and_meets_the_mass_and_inertia_given(
    world_of, solver, earlier_steps
):
    world, force, torque = world_of(tip(30)), np.array([100, -200, 300]), np.array([30, 20, -10])
    world.set_gravity(STILL)
    world.run(earlier_steps)
    world.drive(0, tuple(force), tuple(torque), world.velocity(0))
    world.run(5)
    velocity, spin = world.velocity(0)
    assert velocity == pytest.approx(force / 0.4 * solver.dt, rel=1e-4)
    assert spin == pytest.approx(torque / 0.15 * solver.dt, rel=1e-4)


@pytest.mark.parametrize(("share", "held"), [(1.1, True), (0.9, False)])
def test_a_pinch_holds_a_block_only_if_its_friction_can_bear_the_weight(
    world_of, solver, share, held
):
    press = share * GRAVITY / (2 * 0.8)
    reach = HALF[1] + 0.2 - press / (4 * solver.contact_stiffness)
    flat = tip(0)._replace(half_size=(0.8, 0.2, 0.6))  # so that it does not roll
    tips = [flat._replace(centre=(0, side * reach, 30)) for side in (-1, 1)]
    world, speeds = world_of(*tips, block(z=30)), []
    for _ in range(2):
        for _ in range(steps(solver, 0.03)):
            for body, side in enumerate((1, -1)):
                velocity, spin = motion = world.velocity(body)
                lift = (0.4 + min(share, 1) / 2) * GRAVITY - 100 * velocity[2]
                world.drive(body, (0, side * press, lift), tuple(-30 * np.array(spin)), motion)
            world.run(1)
        speeds.append(world.velocity(0)[0][2] - world.velocity(2)[0][2])
    slipping = 0 if held else (1 - share) * GRAVITY
    assert (speeds[1] - speeds[0]) / 0.03 == pytest.approx(slipping, abs=0.01 * GRAVITY)


@pytest.mark.parametrize("mass_below", [0, 1])
def test_a_crossed_block_sinks_by_its_weight_over_four_springs(world_of, solver, mass_below):
    """As the change from one load to another, since PyBullet's springs start 0.1 µm deep."""
    world, depths = world_of(block(z=2.25, turn=CROSSWISE), block(mass=mass_below)), []
    for weights in (1, 11):
        world.set_gravity((0, 0, -weights * GRAVITY))
        world.run(steps(solver, 0.2))
        contacts = world.contacts(0)
        assert [(c.other, round(c.upward, 3)) for c in contacts] == [(1, 1)] * 4
        assert sum(c.force for c in contacts) == pytest.approx(weights * GRAVITY, rel=0.01)
        depths.append(np.mean([c.depth for c in contacts]))
    sunk = 10 * GRAVITY / (4 * solver.contact_stiffness)
    assert depths[1] - depths[0] == pytest.approx(sunk, rel=0.05)


def test_each_contact_names_what_presses_and_from_which_side(world_of, solver):
    world = world_of(block(), block(z=2.25, turn=CROSSWISE))
    world.run(steps(solver, 0.2))
    for other, weights in ((TABLE, 2), (1, -1)):
        lift = sum(c.force * c.upward for c in world.contacts(0) if c.other == other)
        assert lift == pytest.approx(weights * GRAVITY, rel=0.01)


@pytest.mark.parametrize("above", [1, 6])
def test_a_new_world_bears_the_load_that_the_last_one_did(world_of, solver, above):
    """At once on a lone block between fixed ones, as shortcuts read it, and a step later too."""
    column = [
        block(z=40 + 1.5 * layer, mass=min(layer, 1), turn=CROSSWISE if layer % 2 else UPRIGHT)
        for layer in range(2 + above)
    ]
    first = world_of(*column)
    first.run(steps(solver, 0.5))
    lone = world_of(*(Body(float(n == 1), *first.pose(n), HALF) for n in range(3)))
    whole = world_of(*(Body(min(n, 1), *first.pose(n), HALF) for n in range(len(column))))
    whole.run(1)
    for world in (lone, whole):
        load = sum(c.force for c in world.contacts(1) if c.upward < -0.5)
        assert load == pytest.approx(above * GRAVITY, rel=0.05)


def heading(degrees):
    return np.array([cos(radians(degrees)), sin(radians(degrees)), 0])


@pytest.mark.parametrize("turn", [UPRIGHT, CROSSWISE])
@pytest.mark.parametrize("degrees", [0, 30, 90])
def test_friction_opposes_a_slide_in_any_direction(world_of, solver, degrees, turn):
    world = world_of(block(turn=turn, velocity=tuple(30 * heading(degrees))))
    world.run(steps(solver, 0.2))
    x, y, _ = world.pose(0)[0]
    assert hypot(x, y) == pytest.approx(30**2 / (2 * FRICTION * GRAVITY), rel=0.03)
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(degrees, abs=2)


def test_friction_at_its_corners_stops_a_spinning_block(world_of, solver):
    world = world_of(block()._replace(spin=(0, 0, 20)))
    world.run(steps(solver, 0.2))
    torque = FRICTION * GRAVITY * hypot(*HALF[:2])
    assert yaw(world.pose(0)[1]) == pytest.approx(INERTIA_Z * 20**2 / (2 * torque), rel=0.03)


@pytest.mark.parametrize("degrees", [0, 45, 90])
def test_a_block_holds_on_a_slope_up_to_its_friction_angle(world_of, solver, degrees):
    world, speeds = world_of(block()), []
    for share in (0, 0.9, 0.98, 1.05):
        world.set_gravity(tuple(GRAVITY * (share * FRICTION * heading(degrees) - (0, 0, 1))))
        world.run(steps(solver, 0.2))
        speeds.append(hypot(*world.velocity(0)[0]))
    assert max(speeds[:-1]) < 0.05 * MM
    assert speeds[-1] == pytest.approx(0.05 * FRICTION * GRAVITY * 0.2, rel=0.05)


def test_a_block_that_rides_on_another_has_its_full_friction_once_it_slips(world_of, solver):
    """Both move from the start, so the slip is not marked by either's setting off."""
    speed = (0, 5, 0)
    carrier = Body(1e3, (0, 0, 0.75), UPRIGHT, (9, 9, 0.75), speed, friction=FRICTION)
    world = world_of(block(z=2.25, velocity=speed), carrier, table=0.001)
    world.run(steps(solver, 0.05))
    before = world.velocity(0)[0][1]
    for _ in range(steps(solver, 0.1)):
        world.push(1, (0, 1e3 * GRAVITY / 2, 0), world.pose(1)[0])
        world.run(1)
    assert world.velocity(0)[0][1] - before == pytest.approx(FRICTION * GRAVITY * 0.1, rel=0.03)


@pytest.mark.parametrize("engine", SIMULATORS)
def test_the_softest_springs_bear_a_towers_weight(engine):
    blocks = BlockSettings(give_um=10, damping_ms=1)
    solver = solver_for_game(tower_of("abc"), blocks, PhysicsSettings(engine=engine))
    bodies = block(z=2.25, turn=CROSSWISE), block(mass=0)
    with closing(world_class(engine)(bodies, FRICTION, solver)) as world:
        for weights in range(1, 46):
            world.set_gravity((0, 0, -weights * GRAVITY))
            world.run(steps(solver, 0.005))
        world.run(steps(solver, 0.1))
        assert (2.25 - world.pose(0)[0][2]) / MM == pytest.approx(45 * 0.01 / 4, rel=0.05)


def test_the_foot_of_a_tall_tower_sinks_by_its_load(solver):
    """Slowly, by less in a substep than single precision can add to a position there."""
    bodies = block(z=2.25, turn=CROSSWISE), block(mass=0), block(z=45), block(z=43.5, mass=0)
    kind, depths = world_class(solver.engine), []
    with closing(kind(bodies, FRICTION, solver.without_sway())) as world:
        for weights in (1, 6):
            world.set_gravity((0, 0, -weights * GRAVITY))
            world.run(steps(solver, 1))
            depths.append(np.mean([c.depth for c in world.contacts(0)]))
    sunk = 5 * GRAVITY / (4 * solver.contact_stiffness)
    assert depths[1] - depths[0] == pytest.approx(sunk, rel=0.05)


@pytest.mark.parametrize("friction", [0.1, 0.8])
def test_a_body_with_its_own_friction_has_that_on_a_block(world_of, solver, friction):
    speed = sqrt(2 * friction * GRAVITY * 2)  # to stop in 2 cm
    world = world_of(tip(1.9, friction=friction, velocity=(speed, 0, 0)), block(mass=0), table=0.5)
    world.run(steps(solver, 0.3))
    assert world.pose(0)[0][0] == pytest.approx(2, rel=0.03)


@pytest.mark.parametrize("table", [0.1, 0.6])
def test_the_tables_friction_is_not_that_between_blocks(world_of, solver, table):
    sliding = [block(velocity=(30, 0, 0)), block(y=9, z=2.25, velocity=(30, 0, 0))]
    world = world_of(*sliding, block(y=9, mass=0), table=table)
    world.run(steps(solver, 0.4))
    distances = [30**2 / (2 * friction * GRAVITY) for friction in (table, FRICTION)]
    assert [world.pose(body)[0][0] for body in (0, 1)] == pytest.approx(distances, rel=0.03)


def test_a_world_repeats_exactly_whatever_another_does(world_of, solver):
    bodies = block(), block(x=3.9, z=2.25, turn=CROSSWISE)
    alone, first, second = (world_of(*bodies) for _ in range(3))
    alone.run(steps(solver, 0.3))
    second.set_gravity((100, 0, -GRAVITY))
    for _ in range(steps(solver, 0.3)):
        first.run(1)
        second.run(1)
    assert alone.pose(1)[0][2] < 2  # it has tipped off, which magnifies any difference
    assert first.pose(1) == alone.pose(1) != second.pose(1)


def drop_past_an_edge_mm(solver):
    """How far the end of a bridging block has dropped, once it is 0.4 mm clear of its support."""
    overlap, speed = 0.3 * MM, 5 * MM
    supports = [block(x, mass=0, turn=CROSSWISE) for x in (-5 + overlap, 3)]
    with closing(world_class(solver.engine)([block(z=2.25), *supports], FRICTION, solver)) as world:
        for _ in range(steps(solver, 1)):
            centre, turn = world.pose(0)
            if centre[0] > overlap + 0.4 * MM or centre[2] < 2:
                return (2.25 - centre[2] - 2 * turn[1] * HALF[0]) / MM
            lag = speed - world.velocity(0)[0][0]
            world.push(0, (FRICTION * GRAVITY + 300 * lag, 0, 0), centre)
            world.run(1)
    raise AssertionError("the block did not slide")


def test_a_block_is_not_held_across_the_air(solver):
    assert drop_past_an_edge_mm(solver) > 0.5


def test_it_would_be_held_if_pybullet_kept_its_contacts_as_long_as_it_likes(monkeypatch):
    monkeypatch.setattr(bullet, "_SHORT_MEMORY", bullet._LONG_MEMORY)
    assert drop_past_an_edge_mm(solver_of("pybullet")) < 0.01
