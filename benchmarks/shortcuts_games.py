"""Do games end the same way with and without shortcuts?"""

from paired_games import compare
from study import arguments

if __name__ == "__main__":
    compare({"shortcuts": False}, arguments(__doc__, games=100, slow=100))
