"""Reads a source as `index` does, without making an index of it."""

import io
import zipfile
from dataclasses import dataclass, replace

from lexshift.corpus.readers.document import Skipped
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.sources import open_corpus
from lexshift.text.errors import InputError


@dataclass
class Reading:
    documents: list
    skipped: dict  # the reason, by name
    signatures: dict

    @property
    def years(self):
        return {document.name: document.years.short for document in self.documents}

    @property
    def only(self):
        """The one document of a source from which nothing was left out."""
        assert not self.skipped
        (document,) = self.documents
        return document


def read_source(source, **options):
    documents, skipped, signatures = [], [], {}
    with open_corpus(source, ReaderOptions(**options), skipped, source / "index") as sources:
        for each in sources:
            try:
                signatures[each.name] = each.signature()
                items = [_with_sentences_read(item) for item in each.documents()]
            except InputError as error:
                items = [Skipped(each.name, str(error))]
            for item in items:
                (skipped if isinstance(item, Skipped) else documents).append(item)
    return Reading(documents, {item.name: item.reason for item in skipped}, signatures)


def read_files(folder, files, **options):
    """Writes `files`, a text or bytes for each name, into `folder`, and reads the folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_source(folder, **options)


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def analyses(sentence):
    """Each token as it stands in the sentence's text, with its lemma and its tags."""
    return [
        (sentence.text[each.start : each.end], each.lemma, *each.tags) for each in sentence.tokens
    ]


def _with_sentences_read(item):
    if isinstance(item, Skipped) or item.sentences is None:
        return item
    return replace(item, sentences=list(item.sentences))
