"""Excel workbooks. Each sheet is a table."""

import warnings
from collections.abc import Iterator

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.file_format import TableFormat
from lexshift.corpus.readers.files import SourceFile, open_package
from lexshift.corpus.readers.records import cell_text
from lexshift.corpus.readers.rows import HeaderRating, Table, table_under_header
from lexshift.text.errors import InputError


def _read(file: SourceFile, rate: HeaderRating) -> Iterator[Table]:
    import openpyxl  # slow to import, and few corpora need it
    from openpyxl.utils.escape import unescape

    def lines(sheet: str) -> Iterator[list[str]]:
        try:
            workbook[sheet].reset_dimensions()  # some programs write them wrongly
            for cells in workbook[sheet].values:
                yield [cell_text(unescape(cell_text(cell))) for cell in cells]
        except Exception as error:  # it passes on whatever its zip and XML readers raise
            raise InputError("a damaged workbook") from error

    content = open_package(file, "XLSX").fp
    assert content
    try:
        # It warns of styles and extensions, which we do not read.
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
    except Exception as error:
        raise InputError("not an XLSX workbook") from error
    sheets = [each.title for each in workbook.worksheets]
    for sheet in sheets:
        yield table_under_header(lines(sheet), rate, sheet if len(sheets) > 1 else "")


FORMAT = TableFormat(suffixes=(".xlsx", ".xlsm"), read=_read, max_bytes=limits.MAX_WHOLE_BYTES)
