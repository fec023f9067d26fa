import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stacko.errors import InputError
from stacko.game import load_scenario

SAMPLE = Path(__file__).parents[1] / "samples/measured-blocks.csv"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("measured") / "set.csv"

    def read(text, encoding="utf-8"):
        path.write_text(text, encoding=encoding)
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
        "id\theight_mm\n1\t 14.8\n2\t1.51E+01",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_ways_of_typing_the_same_heights(read, text, encoding):
    assert read(text, encoding).columns == {"height_mm": (14.8, 15.1)}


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
        ("height_mm\n14.8\n15 cm", "row 3, column height_mm: '15 cm' is not a number in mm"),
        ("height_mm\n14.8\n18.4\n14.9", "row 3, column height_mm: 18.4 is too far"),
        ("height_mm\n13\n15\n17", "column height_mm: .* too unlike"),
        ("mass_g\n0.019\n0.02", "row 2, column mass_g: .* another unit"),
        ("mass_g\n19\n191\n20", "row 3, column mass_g: 191 is too far"),
        ("mass_g\n0.68\n0.7", "column mass_g, every row: .* another unit"),
        ("mass_g,height_cm\n19,1.5", "row 1, column 'height_cm': give these in mm"),
        ("mass_g,Height\n19,15", "row 1, column 'Height': .* name the column height_mm"),
        ("mass_g,hieght_mm\n19,15", "did you mean height_mm"),
        ("height_mm,Height (mm)\n15,15", "two columns of height_mm"),
        ("height_mm,mass_g\n14,8,19,2", "row 2 has more cells"),
        ("id,height_mm\n1,14.8\nMean,14.8", "row 3 says 'Mean'"),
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
