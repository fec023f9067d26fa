"""Do games at `standard` fidelity end as they do at `reference`?"""

from paired_games import compare
from study import arguments

if __name__ == "__main__":
    compare({"fidelity": "reference"}, arguments(__doc__, games=160, slow=60))
