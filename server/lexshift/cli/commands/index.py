"""`lexshift index`"""

from argparse import Namespace

from lexshift.cli.indexing import index_source, reading_of


def run(arguments: Namespace) -> None:
    index_source(arguments.source, arguments.language, arguments.out, reading_of(arguments))
