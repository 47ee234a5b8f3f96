"""From the readers into an index."""

import re
from pathlib import Path

import pytest

from helpers.corpora import words_of
from lexshift.corpus.readers import registry

SOURCES = {
    "a.csv": "text,year\nThe rail-way banks fell.,1850\nUndated banks.,soon",
    "1850.xml": '<TEI><text><p>The ba<lb break="no"/>nks<note>bank</note> fell.</p></text></TEI>',
    "1850.conllu": "1\tThe\tthe\tDET\n2\tbanks\tbank\tNOUN\n3\tfell\tfall\tVERB\n",
    "1850.vrt": "<s>\nThe\tDT\tthe\nbanks\tNNS\tbank\nfell\tVBD\tfall\n</s>",
    "1850.txt": "The banks fell.\n\n*** END OF THE PROJECT GUTENBERG EBOOK A ***\n\nA bank.",
    "news_1850-sentences.txt": "1\tThe banks fell\n2\tIt rained",
}


@pytest.mark.parametrize("name", SOURCES)
def test_each_kind_of_source_gives_its_usage_to_a_search(index, find, name):
    index({name: SOURCES[name]})
    (found,) = find("bank", [(1850, 1850)])
    assert words_of(found) == ["banks"]
    assert found.sample[0].usage.text.rstrip(".").endswith("banks fell")


def test_bad_rows_are_listed_again_when_their_file_has_not_changed(index):
    for summary in (index({"a.csv": SOURCES["a.csv"]}), index({})):
        assert [item.name for item in summary.left_out] == ["a.csv, line 3"]


def test_the_format_that_the_docs_add_is_indexed(index, find, monkeypatch):
    page = Path(__file__).parents[3] / "docs/extending.md"
    module = {}
    exec(re.search(r"```py\n(.*?)```", page.read_text("utf-8"), re.DOTALL)[1], module)
    monkeypatch.setattr(registry, "FORMATS", [module["FORMAT"], *registry.FORMATS])
    index({"1950.srt": "1\n00:00:01,000 --> 00:00:03,000\nThe banks fell.\n"})
    assert [hit.usage.text for hit in find("bank")[0].sample] == ["The banks fell."]
