"""Dates in cells and in names."""

import re

import pytest

from helpers.reading import read_files
from lexshift.corpus.readers.date_pattern import DatePattern
from lexshift.corpus.readers.dates import DateColumn, years_in_cell
from lexshift.text.errors import InputError

READ = {
    "1863": """1863|1863.0|1,863|c. 1863|1863?|[1863]|18630704|04071863|4 July 1863|July 4, 1863
        |07/04/1863|4.7.1863|4-Jul-1863|1863-07|1863年7月|１８６３|١٨٦٣|'1863|1863 г.|4-6 July 1863
        |1863-07-04T10:00:00+1000|1863-07-04 1430|04.07.1863 1430|-3360700800|-3360700800000""",
    "2021": """1615507200|1615507200.1875|1615507200000|1615507200000000000|20210312143000
        |202103121430|2021031214|20210312T1430|20210312T143000Z|20210312143000 +1000|44267
        |44267.1875|Fri, 12 Mar 2021 14:30:00 +1000|Fri Mar 12 14:30:00 +1200 2021|2021-W10-5
        |Fri Mar 12 2021 14:30:00 GMT+1100 (AEDT)|3/12/2021 2:30 PM|2021:03:12 14:30:00""",
    "1999": "Tue, 12 Mar 99 14:30:00 GMT+1000|921249000",
    "987": "987|0987-05-01",
    "1863-1869": """1863–1869|1863-69|c. 1863-69|1863 to 1869|1863-03-01/1869-02-28
        |May 1863 - June 1869""",
    "1860-1869": "1860s|1860er|1860-е|186?|[186-]|186u",
    "1850-1869": "1850s-1860s",
    "1800-1899": "18--",
}
REFUSED = {
    "two digits": "04/07/63|12/03/21 1430|12 Mar 21 1430|Mar 12, 21 1430|4-Jul-63",
    "rounded": "1.1855E+09|2.02103E+13",
    "could mean 1863 or 1901": "1863 (printed 1901)",
    "another long number": "210312 1430|Box 512, 1850",
    "a decade or a century": "1800s",
    "a month or a span": "1850-5",
    "open at one end": "before 1850|nach 1850|<1850",
    "before the year 1": "1500 BC|-1200|1324 AH",
    "several dates": "14927|120311|3.21|63",
    "no year": "2750|unknown|March",
    "no date": "|n.d.|NA|NaT",
}


def cases(table):
    return [(cell.strip(), key) for key, cells in table.items() for cell in cells.split("|")]


@pytest.mark.parametrize(("cell", "years"), cases(READ))
def test_a_date_in_any_spelling(cell, years):
    assert years_in_cell(cell).short == years


@pytest.mark.parametrize(("cell", "cause"), cases(REFUSED))
def test_an_unclear_date_is_refused_with_its_cause(cell, cause):
    with pytest.raises(InputError, match=cause):
        years_in_cell(cell)


def test_a_column_settles_what_one_cell_cannot():
    assert DateColumn(["1890s", "1900s"]).years("1900s") == (1900, 1909)
    assert DateColumn(["44267", "14927"]).years("14927") == (1940, 1940)
    with pytest.raises(InputError, match="a day number"):
        DateColumn(["4426", "3652", "1850"]).years("1850")


@pytest.mark.parametrize(
    ("pattern", "text", "years"),
    [
        ("fic_%Y_*", "FIC_1850_1999", (1850, 1850)),
        ("*_%Y", "fic_1850_1999", (1999, 1999)),
        ("*%Y", "12345", None),
        ("%Y_%Y*", "1810_1860_news", (1810, 1860)),
        ("%d/%m/18%y", "4/7/63", (1863, 1863)),
        ("%Y%m", "186313", None),
        ("(%Y).*", "(1850).a", (1850, 1850)),
    ],
)
def test_a_pattern_says_where_the_year_is(pattern, text, years):
    assert DatePattern(pattern).years(text) == years


@pytest.mark.parametrize("pattern", ["fic_*", "%d/%m/%y", "%Y%q", r"(\d{4})"])
def test_a_pattern_without_a_whole_year_is_refused_with_an_example(pattern):
    with pytest.raises(InputError, match="For example"):
        DatePattern(pattern)


def years_of(folder, names, **options):
    return read_files(folder, dict.fromkeys(names, "A bank."), **options).years


@pytest.mark.parametrize(
    ("name", "years"),
    cases(
        {
            "1863": """1863.txt|a_1863-07-04.TXT|1860/04.07.1863.txt|18630704 речь.txt|1863.07.04
                |Lincoln1863.md|speech_1863_v2.txt|1863/ch/one.txt|1863/page_1950.txt|1863/1217/a.txt
                |1863-07-04_1430.txt|18630704_1200dpi.txt|1863-Е.Баратынский.txt|doc_1234_1863.txt
                |1863_scan_1200.txt|corpus-2021/1863/a.txt|P_1863-07-04.txt""",
            "1210": "1210.jartein.txt|saga_1210.txt",
            "1810-1860": "1810-1860.txt|1810_1860.txt|news_1810-1860.txt",
            "1860-1869": "1860s.txt|1860s/a.txt",
        }
    ),
)
def test_a_name_that_plainly_has_a_year(tmp_path, name, years):
    assert years_of(tmp_path, [name]) == {name: years}


@pytest.mark.parametrize(
    "stem",
    """pg1342 pg1952 1342-0 1952-0 1342-8 scan_1200dpi 1600dpi IMG_1999 IMG_20210312_143000
    page_1024 p1850 A01234 B1850 SPA2001 letter_0012 letter_1204 No.1850 1920x1080 1024 12345
    id-1984 doc1850 tweet_2011 semeval2020_eng/a 3f2a77c1-1850-4c2e-9d1a-77aa00c1b2d3""".split(),  # noqa: SIM905
)
def test_no_year_is_guessed_from_an_id(tmp_path, stem):
    reading = read_files(tmp_path, {f"{stem}.txt": "A bank."})
    assert "no plain year" in reading.skipped[f"{stem}.txt"]


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("fic_1850_1999.txt", "1850 or 1999.*--date-pattern"),
        ("1984 (1949).txt", "1949 or 1984.*--date-pattern"),
        ("1850/speech_1950.txt", "--date-from name"),
        ("1800s/a.txt", "a decade or a century"),
    ],
)
def test_a_name_with_a_choice_of_years_is_refused(tmp_path, name, advice):
    (reason,) = read_files(tmp_path, {name: "A bank."}).skipped.values()
    assert re.search(advice, reason)


@pytest.mark.parametrize(
    "years",
    [
        {"fic_1850_1999": "1850", "fic_1850_7710": "1850", "mag_1851_1407": "1851"},
        {"1999-fic-1850": "1850", "77-fic-1851": "1851"},
        {"fic-1850-1999": "1850", "fic-1850-77": "1850"},
        {"news_1800_1849": "1800-1849", "news_1850_1899": "1850-1899"},
        {"1890s/a": "1890-1899", "1900s/a": "1900-1909"},
        {"novel_1850": None, "novel_77": None, "novel_5120": None},
        {"1850": "1850", "1851": "1851", "1852": "1852", "0": None},
    ],
)
def test_the_names_in_a_folder_show_which_number_is_the_year(tmp_path, years):
    expected = {f"{stem}.txt": year for stem, year in years.items() if year}
    assert years_of(tmp_path, [f"{stem}.txt" for stem in years]) == expected


def test_options_choose_among_the_years_of_a_path(tmp_path):
    name = "1850/speech_1950_1999.txt"
    assert years_of(tmp_path, [name], date_from="folder") == {name: "1850"}
    reading = read_files(tmp_path, {"1900.txt": "No."}, date_pattern="speech_%Y_*")
    assert (reading.years, reading.documents[0].date_from) == (
        {name: "1950"},
        "pattern 'speech_%Y_*'",
    )
    assert "fits neither" in reading.skipped["1900.txt"]
