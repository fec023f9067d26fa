from stacko.rules import State, Tower, parse_tower
from stacko.rules.blocks import BOXED_SET

TOWER = parse_tower("R1 G2 B3\nY4 RS G1\nB2 GR YD\nR3 W Y1\nG4 B1 RD")


def test_a_state_prints_as_a_few_lines():
    assert repr(State.start(TOWER, 3).apply("pull 3c").apply("place a")) == (
        "<State: seat 2 of 3 to pull, owing 2, clockwise, last block YD\n"
        "  may pull: 1c 2b 2c 4a\n"
        "  top first: YD - - / R1 G2 B3 / Y4 RS G1 / B2 GR - / R3 W Y1 / G4 B1 RD>"
    )
    full = Tower(tuple(zip(BOXED_SET[::3], BOXED_SET[1::3], BOXED_SET[2::3], strict=True)))
    assert len(str(State.start(full, 4)).splitlines()) == 4
