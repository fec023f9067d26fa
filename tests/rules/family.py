"""House rules for the tests, as a user would write them."""

from stacko.rules import HouseRules, NextTurn

print("family is imported")


class NoBlue(HouseRules):
    """Blue blocks stay where they are."""

    def fits(self, state, block):
        return block.colour != "blue" and super().fits(state, block)


class ThreeDown(HouseRules):
    def in_reach(self, state, position):
        return position.layer <= state.tower.height - 3


class FromTheRight(HouseRules):
    def may_place(self, state, slot):
        return slot == state.tower.free_slots[-1]


class FoursOweThree(HouseRules):
    def next_turn(self, state):
        turn = super().next_turn(state)
        return turn._replace(pulls=3) if state.last_block.face == "4" else turn


class Strict(NoBlue, ThreeDown, FromTheRight, FoursOweThree):
    pass


class Loose(HouseRules):
    def in_reach(self, state, position):
        return True

    def may_place(self, state, slot):
        return True

    def next_turn(self, state):
        again = NextTurn(state.to_move, state.direction)
        return again if state.last_block.face == "1" else super().next_turn(state)


class Raises(HouseRules):
    def fits(self, state, block):
        if state.tower.height > 16:
            raise ValueError("too tall")
        return super().fits(state, block)
