from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stacko.errors import InputError
from stacko.inputs.game_lengths import read_lengths


@pytest.fixture(autouse=True)
def in_its_own_folder(folder):
    pass


def lengths_in(text):
    Path("real.csv").write_text(text, encoding="utf-8")
    return read_lengths("real.csv", "blocks_moved")


@pytest.mark.parametrize(
    "text",
    [
        "Blocks moved\n1.2E+01\n\n7.0\n# 30\n",
        "Our games\n\ndate;Blocks Moved (count);winner\n1.2.;12;Max\n;;\n2.2.;7,0;\n",
        '| game | blocks_moved |\n|---|---|\n| #1 | 12 blocks |\n| #2 | "7" |\n',
        "game\tblocks_moved\n1\t12\ngame\tblocks_moved\n2\t7\nplayed at the kitchen table\n",
        "game,blocks_moved,note\n1,12,average\n# 2,30\n3,7,total chaos\nPlayed on 6 Dec 2026\n",
        "game,blocks_moved\n#1,12\n#2 rematch,7\n",
        "blocks_moved,note\n12,#1 game of the night\n7,\n",
        "day,blocks_moved\n6 Dec,12\n,7\n",
    ],
)
def test_lengths_are_read_as_people_type_them(text):
    assert lengths_in(text) == [12, 7]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("12\n7\n", "no column is headed blocks_moved"),
        ("blocks_moved\n", "no games"),
        ("blocks_moved\n12\n-7\n", "line 3: '-7' is not a whole number"),
        ("blocks_moved\n12.5\n", "line 2: '12.5'"),
        ("blocks_moved\n12,7\n", "line 2 has more cells"),
        ("game,blocks_moved\n1,12\n2,\n", "line 3: there is no length"),
        ("game,blocks_moved\n1,12\nTotal,12\n", "line 3 says 'Total'"),
        ("who,blocks_moved\nAda,12\nTotal blocks:,12\n", "line 3 says 'Total blocks:'"),
        ("blocks_moved,note\n12,\n12,Average length\n", "line 3 says 'Average length'"),
        ("game,blocks_moved\n1,12\n2,7\nMax,12\n", "line 4 is not numbered"),
        ("game,blocks_moved\n1,12\n2,7\n,19\n", "line 4 is not numbered"),
        ("game,blocks_moved\nGame 1,12\nGame 2: 7\n", "line 3: there is no length"),
        ("game,blocks_moved\n1,12\n#2,7\n", "the # in line 3 may number a game"),
        ("game,blocks_moved\nMon,12\n#2 was spoiled,7\n", "the # in line 3"),
        ("who,game,blocks_moved\nAda,1,12\nAda,Total,12\n", "line 3 says 'Total'"),
        ('blocks_moved,note\n12,"close\n7,\n', "line 2 opens a quote"),
        ("blocks_moved,Blocks moved\n1,2\n", "two columns"),
    ],
)
def test_a_length_that_is_in_doubt_is_refused_by_its_line(text, words):
    with pytest.raises(InputError, match=words):
        lengths_in(text)


@given(
    st.lists(st.integers(0, 999), min_size=1), st.sampled_from(",;\t"), st.text("ab #'", max_size=9)
)
def test_every_game_is_read_whatever_its_note(lengths, mark, note):
    rows = [("blocks_moved", "note"), *((length, note) for length in lengths)]
    assert lengths_in("\n".join(mark.join(map(str, row)) for row in rows)) == lengths
