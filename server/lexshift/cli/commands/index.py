"""`lexshift index`"""

from argparse import Namespace

from lexshift.cli.indexing import index_folder


def run(arguments: Namespace) -> None:
    index_folder(arguments.source, arguments.language, arguments.out, arguments.encoding)
