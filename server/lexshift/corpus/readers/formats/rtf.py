"""Rich Text Format, which TextEdit and WordPad save by default."""

from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.text.errors import InputError


def _read(given: TextInput) -> Iterator[Text]:
    source = given.file.text(limits.MAX_TREE_BYTES)
    try:
        content: str = rtf_to_text(source)  # type: ignore[no-untyped-call]
        # RTF spells a character outside the basic plane as two halves.
        content = content.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    except (ValueError, LookupError, TypeError) as error:
        raise InputError("damaged RTF; save it as plain text") from error
    yield Text(content.strip().replace("\n", "\n\n"))


FORMAT = TextFormat(
    suffixes=(".rtf",), recognise=lambda file, head: head.startswith("{\\rtf"), read=_read
)
