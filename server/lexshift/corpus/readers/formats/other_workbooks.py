"""LibreOffice's workbooks, and Excel's binary ones. Each sheet is a table."""

import io
from collections.abc import Iterator

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.extras import formats_extra
from lexshift.corpus.readers.file_format import TableFormat
from lexshift.corpus.readers.files import SourceFile, open_package
from lexshift.corpus.readers.records import cell_text
from lexshift.corpus.readers.rows import HeaderRating, Table, table_under_header
from lexshift.text.errors import InputError


def _read(file: SourceFile, rate: HeaderRating) -> Iterator[Table]:
    with formats_extra("ODS and XLS"):
        from python_calamine import CalamineError, CalamineWorkbook

    if file.suffix != ".xls":
        open_package(file, "workbook")  # refuses one that unpacks to too much
    try:
        content = io.BytesIO(file.read(limits.MAX_TREE_BYTES))
        workbook = CalamineWorkbook.from_filelike(content)
        for sheet in workbook.sheet_names:
            cells = workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            lines = (list(map(cell_text, line)) for line in cells)
            yield table_under_header(lines, rate, sheet if len(workbook.sheet_names) > 1 else "")
    except CalamineError as error:
        raise InputError("a damaged workbook") from error


FORMAT = TableFormat(suffixes=(".ods", ".xls", ".xlsb"), read=_read)
