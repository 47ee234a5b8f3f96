"""`lexshift contexts`"""

from collections.abc import Iterator
from functools import partial

from lexshift.cli.connection import connect
from lexshift.cli.options.tables import ContextsOptions
from lexshift.cli.user_table import Fields, cuts_a_word, score_table
from lexshift.client import Context, ContextResult
from lexshift.corpus.locate import locate
from lexshift.corpus.readers.marked import has_marks, read_marked
from lexshift.corpus.readers.pair_table import read_offsets
from lexshift.corpus.readers.table import TableRow, read_table
from lexshift.models.bundle import default_context_model
from lexshift.text.errors import InputError
from lexshift.text.language import language_code

_ALIASES = {
    f"{name}{side}": f"context{side}" for name in ("text", "sentence", "passage") for side in (1, 2)
}
_COLUMNS = (
    "line",
    "id",
    "word1",
    "word2",
    "blend",
    "first_similarity",
    "second_similarity",
    "change",
    "truncated",
    "cuts_word",
    "error",
)


def run(options: ContextsOptions) -> None:
    language = language_code(options.language) if options.language else None
    table = read_table(options.file, [("context1", "context2")], _ALIASES, options.encoding)
    default = default_context_model(language)
    with connect(options, default=default) as (client, model):
        score_table(
            table,
            lambda row: (_read_context(row, 1, language), _read_context(row, 2, language)),
            partial(client.compare_contexts, model=model, language=language, blends=options.blend),
            _describe,
            _COLUMNS,
            options.format,
        )


def _read_context(row: TableRow, side: int, language: str | None) -> Context:
    """The words come from offsets, from tags, or from a search, whichever the row has."""
    text = row.cells[f"context{side}"]
    # CoSimLex gives each word's form in each context beside its lemma.
    forms = [
        row.cells.get(f"word{n}context{side}") or row.cells.get(f"word{n}", "") for n in (1, 2)
    ]
    columns = [f"word{n}{edge}{side}" for n in (1, 2) for edge in ("start", "end")]
    try:
        if offsets := read_offsets(row, columns):
            start1, end1, start2, end2 = offsets
            return Context(text, (start1, end1), (start2, end2))
        if has_marks(text):
            return Context(**vars(read_marked(text, forms[0])))
        if not all(forms):
            raise InputError("mark two words as <strong>word</strong>, or fill word1 and word2")
        return Context(text, locate(forms[0], text, language), locate(forms[1], text, language))
    except InputError as error:
        raise InputError(f"context{side}: {error}") from error


def _describe(contexts: tuple[Context, Context], result: ContextResult) -> Iterator[Fields]:
    first = contexts[0]
    cut = any(cuts_a_word(c.text, *span) for c in contexts for span in (c.word1, c.word2))
    for blend, similarities in result.blends.items():
        yield {
            "word1": first.text[slice(*first.word1)],
            "word2": first.text[slice(*first.word2)],
            "blend": blend,
            "first_similarity": similarities.first,
            "second_similarity": similarities.second,
            "change": similarities.change,
            "truncated": result.truncated,
            "cuts_word": cut,
        }
