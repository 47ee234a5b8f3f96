"""The tidy table that `--shares` writes: a row for each sense in each period."""

from collections.abc import Sequence

from lexshift.cli.output.console import stamp_fields
from lexshift.cli.output.forms import listed_forms
from lexshift.cli.output.spreadsheet import Row, csv_file_text, has_columns
from lexshift.cli.output.wording import sense_titles
from lexshift.client import WordChange

SHARE_COLUMNS = (
    *("word", "period", "first_year", "last_year", "sense", "named_by", "collocates"),
    *("count", "used", "share", "share_low", "share_high", "first_attested", "last_attested"),
    *("found", "per_million", "copies", "forms_not_taken", "model", "revision", "precision"),
)


def share_rows(change: WordChange) -> list[Row]:
    """The SDK's rows of shares, with what a reader of the table alone needs to know."""
    titles = sense_titles(change)
    cells = [
        (title, sense, period)
        for title, sense in zip(titles, change.senses, strict=True)
        for period in change.periods
    ]
    return [
        plain
        | dict(zip(("first_year", "last_year"), period.years or (None, None), strict=True))
        | {
            "sense": title,
            "named_by": "user" if sense.name else "model",
            "first_attested": sense.first_attestation.year if sense.first_attestation else None,
            "last_attested": sense.last_attestation.year if sense.last_attestation else None,
            "found": period.found,
            "per_million": period.per_million,
            "copies": period.copies,
            "forms_not_taken": listed_forms(period.forms_not_taken),
        }
        | stamp_fields(change.model)
        for (title, sense, period), plain in zip(cells, change.sense_rows(), strict=True)
    ]


def share_table(changes: Sequence[WordChange], notices: Sequence[str]) -> str:
    """The content of the file."""
    rows = [row for change in changes for row in share_rows(change)]
    return csv_file_text(rows, SHARE_COLUMNS, notices)


def is_share_table(content: bytes) -> bool:
    """Whether a file with this content is such a table."""
    return has_columns(content, SHARE_COLUMNS)
