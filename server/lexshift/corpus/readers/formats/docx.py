"""Word documents: the body with its tables, and with tracked changes accepted."""

from collections.abc import Iterator

from lexshift.corpus.readers import limits, markup
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.files import open_package, package_part
from lexshift.corpus.readers.gutenberg import without_boilerplate
from lexshift.corpus.readers.markup import LINE

_STAND_INS = {"tab": " ", "br": LINE, "cr": LINE, "nobreakhyphen": "-"}
# Deleted text, formatting, and the copy of a text box for older programs.
_STAND_INS |= dict.fromkeys(("del", "movefrom", "ppr", "fallback"), "")


def _read(given: TextInput) -> Iterator[Text]:
    # Its properties name who typed the file and when, so they give neither author nor date.
    package = open_package(given.file, "DOCX")
    bodies = sorted(name for name in package.namelist() if name.startswith("word/document"))
    root = markup.parse_xml(package_part(package, bodies[0] if bodies else "word/document.xml"))
    # Only `w:t` holds text. What stands in other elements is indentation, or a drawing's numbers.
    for element in root.iter("*"):
        element.tail = None
        if markup.name_of(element) != "t":
            element.text = None
    content = markup.running_text(root, ("p",), lambda name, element: _STAND_INS.get(name))
    yield without_boilerplate(Text(content))


FORMAT = TextFormat(suffixes=(".docx",), read=_read, max_bytes=limits.MAX_WHOLE_BYTES)
