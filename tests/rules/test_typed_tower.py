from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from stacko.errors import InputError
from stacko.game import load_scenario
from stacko.rules import Tower, parse_tower, read_tower
from stacko.rules.blocks import BOXED_SET, parse_block
from stacko.views import palette

CLEAN = "-  G2 -\nR1 BS Y3\nB4 -  W\nG1 YR RD"
CSV = ",G2,\nR1,BS,Y3\nB4,,W\nG1,YR,RD\n"
TYPED = {
    "lower case": CLEAN.lower(),
    "comments": "# mine\n" + CLEAN.replace("\n", "  # a layer, R1\n\n"),
    "dashes": CLEAN.replace("-", "\u2013"),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "indented with tabs": "\t" + CLEAN.replace("\n", "\n\t"),
    "a title": "Friday's tower - after tea\n" + CLEAN,
    "a title of three words": "Our big tower\n" + CLEAN,
    "an empty top layer": "- - -\n" + CLEAN,
    "commas": CSV,
    "commas and spaces": CSV.replace(",", " , "),
    "semicolons": "sep=;\n" + CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "quoted": '"","G2",""\n"R1","BS","Y3"\n"B4","","W"\n"G1","YR","RD"',
    "a spreadsheet's title and header": "My tower,,\n,,\na,b,c\n" + CSV + ",,\n",
    "empty columns on the right": CSV.replace("\n", ",,\n"),
    "an empty column on the left": "".join(f",{row}\n" for row in CSV.split()),
    "an empty column, in tabs": "".join(f",{row}\n" for row in CSV.split()).replace(",", "\t"),
    "aligned with tabs": "\n".join("\t\t".join(row.split()) for row in CLEAN.splitlines()),
    "layer numbers": "layer,a,b,c\n" + "".join(f"{4 - n},{r}\n" for n, r in enumerate(CSV.split())),
    "a separator to end each line": CLEAN.replace("\n", ";\n"),
    "named layers, in commas": "".join(f"Layer {4 - n}: {r}\n" for n, r in enumerate(CSV.split())),
    "a column of names": "".join(f"Layer {4 - n}:,{r}\n" for n, r in enumerate(CSV.split())),
    "numbers, in tabs": "".join(f"{4 - n},{r}\n" for n, r in enumerate(CSV.split())).replace(
        ",", "\t"
    ),
    "a short rule": "|a|b|c|\n|-|:-:|-|\n" + "".join(f"|{r}|\n" for r in CSV.split()),
    "numbered headings": "Slot 1,Slot 2,Slot 3\n" + CSV,
    "headings in German": "links,Mitte,rechts\n" + CSV,
    "a date above": "Date:,1 May,\n" + CSV,
    "a team's colour": "The blue team's tower\n" + CLEAN,
    "a layer put out of use": "# R1 G2 B3\n#mine\n####\n" + CLEAN,
}
TOWERS = Path(__file__).with_name("towers")


def test_a_long_text_with_no_layer_is_not_read_to_its_end():
    with pytest.raises(InputError, match="line 1001: there is no layer yet"):
        parse_tower("words\n" * 100_000)


@pytest.mark.parametrize("text", TYPED.values(), ids=TYPED)
def test_a_tower_reads_the_same_however_it_is_typed(text):
    assert str(parse_tower(text)) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_tower_reads_the_same_however_it_is_saved(tmp_path, encoding, newline):
    path = tmp_path / "tower.txt"
    path.write_bytes(("Caf\u00e9\n" + TYPED["dashes"]).replace("\n", newline).encode(encoding))
    assert str(read_tower(path)) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("R1 G2 B9\nR1 G2 B3", "line 1: 'B9' is not a block"),
        ("R1 my tower\nR1 G2 B3", "line 1: 'my' is not a block"),
        ("R5 G5 B5\nR1 G2 B3", "line 1: 'R5' is not a block"),
        (",R9,\nR1,G2,B3", "line 1: 'R9' is not a block"),
        ("R1G2B3\nR1 G2 B3", "line 1: a layer has three cells"),
        ("R1 G2\nR1 G2 B3", "line 1: a layer has three cells"),
        ("R1 G2 B3 Y4\nR1 G2 B3", "line 1: a layer has three cells"),
        ("R1 G2 B3\n\nthe end", "line 3: a layer has three cells"),
        ("R1,G2,B3\n,,\nR1,G2,B3", "line 2: .*blank line or an empty layer"),
        ("1,R1,G2,B3\n2,R1,G2,B3", "line 1: this is layer 2"),
        (",G2,,\n,R1,,", "line 1: .*slots are unclear"),
        ("c,b,a\nR1,G2,B3", "line 1: the columns must be in the order a, b, c"),
        ("R1,G2,#REF!\nR1,G2,B3", "line 1: '#REF!' is not a block"),
        ("R1,G2,B3\n#N/A,#N/A,#N/A\nR1,G2,B3", "line 2: '#N/A' is not a block"),
        ("#N/A,#N/A,#N/A\nR1,G2,B3", "line 1: .*could be a layer"),
        ("#2 - G2 -\nR1 G2 B3", "line 1: .*a layer or a comment"),
        (",Joker,\nR1,G2,B3", "line 1: .*could be a layer"),
        ("2,,Joker,\n1,R1,G2,B3", "line 1: .*could be a layer"),
        ("rot 1,blau 2,gelb 4\nR1,G2,B3", "line 1: .*could be a layer"),
        ("only a green 2 on top\nR1 G2 B3", "line 1: .*could be a layer"),
        ("Layer 1: R1 G2 B3\nLayer 2: R1 G2 B3", "line 1: this is layer 2"),
        ("R1 x B3", "line 1: a game needs each block's label"),
        ("# nothing\n- - -", "no blocks"),
        ("R1 G2 B3\n" * 101, "line 101: .*limit of 100 layers"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_tower(text)


@pytest.mark.parametrize(
    "name",
    [
        "clean.txt",
        "code-fence.txt",
        "decimal-layer-numbers.csv",
        "layers-named.txt",
        "markdown-table.txt",
    ],
)
def test_ordinary_forms_are_read(name):
    assert str(read_tower(TOWERS / name)) == CLEAN


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("note-after-top-layer.txt", 1),
        ("note-before-top-layer.txt", 1),
        ("spreadsheet-error.csv", 2),
        ("top-layer-in-words.csv", 1),
    ],
)
def test_a_layer_that_cannot_be_read_is_refused_and_not_dropped(name, line):
    with pytest.raises(InputError, match=f"{name}: line {line}: "):
        read_tower(TOWERS / name)


NOTES = st.text("abc (),:", max_size=30)


@given(NOTES, st.sampled_from(BOXED_SET), NOTES)
@example("", BOXED_SET[0], "a b c")
def test_no_words_round_a_top_layer_make_it_a_title(before, block, after):
    try:
        tower = parse_tower(f"{before} - {block} - {after}\nR1 G2 B3")
    except InputError as error:
        assert str(error).startswith("line ")
    else:
        assert tower.height == 2


def test_the_limit_itself_is_allowed_and_so_are_unlabelled_blocks():
    assert parse_tower("x X x\n" * 100, allow_unlabelled=True).height == 100


CELLS = st.sampled_from([None] * 15 + list(BOXED_SET))
LAYERS = st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=8)


@given(LAYERS.filter(lambda layers: any(layers[-1])), st.sampled_from([" ", ",", ";", "\t", ", "]))
def test_any_tower_round_trips(layers, separator):
    tower = Tower(tuple(layers))
    text = "\n".join(separator.join(line.split()) for line in str(tower).splitlines())
    assert parse_tower(text) == tower


@given(st.text('RGW1x-,;\t \n#"a', max_size=30))
def test_any_text_is_a_tower_or_bad_input(text):
    try:
        tower = parse_tower(text, allow_unlabelled=True)
    except InputError as error:
        assert str(error).startswith(("line ", "no blocks"))
    else:
        assert parse_tower(str(tower), allow_unlabelled=True) == tower


def test_a_block_is_read_as_the_pictures_label_it():
    assert str(read_tower(TOWERS / "top-layer-as-drawn.csv")) == CLEAN.replace("G2", "GD")
    for block in BOXED_SET:
        label = palette.label(block)
        assert parse_tower(f"- {label} -\n{label.lower()},{label},{label}").layers == (
            (block,) * 3,
            (None, block, None),
        )
        assert parse_block(label) == block
        assert load_scenario("ideal", {"tower.set": [label] * 6}).tower.set == (str(block),) * 6


@pytest.mark.parametrize(
    "name",
    [
        "tower.txt",
        "My towers/last night.csv",
        "./tower",
        "tower",
        "./towers/a",
        r"D:\T1",
        "a.tower",
        "tower_2",
    ],
)
def test_a_files_name_in_place_of_a_tower_is_told_what_to_do(name):
    with pytest.raises(InputError, match=r"tower.start: .* a file's name.*\$\(cat FILE\).*paste"):
        load_scenario("ideal", {"tower.start": name})
