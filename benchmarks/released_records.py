"""Do records that an earlier release wrote still come out with the same moves and winner?"""

from pathlib import Path

from study import options_parser

import stacko


def main() -> None:
    parser = options_parser(__doc__)
    parser.add_argument("folder", type=Path, help="of records, from stacko play --record")
    same = exact = 0
    paths = sorted(parser.parse_args().folder.glob("*.json"))
    for record in map(stacko.load_record, paths):
        with stacko.Game(record.scenario, record.seed) as game:
            for step in record.steps():
                if not game.over and step[0] in game.observation(step[0].caller).legal_moves:
                    game.step(*step)
        again = game.record()
        same += (again.moves, again.winner) == (record.moves, record.winner)
        exact += again.pose_hash == record.pose_hash
    print(f"Of {len(paths)}: {same} have the same moves and winner, {exact} the same final poses")


if __name__ == "__main__":
    main()
