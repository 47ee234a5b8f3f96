"""`lexshift index`"""

from lexshift.cli.indexing import reader_options, report_indexing
from lexshift.cli.options.corpus import IndexOptions
from lexshift.corpus.index.build import build_index
from lexshift.text.errors import InputError


def run(options: IndexOptions) -> None:
    if not options.language:
        raise InputError("give the language of the texts, such as --language en")
    report_indexing(
        build_index(options.source, options.language, options.out, reader_options(options))
    )
