import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stacko.errors import InputError
from stacko.game import load_scenario
from stacko.rules import Position, parse_tower
from stacko.stability.arrangement import Arrangement, with_real_blocks

SAMPLE = Path(__file__).parents[1] / "samples/measured-blocks.csv"
FILES = Path(__file__).with_name("measured")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("measured") / "set.csv"

    def read(text):
        path.write_text(text, encoding="utf-8")
        return load_scenario("classic", {"blocks.measured": path}).blocks.measured

    return read


def test_the_sample_is_read_whole(read):
    measured, rows = read(SAMPLE.read_text()), list(csv.DictReader(SAMPLE.read_text().splitlines()))
    for name in ("length_mm", "width_mm", "height_mm", "mass_g"):
        assert measured.columns[name] == tuple(float(row[name]) for row in rows)
    assert measured.position == tuple(row["position"] for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        "height_mm\n14.8\n15.1",
        "height_mm\n14,8\n15,1",
        'height_mm\n"14,8"\n"15,1"',
        "id;Height (mm)\n1;14,8\n2;15,1\n;\n",
        'id,height_mm\n#1,"14,8"\n# measured twice\n#2,15.1 mm',
        "My set, by height\n\n,id,HEIGHT MM,note\n,1,14.8\n,2,15.1,chipped",
        "sep=;\nheight_mm;height_in\n14.8;0.58\nheight_mm;height_in\n15.1;0.59",
        "id,height_mm\n,(mm)\n1,14.8\n2,15.1",
        "```csv\nheight_mm\n\uff11\uff14.8\n15.1\n```",
        "Height (cm)\n1.48\n1.51",
        "HeightMM,,\n14.8,,\n15.1,,",
        "Block heights in mm\nH [mm]\n14.8\n15.1",
        "Nr,Height\n1,14.8mm\n2,1.51 cm",
        "Nr,Height\nUnit,\u00b5m\n1,14800\n2,15100",
        "Height at the centre / m,Height SD (mm)\n0.0148,0.1\n0.0151,0.2",
        "height_mm,Depth note (mm),density\n14.8,25.1,0.61\n15.1,25.3,0.66",
        "id,height_mm\n1,14.8\n%2,14.1\n3,15.1",
        "id,height_mm\n1,14.8\n#2,14.1\n3,15.1\nMean (n=2),14.95\nStd dev,0.2\nTaken on 3 May",
        "colour,height_mm\nred,14.8\nblue,15.1\nMin,14.8\nMax,15.1",
        "id,height_mm,notes\n1,14.8,average\n2,15.1,Max",
        "height_mm,notes\n14.8,Max\n15.1,above average",
        "name,height_mm\nMax,14.8\nMax,15.1",
        'id,height_mm,notes\n1,14.8,"chipped,\nand 2 mm short"\n2,15.1,"big" one',
        "| id | height_mm |\n|---|---|\n| 1 | 14.8 |\n| 2 | 15.1 |",
        "id\theight_mm\n1\t 14.8\n2\t1.51E+01",
    ],
)
def test_ways_of_typing_the_same_heights(read, text):
    assert read(text).columns == {"height_mm": (14.8, 15.1)}


REFUSED = {"decimal-comma.csv": "row 2: '14,60'", "unclosed-quote.csv": "row 8 opens a quote"}


@pytest.mark.parametrize("path", sorted(FILES.glob("*.csv")), ids=lambda path: path.stem)
def test_the_same_six_blocks_as_people_keep_them(read, path):
    if path.name in REFUSED:
        with pytest.raises(InputError, match=REFUSED[path.name]):
            read(path.read_text())
    else:
        assert read(path.read_text()).columns == {
            "height_mm": (14.6, 14.9, 15.2, 14.8, 15.1, 14.7),
            "mass_g": pytest.approx((11.2, 12.4, 11.8, 12.1, 11.5, 12.7), abs=0.001),
        }


@pytest.mark.parametrize(
    "command",
    [
        ("play", "ideal", "--seed", 1, "--json"),
        ("stability", Path(__file__).parents[1] / "rules/towers/clean.txt", "--json"),
        (
            "run",
            "ideal",
            "--sweep",
            "players=2,3",
            "--games",
            1,
            "--workers",
            1,
            "--out",
            "a.sqlite",
        ),
    ],
    ids=lambda command: command[0],
)
def test_a_command_says_once_what_it_read(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    text = (FILES / "thickness.csv").read_text() + "Mean,14.88,11.95\n"
    Path("set.csv").write_text(text)
    ran = cli(*command, "--set", "blocks.measured=set.csv")
    said = (
        "set.csv: read 6 blocks, with height_mm from 'Thickness (mm)', mass_g from 'Mass (g)'. "
        "Left out: column 'No.', row 8 (a summary)."
    )
    assert ran.code == 0 and ran.err.count(said) == 1 and "read 6" not in ran.out


def test_a_dozen_blocks_give_the_mean_and_spread_of_a_whole_tower(tmp_path):
    heights = [14.5, 14.9] * 6  # their mean is 14.7, and each is 0.2 from it
    rows = [f"{height},{'3b' * (n == 0)}" for n, height in enumerate(heights)]
    (path := tmp_path / "dozen.csv").write_text("\n".join(["height_mm,position", *rows]))
    blocks = load_scenario("classic", {"blocks.measured": path}).blocks
    square = Arrangement.nominal(parse_tower("R1 R2 R3\n" * 100), blocks)
    tower = with_real_blocks(square, np.random.default_rng(1))
    got = tower.sizes_mm[:, 2]
    assert got[tower.positions.index(Position(3, 1))] == 14.5
    assert sorted(got[np.isin(got, heights)]) == sorted(heights)
    # Three standard errors of 300 draws.
    assert (got.mean(), got.std()) == (
        pytest.approx(14.7, abs=0.035),
        pytest.approx(0.2, abs=0.025),
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row is a header"),
        ("75,25,15\n75,25,15", "no row is a header"),
        ("height_mm\n", "no blocks under the header"),
        ("id,height_mm\n1,14.8\n2,", "row 3, column height_mm: .* missing"),
        ("id,height_mm\n1,14.8\n\n2", "row 4, column height_mm: .* missing"),
        ("height_mm\n14.8\n\n15\n", "row 3, column height_mm: .* missing"),
        ("height_mm\n14.8\nn/a", "row 3, column height_mm: 'n/a' is not a number"),
        ("height_mm\nnan", "row 2, column height_mm"),
        ("height_mm\n1e999", "row 2, column height_mm"),
        ("height_mm\n-14.8", "row 2, column height_mm: -14.8 is not from 5 to 50 mm"),
        ("height_mm\n1.48\n1.51", "row 2, column height_mm: .* another unit"),
        ("height_mm\n14.8\n15 g", "row 3, column height_mm: '15 g' is not a number in mm"),
        ("height_mm\n14.8\n18.4\n14.9", "row 3, column height_mm: 18.4 is too far"),
        ("height_mm\n13\n15\n17", "column height_mm: .* too unlike"),
        ("mass_g\n0.019\n0.02", "row 2, column mass_g: .* another unit"),
        ("mass_g\n19\n191\n20", "row 3, column mass_g: 191 is too far"),
        ("mass_g\n0.68\n0.7", "column mass_g, every row: .* another unit"),
        ("mass_g,Height (g)\n19,15", "row 1, column .*: height_mm cannot be in that unit"),
        ("mass_g,Height (hands)\n19,15", "row 1, column .*: it has no unit"),
        ("height_mm\ncm\n1.5", "row 2, column 'height_mm': 'cm' is not the unit in the heading"),
        ("mass_g,Depth (mm)\n19.5,15", r"column 'Depth \(mm\)': it is not clear"),
        ("mass_g;H\u00f6he\n19,5;14,8", "column 'H\u00f6he': it is not clear"),
        ("mass_g,,id\n19.5,14.8,1", "column 2, with no heading: it is not clear"),
        ("Height 1 (mm),Height 2 (mm)\n15,15", "two columns of height_mm"),
        ("Height (mm),Thickness (mm)\n15,25", "two columns of height_mm"),
        ("height_mm,mass_g,notes\n14.9,12.4,\n14,6,11.2", "row 3: '14,6' could be one number"),
        ("id,height_mm\n1,14.8\n2,15\nMittel,14.9", "row 4 has no number"),
        ("id,height_mm\n1,14.8\n2,15\n,14.9", "row 4 has no number"),
        ("id,height_mm\nBlock 1,14.8\nBlock 2,", "row 3, column height_mm: .* missing"),
        ("height_mm,notes\n14.8,\n15,\n14.9,average", "row 4 says 'average'"),
        ("height_mm,notes\n14.8,\n15,\n15,max", "row 4 says 'max'"),
        ("finish,height_mm\naverage,14.8\ngood,15", "row 2 says 'average'"),
        ("height_mm\n14.8\n15.1\n14.9\n14.933", "row 5 is the mean"),
        ("id,height_mm\n#1,14.8\n#2,15\n3,14.9", "row 2: '#1' could number a block"),
        ("height_mm,id\n14.8,1\n#REF!,2", "row 3, column height_mm: '#REF!' is not a number"),
        ('height_mm,notes\n14.8,"rough\n15,\n14.9,end"\n15,', "row 2 opens a quote"),
        ("1,14.9\nid,height_mm\n2,14.8", "row 1 looks like a block"),
        pytest.param("height_mm\n" + "15\n" * 329_000, "limit of 10,000 blocks", id="long"),
        pytest.param("height_mm\n15" + ";1" * 490_000, "row 2 .* 200 columns", id="wide"),
        ("mass_g,Height\n19,15", "row 1, column 'Height': .* name the column height_mm"),
        ("mass_g,hieght_mm\n19,15", "did you mean height_mm"),
        ("height_mm,Height (mm)\n15,15", "two columns of height_mm"),
        ("height_mm,mass_g\n14,8,19,2", "row 2 has more cells"),
        ("height_mm,position\n15,3d", "row 2, column position: '3d' is not a layer and a slot"),
        ("height_mm,position\n15,3b\n15,3 B", "row 3, column position: row 2 has 3b already"),
    ],
)
def test_what_cannot_be_right_is_refused_with_its_place(read, text, message):
    with pytest.raises(InputError, match=f"set.csv.*{message}"):
        read(text)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(1450, 1550), st.integers(1500, 2500)), min_size=1, max_size=9),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ",")]),
    st.permutations(range(3)),
)
def test_any_set_is_read_back_as_it_was_written(read, hundredths, marks, order):
    delimiter, point = marks
    rows = [["height_mm", "mass_g", "note"]]
    rows += [[*(f"{n // 100}{point}{n % 100:02}" for n in pair), "ok"] for pair in hundredths]
    measured = read("\n".join(delimiter.join(row[at] for at in order) for row in rows))
    assert list(zip(measured.height_mm, measured.mass_g, strict=True)) == [
        (height / 100, mass / 100) for height, mass in hundredths
    ]


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*',;\t\n\n"#-.e0 ', "height_mm", "mass", "position", "15", "1a"])))
def test_any_text_is_read_or_refused(read, pieces):
    try:
        measured = read("height_mm" + "".join(pieces))
    except InputError as error:
        assert "set.csv" in str(error)
    else:
        assert all(5 <= height <= 50 for height in measured.height_mm)
