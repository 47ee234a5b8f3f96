"""`lexshift index`"""

from lexshift.cli.indexing import reader_options, report_indexing
from lexshift.cli.options.corpus import IndexOptions
from lexshift.corpus.index.build import build_index


def run(options: IndexOptions) -> None:
    report_indexing(
        build_index(options.source, options.language, options.out, reader_options(options))
    )
