"""CSV that a spreadsheet opens without running or respelling any name in it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)"
)
# Quotes do not stop Excel from reading a formula, or from making 42 of 0042 and a date of mar-1.
_FORMULA = re.compile(r"\s*[-=+@\uff0d\uff1d\uff0b\uff20]|[\t\r\n]")
_RESPELT = re.compile(rf"([0-9][-0-9.e]*)|([0-9]+-?)?{_MONTH}-?[0-9]+|[0-9]+-?{_MONTH}|true|false", re.IGNORECASE)
_KEPT = re.compile("0|[1-9][0-9]{0,10}")


def to_csv(rows: Iterable[Sequence[str | float]]) -> str:
    """Text is in quotes, and numbers are not."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    is_misread = _FORMULA.match(cell) or (_RESPELT.fullmatch(cell) and not _KEPT.fullmatch(cell))
    return f"'{cell}" if is_misread else cell
