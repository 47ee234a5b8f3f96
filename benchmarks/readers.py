"""What the readers cost, in seconds of the processor, and how they refuse what is too large.

- TEI against plain text: both are indexed, and hold the same State of the Union addresses.
- Ten times the folders, each with a text and its own metadata table: they are read, not indexed.
- Files past the limits: `lexshift index` runs under a cap of 3 GB on its memory.
"""

import gzip
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.sax.saxutils import escape

from lexshift.cli.commands.demo import speeches
from lexshift.corpus.index.build import build_index
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.sources import open_corpus

ADDRESSES = 40
FOLDERS = (2_000, 20_000)
MEMORY_CAP_BYTES = 3 * 10**9
# Each file's name, its beginning, what it repeats, and its size in MiB once unpacked.
TOO_LARGE = (
    ("1850.txt.gz", b"", b"a b ", 1800),
    ("1850.xml.gz", b"<TEI><text>", b"<p/>", 1800),
    ("texts.jsonl.gz", b'{"year": 1850, "text": "', b"a b ", 1800),
    # These two are within the limits on size, but their trees do not fit under the cap.
    ("1851.xml.gz", b"<TEI><text>", b"<p/>", 250),
    ("texts.json.gz", b"[", b"[{}],", 250),
)


def as_tei(text: str) -> str:
    """With a line break after every ten words, as a transcript of a printed book has."""
    paragraphs = []
    for paragraph in filter(str.strip, text.split("\n\n")):
        words = escape(paragraph).split()
        lines = (" ".join(words[start : start + 10]) for start in range(0, len(words), 10))
        paragraphs.append("<p>" + "<lb/>\n".join(lines) + "</p>")
    return f"<TEI><text><body>{''.join(paragraphs)}</body></text></TEI>"


def compare_tei_with_plain_text(scratch: Path) -> None:
    seconds = {}
    # The first run loads the lemmatiser, and is not counted.
    for name, suffix in (("first", ".txt"), ("plain", ".txt"), ("tei", ".xml")):
        (folder := scratch / name).mkdir()
        for speech in sorted(speeches().iterdir())[-ADDRESSES:]:
            text = speech.read_text("utf-8")
            content = as_tei(text) if name == "tei" else text
            (folder / speech.name).with_suffix(suffix).write_text(content, "utf-8")
        started = time.process_time()
        words = build_index(folder, "en", scratch / f"{name}.index", ReaderOptions()).words
        seconds[name] = time.process_time() - started
    print(f"{words:,} words: TEI indexes at {seconds['plain'] / seconds['tei']:.2f} of plain speed")


def read_many_folders(scratch: Path) -> None:
    seconds = []
    for count in FOLDERS:
        source = scratch / f"{count} folders"
        for number in range(count):
            (folder := source / f"item {number}").mkdir(parents=True)
            (folder / "text.txt").write_text("The bank was closed.", "utf-8")
            (folder / "metadata.csv").write_text("file,year\ntext.txt,1850", "utf-8")
        started = time.process_time()
        with open_corpus(source, ReaderOptions(), [], scratch / "index") as sources:
            read = [(each.signature(), *each.documents()) for each in sources]
        seconds.append(time.process_time() - started)
        print(f"{len(read):,} folders, each with a metadata table: {seconds[-1]:.1f} s")
    print(f"ten times the folders took {seconds[1] / seconds[0]:.1f} times as long")


def refuse_large_files(scratch: Path) -> None:
    def cap_memory() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))

    for name, beginning, repeated, mebibytes in TOO_LARGE:
        # A gzip file may be many gzip files in a row.
        block = gzip.compress(repeated * (2**20 // len(repeated)))
        (scratch / name).write_bytes(gzip.compress(beginning) + block * mebibytes)
        command = [sys.executable, "-m", "lexshift.cli", "index", name, "--language", "en"]
        run = subprocess.run(
            [*command, "--out", "large.index"],
            cwd=scratch,
            capture_output=True,
            text=True,
            preexec_fn=cap_memory,
        )
        print(f"{name}, {mebibytes:,} MiB: exit status {run.returncode}: {run.stderr.strip()}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (compare_tei_with_plain_text, read_many_folders, refuse_large_files):
            measure(Path(scratch))


if __name__ == "__main__":
    main()
