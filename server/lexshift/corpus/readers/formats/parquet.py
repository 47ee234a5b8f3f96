"""Parquet tables."""

from collections.abc import Iterator

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.file_format import TableFormat
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.records import record_row, table_of_records
from lexshift.corpus.readers.rows import HeaderRating, Table, TableRow
from lexshift.text.errors import InputError

_ROWS_AT_ONCE = 256


def _read(file: SourceFile, rate: HeaderRating) -> Iterator[Table]:
    import pyarrow  # slow to import, and few corpora need it
    from pyarrow import parquet

    def rows() -> Iterator[TableRow]:
        try:
            batches = table.iter_batches(_ROWS_AT_ONCE)
            records = (each for batch in batches for each in batch.to_pylist())
            yield from (record_row(number, each) for number, each in enumerate(records, start=1))
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError("a damaged Parquet file") from error

    try:
        table = parquet.ParquetFile(pyarrow.BufferReader(file.read(FORMAT.max_bytes)))
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError("not a Parquet file") from error
    yield table_of_records(rows())


FORMAT: TableFormat = TableFormat(suffixes=(".parquet",), read=_read, max_bytes=2 * limits.GIB)
