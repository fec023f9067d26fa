"""A file of a million faults costs no more to refuse than a file of one."""

import json
import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stacko.errors import InputError
from stacko.inputs.files import parse_json, parse_toml, read_text, read_toml


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_toml_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "a.toml"
    path.write_bytes('name = "Zo\u00eb"\r\ntext = """\r\na\r\n"""\r\n'.encode(encoding))
    assert read_toml(path) == {"name": "Zo\u00eb", "text": "a\n"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04\x00\x00\x81\xff\xfe\x99\x90\x8d", "not a text file"),
        (b"a = 1\nb = '\x00'\n", "not a text file"),
        ("a = 1".encode("utf-16-le"), "save it as UTF-8"),
        (b"#" * 1_000_001, "limit of 1 MB"),
        (b"a = 1\nb = \n", "line 2"),
        ("a = \u201cx\u201d".encode(), "curly quotes"),
        (b"```toml\na = 1\n```", "lines of backticks"),
        (b"a = " + b"[" * 5000, "line 1: nested over the limit of 32"),
        (b"x = 1\n" + b"a." * 40_000 + b"a = 1", "line 2: nested over the limit of 32"),
        (b"[" + b'"a" . ' * 33 + b"a]", "nested over the limit"),
        (b"a = " + b"{a.a.a = " * 11 + b"1" + b"}" * 11, "nested over the limit"),
    ],
    ids=[
        "binary",
        "zero",
        "bare",
        "large",
        "syntax",
        "quotes",
        "fence",
        "deep",
        "dotted",
        "header",
        "inline",
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, message):
    path = tmp_path / "a.toml"
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"a.toml: .*{message}"):
        read_toml(path)


BODIES = st.sampled_from(["x x x\n", "R1\u00a0G2\u00a0B3\n", "[blocks]\nfriction = 0.4\n" * 40])
WESTERN = "a 1\u00eb\u00e9\u00df\u00b0\u00b1\u00b5\u2013\u201c\u201d\u20ac"
ANY_SCRIPT = WESTERN + "\u5854\u0411\u0430\U0001f642\x1b"


@given(
    BODIES,
    st.tuples(st.text(WESTERN).map(" ".join), st.just("cp1252"))
    | st.tuples(
        st.text(ANY_SCRIPT, max_size=20),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    ),
)
def test_a_comment_in_any_script_is_read_as_it_was_typed(tmp_path_factory, body, saved):
    (comment, encoding), path = saved, tmp_path_factory.getbasetemp() / "typed.txt"
    for text in (f"{body}# {comment}\n", f"{comment}\n{body}"):
        path.write_bytes(text.encode(encoding))
        assert read_text(path) == text


@given(st.text(".[{'\"#\\\n", max_size=8).map(lambda marks: marks * 40))
def test_marks_in_strings_and_comments_and_numbers_are_not_nesting(marks):
    literal = marks.replace("'", "")
    toml = (
        f"a = {json.dumps(marks)}\nb = '''x{literal}'''\n# {marks.replace(chr(10), '')}\n"
        f"c = {[0.5] * 40}\n{'d.' * 32}d = 1"
    )
    parsed = parse_toml(toml, "")
    assert (parsed["a"], parsed["b"], parsed["c"]) == (marks, "x" + literal, [0.5] * 40)


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="folder"):
        read_text(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        read_text(tmp_path / "absent")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_that_never_ends_is_refused_at_the_limit(tmp_path):
    path, refused = tmp_path / "pipe", threading.Event()
    os.mkfifo(path)

    def write_and_wait():
        with path.open("wb", buffering=0) as pipe:
            pipe.write(b"#" * 101)
            refused.wait(30)

    writer = threading.Thread(target=write_and_wait)
    writer.start()
    with pytest.raises(InputError, match="limit"):
        read_text(path, max_bytes=100)
    assert writer.is_alive()
    refused.set()
    writer.join()


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (lambda: "[" + "{}," * 3_000_000 + "{}]", "5,000,000 keys, values and brackets"),
        (lambda: json.dumps(dict.fromkeys(range(10_001))), "10,000 keys"),
        (lambda: json.dumps({"moves": ['a "b" ' * 200_000]}), "1,000,000 characters"),
    ],
    ids=["values", "keys", "text"],
)
def test_json_that_no_record_comes_near_is_refused(text, limit):
    with pytest.raises(InputError, match=f"^big.json: .*over the limit of {limit}"):
        parse_json(text(), "big.json")


def test_packed_poses_and_many_short_texts_are_not_too_long():
    data = {"poses": "Ab+/" * 500_000 + "==", "moves": ['say "x" \\' * 10] * 20_000}
    assert parse_json(json.dumps(data), "") == data
