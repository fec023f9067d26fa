"""Writing a table as CSV or Parquet, without holding all of it."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from stacko.errors import InputError
from stacko.inputs.file_kinds import MARK
from stacko.inputs.plugins import require_extra

_FORMULA = r"\s*[=+\-@]|[\t\r]"

Write = Callable[[Iterator[pd.DataFrame], Path], None]


def writer_for(path: Path) -> Write:
    suffix = path.suffix.lower()
    if suffix == ".csv":
        return _write_csv
    if suffix == ".parquet":
        require_extra("pyarrow.parquet", "parquet")
        return _write_parquet
    raise InputError(f"{path}: the name must end in .csv or .parquet")


class _LineFeeds(io.TextIOWrapper):
    """The csv module quotes a carriage return only if rows end in one. It writes a row a call."""

    def write(self, row: str) -> int:
        return super().write(row.removesuffix("\r\n") + "\n")


def _write_csv(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    with _LineFeeds(path.open("wb"), encoding="utf-8", newline="") as file:
        for number, chunk in enumerate(chunks):
            _without_formulas(chunk).to_csv(
                file, header=not number, index=False, lineterminator="\r\n"
            )


def _without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """An apostrophe goes before any text that a spreadsheet would take for a formula."""
    for name in table.select_dtypes("string"):
        table[name] = _escaped(table[name])
    return table.rename(columns=dict(zip(table, _escaped(pd.Series(table.columns)), strict=True)))


def _escaped(texts: pd.Series) -> pd.Series:
    return texts.mask(texts.str.match(_FORMULA, na=False), "'" + texts)


def _write_parquet(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    first = pa.Table.from_pandas(next(chunks), preserve_index=False)
    first = first.replace_schema_metadata({**first.schema.metadata, "stacko": MARK})
    with path.open("wb") as file, parquet.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for chunk in chunks:
            writer.write_table(pa.Table.from_pandas(chunk, first.schema, preserve_index=False))
