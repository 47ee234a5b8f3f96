"""The charts of one word: its senses' shares, its frequency, its change and its usages."""

from collections.abc import Sequence
from typing import Literal

from lexshift.cli.output.figures import markers
from lexshift.cli.output.figures.chart import Chart, Spec
from lexshift.cli.output.figures.layers import (
    THRESHOLD_KEY,
    ChartPoint,
    by_period,
    dashed_line,
    field,
    filled_points_key,
    points,
    texts_parameter,
)
from lexshift.cli.output.ranking import lead_comparison
from lexshift.cli.output.wording import counted, sense_titles
from lexshift.client import Comparison, Quotation, WordChange

_MOST_SENSES = 8  # more lines than these cannot be followed
_MOST_POINTS = 1000  # on a map; more only hide each other, and slow the page
_MAP_SIDE = 300
_LABEL_WORDS = 3
_TOO_FEW = "too few usages"


def word_charts(word: WordChange) -> list[Chart]:
    """The charts by period for which the word has figures."""
    charts = (shares_chart(word), frequency_chart(word), change_chart(word))
    return [chart for chart in charts if chart]


def shares_chart(word: WordChange) -> Chart | None:
    """Each sense's share of each period's sample."""
    if not word.senses:
        return None
    has_shares = [share is not None for share in word.senses[0].shares]
    if not any(has_shares):
        return None
    lead = lead_comparison(word)
    by_interest = sorted(
        range(len(word.senses)),
        key=lambda sense: (sense not in lead.gained + lead.lost, -sum(word.senses[sense].counts)),
    )
    shown = sorted(by_interest[:_MOST_SENSES])
    series = [
        [
            ChartPoint(period, word.senses[sense].shares[period], interval, kind)
            for period, interval in enumerate(word.senses[sense].share_intervals)
        ]
        for kind, sense in enumerate(shown)
    ]
    sizes = [period.used for period, has in zip(word.periods, has_shares, strict=True) if has]
    size = f"{min(sizes):,}" + (f" to {max(sizes):,}" if max(sizes) > min(sizes) else "")
    caption = f"Shares of the {size} usages taken from each {_unit(word)}, with 95% intervals. "
    if left_out := len(word.senses) - len(shown):
        caption += f"Not shown: {counted(left_out, 'rarer sense')}. "
    names = _sense_names(word)
    spec = by_period(
        _labels(word),
        series,
        [markers.sense_marker(sense) for sense in shown],
        axis={"title": "Share of usages", "format": ".0%", "values": [0, 0.25, 0.5, 0.75, 1]},
        top=1,
        over_time=word.over_time,
        names=[names[sense] for sense in shown],
        remarks={period: _TOO_FEW for period, has in enumerate(has_shares) if not has},
    )
    return Chart("sense shares", caption + _who_labelled(word), spec)


def frequency_chart(word: WordChange) -> Chart | None:
    """How often the word occurs in each period, among a million running words."""
    estimates = [
        ChartPoint(position, period.per_million, period.per_million_interval)
        for position, period in enumerate(word.periods)
    ]
    if not any(each.value for each in estimates):
        return None
    spec = by_period(
        _labels(word),
        [estimates],
        [markers.PLAIN],
        axis={"title": "Usages per million words", "format": ",~r"},
        top=max(each.interval.high if each.interval else each.value or 0 for each in estimates),
        over_time=word.over_time,
        remarks={each.period: "no texts" for each in estimates if each.value is None},
    )
    caption = f"All usages in each {_unit(word)}, in any sense, without copies, with 95% intervals."
    return Chart("frequency", caption, spec)


def against_base(word: WordChange) -> dict[str, Comparison]:
    """The comparisons of each other period with the first of the two behind the verdict."""
    base = lead_comparison(word).earlier
    return {
        each.later if each.earlier == base else each.earlier: each
        for each in word.comparisons
        if base in (each.earlier, each.later)
    }


def change_chart(word: WordChange) -> Chart | None:
    """How far each period lies from one of them. For two periods, the ranking shows that."""
    labels, lead, steps = _labels(word), lead_comparison(word), against_base(word)
    if len(steps) < 2 or lead.change is None:
        return None
    estimates = [
        ChartPoint(period, step.change, step.change_interval, int(step.verdict == "changed"))
        if (step := steps.get(label))
        else ChartPoint(period, None, None)
        for period, label in enumerate(labels)
    ]
    name = "change" if word.over_time else "difference"
    caption = (
        f"Each {_unit(word)} against {lead.earlier}, with 95% intervals. "
        f"{filled_points_key(word.over_time)} {THRESHOLD_KEY}"
    )
    spec = by_period(
        labels,
        [estimates],
        [markers.NOT_CHANGED, markers.CHANGED],
        axis={"title": name.capitalize(), "values": [0, 0.25, 0.5, 0.75, 1], "format": ".2f"},
        top=1,
        over_time=word.over_time,
        remarks={
            each.period: "base of comparison" if labels[each.period] == lead.earlier else _TOO_FEW
            for each in estimates
            if each.value is None
        },
        beneath=[dashed_line("y", word.method.change_threshold)],
    )
    return Chart(name, caption, spec)


def usages_of(word: WordChange) -> list[tuple[int, Quotation]]:
    """Every usage of the word's samples, with the position of its period."""
    return [(n, usage) for n, period in enumerate(word.periods) for usage in period.usages]


def mapped_usages(word: WordChange) -> list[int]:
    """The positions in `usages_of` of the map's points, in the order in which they are drawn."""
    placed = [n for n, (_, usage) in enumerate(usages_of(word)) if usage.x is not None]
    count = min(len(placed), _MOST_POINTS)
    return [placed[point * len(placed) // count] for point in range(count)]


def map_chart(
    word: WordChange, colouring: Literal["sense", "period"], has_legend: bool = True
) -> Chart | None:
    """The usages as points, with those that are alike close together."""
    usages = usages_of(word)
    mapped = [usages[position] for position in mapped_usages(word)]
    if not mapped:
        return None
    if colouring == "sense":
        senses = sorted({usage.sense for _, usage in mapped}, key=lambda n: (n is None, n))
        kinds = [senses.index(usage.sense) for _, usage in mapped]
        drawn = [markers.sense_marker(sense) for sense in senses]
        all_names = _sense_names(word)
        names = ["no sense" if sense is None else all_names[sense] for sense in senses]
    else:
        kinds = [period for period, _ in mapped]
        drawn, names = markers.period_markers(len(word.periods)), _labels(word)
    scale = {"domain": [-0.03, 1.03], "nice": False, "zero": False}
    place = {axis: field(axis, scale=scale, axis=None) for axis in "xy"}
    rows = [
        {"x": usage.x, "y": usage.y, "kind": kind}
        for (_, usage), kind in zip(mapped, kinds, strict=True)
    ]
    spec: Spec = points(drawn, place, has_legend) | {
        "width": _MAP_SIDE,
        "height": _MAP_SIDE,
        "view": {"stroke": markers.RULE},
        "params": [texts_parameter("names", names)],
        "data": {"values": rows},
    }
    if has_legend and colouring == "period" and word.over_time:  # years are short, and may be many
        spec["encoding"]["shape"]["legend"]["columns"] = 3
    of_all = f" of the {len(usages):,}" if len(mapped) < len(usages) else ""
    caption = (
        f"{len(mapped):,}{of_all} usages. Those that the model finds alike lie close together; "
        "the axes are the first two principal components."
    )
    if colouring == "sense" and has_legend:
        caption += f" {_who_labelled(word)}"
    return Chart(f"map by {_unit(word) if colouring == 'period' else 'sense'}", caption, spec)


def _unit(word: WordChange) -> str:
    return "period" if word.over_time else "group"


def _labels(word: WordChange) -> list[str]:
    return [period.label for period in word.periods]


def _sense_names(word: WordChange) -> Sequence[str]:
    """The user's name for each sense, or its number and the words that stand near it."""
    return [
        title
        if sense.name or not sense.collocates
        else f"{title}: {', '.join(sense.collocates[:_LABEL_WORDS])}"
        for title, sense in zip(sense_titles(word), word.senses, strict=True)
    ]


def _who_labelled(word: WordChange) -> str:
    labellers = [usage.labelled_by for _, usage in usages_of(word)]
    by_user, by_model = labellers.count("user"), labellers.count("model")
    if by_user:
        return f"Usages labelled by the user: {by_user:,}; by the model: {by_model:,}."
    if any(sense.name for sense in word.senses):
        return "The model labelled the usages, following the user’s examples."
    return "The senses are model-labelled."
