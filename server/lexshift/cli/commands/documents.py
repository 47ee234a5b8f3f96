"""`lexshift documents`"""

from contextlib import closing
from dataclasses import asdict

from lexshift.cli.corpus_argument import index_of
from lexshift.cli.options.corpus import DocumentsOptions
from lexshift.cli.output.console import write_results
from lexshift.cli.output.spreadsheet import with_metadata_cells
from lexshift.corpus.index.corpus_index import CorpusIndex

_COLUMNS = ("document", "first_year", "last_year", "date_from", "words", "metadata")


def run(options: DocumentsOptions) -> None:
    with index_of(options, options.corpus) as path, closing(CorpusIndex(path)) as index:
        rows = [asdict(document) for document in index.list_documents()]
    if options.format == "table":
        for row in rows:
            row["metadata"] = "; ".join(f"{name}={v}" for name, v in row["metadata"].items() if v)
    shown = with_metadata_cells(rows) if options.format == "csv" else rows
    write_results(options.format, shown, None, _COLUMNS, {"corpus": index.hash})
