"""TEI, OCR, web pages, e-books and word processors' files."""

import sys

import pytest

from helpers.reading import read_files, read_source, zipped

SOURCE = '<bibl type="firstEdition"><date>1850</date></bibl>'


def tei(body, source=SOURCE, profile=""):
    return f"""<?xml version="1.0" encoding="UTF-8"?><!-- an edition -->
    <TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
    <titleStmt><title>Die Thür : ELTeC ausgabe</title>
    <author>Muster, Anna (1812-1882)</author></titleStmt>
    <publicationStmt><date when="2022-01-07"/></publicationStmt><sourceDesc>{source}</sourceDesc>
    </fileDesc><profileDesc>{profile}</profileDesc></teiHeader>
    <text><body>{body}</body></text></TEI>"""


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<head>One</head><p>The\n   <hi>B</hi>ank<note>A note.</note> fell.</p>",
            "One\n\nThe Bank fell.",
        ),
        ("<sp><speaker>Anna</speaker><l>Go to</l><l>the bank</l></sp>", "Go to\nthe bank"),
        ('<p>rail-\n <lb break="no"/>\n way, rail¬<lb/>way, a<lb/>b</p>', "railway, railway, a\nb"),
        ("<p>rail-<lb/>\n<fw>Head</fw><lb/><pb/>\n<fw>12</fw>way</p>", "rail-\nway"),
        ('<p>rail<lb/><fw>Head</fw>\n<pb break="no"/>way</p>', "railway"),
        ('<p>won<g ref="char:EOLhyphen"/>ted</p>', "wonted"),
        ("<p>a <choice>\n<sic>bnak</sic>\n<corr>bank</corr>\n</choice>s</p>", "a banks"),
        (
            "<p><choice><abbr>Dr</abbr><expan>Doctor</expan></choice> <del>x</del><add>Y</add></p>",
            "Doctor Y",
        ),
        ("<p><app><rdg>bench</rdg><lem>bank</lem></app></p>", "bank"),
        ('<p>b<gap extent="1 letter"><desc>illegible</desc></gap>nk</p>', "b•nk"),
        ("<head><supplied>Letter 3</supplied></head><p>B<supplied>an</supplied>k</p>", "Bank"),
        ('<p><s><w>The</w><w join="right">bank</w>\n<pc>.</pc></s></p>', "The bank."),
        ('<p><s><w>The </w><c>"</c><w>bank </w><pc>-</pc></s></p>', 'The "bank -'),
    ],
)
def test_tei_gives_its_running_text(tmp_path, body, text):
    document = read_files(tmp_path, {"a.xml": tei(body)}).only
    assert document.text == text
    assert document.metadata == {"author": "Muster, Anna", "title": "Die Thür"}


SLOT = '<timeSlot key="T1"/>'


@pytest.mark.parametrize(
    ("name", "source", "profile", "years"),
    [
        ("a", f'<bibl type="printSource"><date>1963</date></bibl>{SOURCE}', "", "1850"),
        (
            "a",
            "<biblFull><publicationStmt><date>1593]</date></publicationStmt></biblFull>",
            "",
            "1593",
        ),
        (
            "a",
            "<bibl><author>A <date>1700</date></author><date>1749 [i.e. 1750]</date></bibl>",
            "",
            "1750",
        ),
        ("a", SOURCE, '<creation><date when="1848-03"/></creation>', "1848"),
        ("a", SOURCE, '<creation><date notBefore="1812" notAfter="1882"/></creation>', "1850"),
        ("a", '<msDesc><origDate notBefore="0980" notAfter="1020"/></msDesc>', "", "980-1020"),
        ("a", "", '<correspAction type="sent"><date when="1756-11-11"/></correspAction>', "1756"),
        ("a", '<bibl type="printSource"><date>1963</date></bibl>', SLOT, "1840-1859"),
        ("a_1845", '<bibl type="printSource"><date>1963</date></bibl>', "", "1845"),
        ("a_1901", SOURCE, "", "1850"),
        ("a", '<bibl type="digitalSource"><date>2001</date></bibl>', "", None),
        ("a", "<p>Born digital.</p>", "", None),
    ],
)
def test_tei_is_dated_by_its_source_and_never_by_its_edition(
    tmp_path, name, source, profile, years
):
    reading = read_files(tmp_path, {f"{name}.xml": tei("<p>So.</p>", source, profile)})
    assert reading.years.get(f"{name}.xml") == years


def test_a_table_outranks_a_header_but_a_reprints_date_is_pointed_out(tmp_path, caplog):
    assert read_files(tmp_path, {"a.xml": tei("So."), "m.csv": "file,year\na,1977"}).years == {
        "a.xml": "1977"
    }
    assert "1850 by its TEI header" in caplog.text


def test_a_tei_corpus_has_a_document_for_each_text(tmp_path):
    texts = [tei(f"<p>{year}</p>", f"<bibl><date>{year}</date></bibl>") for year in (1850, 1900)]
    corpus = "".join(text.partition("-->")[2] for text in texts)
    reading = read_files(tmp_path, {"a.xml": f"<teiCorpus><teiHeader/>{corpus}</teiCorpus>"})
    assert reading.years == {"a.xml: text 1": "1850", "a.xml: text 2": "1900"}


def test_no_entity_is_expanded_or_fetched(tmp_path):
    (other := tmp_path / "other").write_text("elsewhere")
    declared = (
        f'<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY a "ha"><!ENTITY b SYSTEM "{other.as_uri()}">]>'
    )
    texts = {
        f"{name}.xml": tei(f"caf&{name};").replace("<!--", f"{declared}<!--")
        for name in ("a", "b", "eacute")
    }
    reading = read_files(tmp_path / "texts", texts)
    assert [document.text for document in reading.documents] == ["café"]
    assert all("we expand none" in reading.skipped[name] for name in ("a.xml", "b.xml"))


def test_xml_that_is_unknown_or_cut_short_is_left_out(tmp_path):
    files = {"1850.xml": "<catalog><item>So.</item></catalog>", "1851.xml": tei("So.")[:-9]}
    reading = read_files(tmp_path, files | {"1852.txt": files["1850.xml"]})
    assert "<catalog>" in reading.skipped["1850.xml"]
    assert "cannot be read as XML" in reading.skipped["1851.xml"]
    assert not reading.documents


ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page>
<TopMargin><TextBlock><TextLine><String CONTENT="THE TIMES"/></TextLine></TextBlock></TopMargin>
<PrintSpace><TextBlock><TextLine><String CONTENT="The"/><SP/>
<String CONTENT="rail" SUBS_TYPE="HypPart1" SUBS_CONTENT="railway"/><HYP CONTENT="-"/></TextLine>
<TextLine><String CONTENT="way" SUBS_TYPE="HypPart2" SUBS_CONTENT="railway"/><SP/>
<String CONTENT="sta"/><HYP CONTENT="-"/></TextLine><TextLine><String CONTENT="tion."/></TextLine>
</TextBlock><TextBlock><TextLine><String CONTENT="Next."/></TextLine></TextBlock></PrintSpace>
</Page></Layout></alto>"""
PAGE = """<PcGts><Metadata><Created>2020-01-01T00:00:00</Created></Metadata><Page>
<ReadingOrder><OrderedGroup><RegionRefIndexed index="1" regionRef="a"/>
<RegionRefIndexed index="0" regionRef="b"/></OrderedGroup></ReadingOrder>
<TextRegion id="h" type="header"><TextEquiv><Unicode>THE TIMES</Unicode></TextEquiv></TextRegion>
<TextRegion id="a"><TextEquiv><Unicode>Next.</Unicode></TextEquiv></TextRegion>
<TextRegion id="b"><TextLine><Word><TextEquiv><Unicode>The</Unicode></TextEquiv></Word>
<TextEquiv><Unicode>The railway</Unicode></TextEquiv></TextLine>
<TextLine><TextEquiv><Unicode>sta-</Unicode></TextEquiv></TextLine>
<TextLine><TextEquiv><Unicode>tion.</Unicode></TextEquiv></TextLine>
<TextEquiv><Unicode>The railway station.</Unicode></TextEquiv></TextRegion></Page></PcGts>"""
METS = """<mets:mets xmlns:mets="m" xmlns="d"><mets:metsHdr CREATEDATE="2019-08-09"/><mods>
<titleInfo><title>The Times</title></titleInfo>
<originInfo eventType="digitization"><dateIssued>2019</dateIssued></originInfo>
<originInfo><dateIssued>1824-02-17</dateIssued></originInfo></mods></mets:mets>"""


@pytest.mark.parametrize("page", [ALTO, PAGE], ids=["ALTO", "PAGE"])
def test_a_scanned_page_is_dated_by_its_mets_record(tmp_path, page):
    reading = read_files(tmp_path, {"pages/0001.xml": page, "mets.xml": METS})
    document = reading.only
    assert document.text == "The railway\nsta-\ntion.\n\nNext."
    assert (document.years.first, document.metadata["title"]) == (1824, "The Times")
    redated = read_files(tmp_path, {"mets.xml": METS.replace("1824", "1825")})
    assert redated.signatures != reading.signatures


def docx():
    runs = """<w:r><w:t>The ca</w:t></w:r>
        <w:del><w:r><w:t>x</w:t></w:r></w:del><w:ins><w:r><w:t>fé.</w:t></w:r></w:ins>"""
    cell = """<w:tbl><w:tr><w:tc><w:p><w:r><w:instrText>PAGE</w:instrText>
        <w:t>A bank</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""
    body = f'<w:document xmlns:w="w"><w:body><w:p>{runs}</w:p>{cell}</w:body></w:document>'
    return zipped({"word/document.xml": body, "word/header1.xml": "<p><t>Head</t></p>"})


def epub():
    items = """<item id="n" href="nav.xhtml" properties="nav"/>
        <item id="b" href="b.xhtml"/><item id="a" href="a%201.xhtml"/>"""
    spine = '<itemref idref="n"/><itemref idref="a"/><itemref idref="b"/>'
    page = """<?xml version="1.0" encoding="utf-8"?>
        <html><head><title/><script src="a"/></head><body>{}</body></html>"""
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="x/book.opf"/></container>',
            "x/book.opf": f"<package><date>2012</date>{items}{spine}</package>",
            "x/nav.xhtml": page.format("Contents"),
            "x/a 1.xhtml": page.format('<p>The <span class="pagenum"/>café.</p>'),
            "x/b.xhtml": page.format("<p>A bank</p>"),
        }
    )


HTML = """<!DOCTYPE html><html><head><title>T</title><style>body{font-family:serif}</style></head>
<body><nav>Home</nav><p class="body">The <b>c</b>af&eacute;.<script>x()</script><table><tr><td>A
bank</td></tr></table><footer>Imprint</footer></body></html>"""
RTF = r"{\rtf1\ansi\ansicpg1252{\fonttbl\f0\fswiss Helvetica;}The caf\'e9.\par A bank}"
DOCUMENTS = {
    "1850.html": lambda: HTML,
    "1850.htm": lambda: (
        HTML.replace("&eacute;", "é")
        .replace("<head>", '<head><meta charset="latin1">')
        .encode("latin1")
    ),
    "1850-html.txt": lambda: HTML,
    "1850-stray.txt": lambda: "The <i>caf&eacute;</i>.<!-- x --><p>A bank",
    "1850.rtf": lambda: RTF,
    "1850-rtf.txt": lambda: RTF,
    "1850.docx": docx,
    "1850.epub": epub,
    "post.md": lambda: "---\ntitle: A post\ndate: 1850-07-04\n---\nThe café.\n\nA bank",
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_markup_is_never_text(tmp_path, name):
    document = read_files(tmp_path, {name: DOCUMENTS[name]()}).only
    assert (document.text, document.years.first) == ("The café.\n\nA bank", 1850)


def test_a_web_page_is_dated_by_its_header_if_not_by_its_name(tmp_path):
    page = HTML.replace(
        "<head>", '<head><meta property="article:published_time" content="2015-09-12">'
    )
    assert read_files(tmp_path, {"a.html": page, "1850.html": page}).years == {
        "1850.html": "1850",
        "a.html": "2015",
    }


def pdf(pages):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        stream = "BT /F 12 Tf 14 TL 50 700 Td " + "".join(f"({line}) ' " for line in lines) + "ET"
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{number} 0 R" for number in range(5, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, start=1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF"


def test_a_pdf_gives_its_text_layer_without_running_heads(tmp_path):
    pages = [
        ["The Times 1", "The rail-", "way was"],
        ["The Times 2", "built."],
        ["The Times 3", "So."],
    ]
    reading = read_files(tmp_path, {"1850.pdf": pdf(pages), "1851.pdf": pdf([[]])})
    assert [document.text for document in reading.documents] == ["The rail-\nway was\nbuilt.\nSo."]
    assert "without a text layer" in reading.skipped["1851.pdf"]


@pytest.mark.parametrize(
    ("name", "module"),
    [("1850.pdf", "pypdfium2"), ("a.ods", "python_calamine"), ("a.zst", "backports")],
)
def test_a_file_that_needs_the_missing_extra_says_so(tmp_path, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    assert "pip install '.[formats]'" in read_files(tmp_path, {name: "x"}).skipped[name]


BOOK = """The Project Gutenberg eBook of Angling

Title: Angling
Author: A. Fisher
Release Date: October, 2005 [EBook #1653]

{start}

Produced by Some Volunteers and
Their Friends

The trout rose.

{end}

You may copy this work, and any work based on this work, under the Project Gutenberg License."""


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (
            "*** START OF THE PROJECT GUTENBERG EBOOK ANGLING ***",
            "*** END OF THE PROJECT GUTENBERG EBOOK ANGLING ***",
        ),
        (
            "***START OF THIS PROJECT GUTENBERG EBOOK\nANGLING***",
            "End of Project Gutenberg's Angling",
        ),
        (
            "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*",
            "End of the Project Gutenberg Etext",
        ),
    ],
)
def test_project_gutenbergs_header_and_licence_are_never_text(tmp_path, start, end):
    book = BOOK.format(start=start, end=end)
    page = f"<html><body><pre>{book}</pre></body></html>"
    files = {"1850.txt": book.replace("\n", "\r\n"), "1851.html": page, "1653.txt": book}
    reading = read_files(tmp_path, files)
    assert [document.text for document in reading.documents] == ["The trout rose."] * 2
    assert reading.documents[0].metadata == {"title": "Angling", "author": "A. Fisher"}
    assert list(reading.skipped) == ["1653.txt"]
    assert read_source(tmp_path, date_pattern="%Y").years["1653.txt"] == "1653"
