class Bending:
    def __init__(self, stack):
        pass

    def bear(self, hold, s):
        pass

    def sway(self):
        return 0.0
