"""Results as flat rows for a data frame, as short text, and as HTML for a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexshift.client._word_change import Interval, Quotation, Sense, WordChange

Row = dict[str, str | int | float | None]

_ESTIMATES = ("change", "compare", "within_earlier", "within_later", "shift")
_PLAIN_FIELDS = ("sense_change", "word_score", "p_value", "q_value", "explanation")
_QUOTED_CHARACTERS = 50  # on each side of the word
_LABEL_WORDS = 3
_SHOWN_COMPARISONS = 15


def comparison_rows(word: "WordChange") -> list[Row]:
    """Flatten each comparison, with the ends of its intervals in columns of their own."""
    rows = []
    for each in word.comparisons:
        row: Row = {"word": word.word, "earlier": each.earlier, "later": each.later}
        row["verdict"] = each.verdict
        for name in _ESTIMATES:
            row |= _with_ends(name, getattr(each, name), getattr(each, f"{name}_interval"))
        row |= {name: getattr(each, name) for name in _PLAIN_FIELDS}
        rows.append(row | {"flags": ", ".join(each.flags)})
    return rows


def sense_rows(word: "WordChange") -> list[Row]:
    """Flatten each sense's share of each period."""
    return [
        {
            "word": word.word,
            "period": period.label,
            "sense": number,
            "name": sense.name,
            "collocates": ", ".join(sense.collocates),
            "count": sense.counts[position],
            "used": period.used,
            **_with_ends("share", sense.shares[position], sense.share_intervals[position]),
        }
        for number, sense in enumerate(word.senses)
        for position, period in enumerate(word.periods)
    ]


def usage_rows(word: "WordChange") -> list[Row]:
    """Flatten each sampled usage."""
    names = ("year", "document", "text", "start", "end", "sense", "confidence", "labelled_by")
    return [
        {"word": word.word, "period": period.label, **{n: getattr(usage, n) for n in names}}
        for period in word.periods
        for usage in period.usages
    ]


def marked(quotation: "Quotation") -> str:
    """Shorten a quotation to the text near its word, which stands in brackets."""
    text, start, end = quotation.text, quotation.start, quotation.end
    left, right = max(start - _QUOTED_CHARACTERS, 0), end + _QUOTED_CHARACTERS
    near = " ".join(f"{text[left:start]}[{text[start:end]}]{text[end:right]}".split())
    return "…" * (left > 0) + near + "…" * (right < len(text))


def with_interval(value: float | None, interval: "Interval | None", form: str = ".2f") -> str:
    """Write a figure, and after it its interval if it has one."""
    if value is None:
        return "None"
    ends = f" [{interval.low:{form}}, {interval.high:{form}}]" if interval else ""
    return f"{value:{form}}{ends}"


def notebook_view(word: "WordChange") -> str:
    """Write the verdict, the largest comparisons and the senses as HTML."""
    largest = sorted(word.comparisons, key=lambda each: -(each.change or 0))[:_SHOWN_COMPARISONS]
    comparisons = _table(
        ["from", "to", "change", "verdict"]
        if word.over_time
        else ["", "", "difference", "verdict"],
        (
            [
                each.earlier,
                each.later,
                with_interval(each.change, each.change_interval),
                each.verdict,
            ]
            for each in largest
        ),
    )
    shares = [f"share of {each.used} usages in {each.label}" for each in word.periods]
    senses = _table(["sense", *shares, "surest quotation"], map(_sense_cells, word.senses))
    explanation = escape(word.comparisons[word.lead].explanation)
    # The classes keep Jupyter from setting text between dollar signs as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>{escape(word.word)}</b>: {escape(word.verdict)}. {explanation}</p>"
        f"{comparisons}{senses if word.senses else ''}</div>"
    )


def _sense_cells(sense: "Sense") -> list[str]:
    label = sense.name or f"{' · '.join(sense.collocates[:_LABEL_WORDS])} (model-labelled)"
    shares = [
        "too few usages" if share is None else with_interval(share, interval, ".0%")
        for share, interval in zip(sense.shares, sense.share_intervals, strict=True)
    ]
    return [label, *shares, marked(sense.quotations[0]) if sense.quotations else ""]


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        inner = "".join(f'<{tag} dir="auto">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{inner}</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"


def _with_ends(name: str, value: float | None, interval: "Interval | None") -> Row:
    low, high = (interval.low, interval.high) if interval else (None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}
