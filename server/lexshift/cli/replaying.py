"""Sets a repeated run beside its record, and says where the two differ."""

from dataclasses import dataclass
from importlib.metadata import version

from lexshift.cli.run_record import RunRecord
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.text.errors import InputError


@dataclass
class Replay:
    """A record that is being repeated."""

    record: RunRecord
    allow_other_corpus: bool
    _is_migrated_index: bool = False

    def recognise(self, index: CorpusIndex) -> None:
        """An index that an earlier release made has a new hash today, but knows its old one."""
        self._is_migrated_index = index.format_1_hash == self.record.corpus.hash

    def check_corpus(self, corpus_hash: str, documents: int) -> None:
        """Refuse what is plainly another corpus.

        Each release hashes in its own way, so across releases only the documents can be counted.
        """
        recorded = self.record.corpus
        may_be_the_same = documents == recorded.documents and (
            self.record.lexshift != version("lexshift")
        )
        if not (self._is_same_corpus(corpus_hash) or may_be_the_same or self.allow_other_corpus):
            raise InputError(
                f"the record was made with the corpus {recorded.hash} of {recorded.documents:,} "
                f"documents, but this one is {corpus_hash}, of {documents:,}; give the same texts "
                "and options for reading them, or add --allow-other-corpus"
            )

    def notices(self, repeated: RunRecord) -> tuple[str, ...]:
        """Plain sentences for every output. There are none if the figures must be the same."""
        old, new = self.record, repeated
        notices = []
        if old.lexshift != new.lexshift:
            notices.append(
                f"The record was made by lexshift {old.lexshift}, and this run by {new.lexshift}."
            )
        if old.model.revision != new.model.revision:
            notices.append(
                f"The record was made with the model {old.model.name}, revision "
                f"{old.model.revision}, and this run with {new.model.name}, revision "
                f"{new.model.revision}."
            )
        if old.model.precision != new.model.precision:
            notices.append(
                f"The record was made in {old.model.precision}, and this run in "
                f"{new.model.precision}."
            )
        if not self._is_same_corpus(new.corpus.hash):
            notices.append(
                f"The record's corpus has the hash {old.corpus.hash} and {old.corpus.words:,} "
                f"words, and this one {new.corpus.hash} and {new.corpus.words:,}."
            )
        if notices:
            notices.append(
                f"The figures may differ. The recorded ones are given by lexshift {old.lexshift}, "
                "with the recorded model, precision and corpus."
            )
        return tuple(notices)

    def _is_same_corpus(self, corpus_hash: str) -> bool:
        return self._is_migrated_index or corpus_hash == self.record.corpus.hash
