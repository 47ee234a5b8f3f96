"""Writes a run as one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Self

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lexshift.cli.output.console import one_line
from lexshift.cli.output.ranking import excerpt, lead_comparison, share_over_line
from lexshift.cli.output.report.methods import methods_paragraph
from lexshift.cli.run_record import RunRecord
from lexshift.client import Comparison, Quotation, WordChange
from lexshift.corpus.words import NO_LANGUAGE

_QUOTED_CHARACTERS = 160  # on each side of the word


@dataclass(frozen=True)
class Axis:
    """One scale of shifts for the whole page."""

    low: float
    high: float

    @classmethod
    def covering(cls, changes: Sequence[WordChange]) -> Self:
        values = [0.0, 0.5, *(change.drift.line for change in changes if change.drift)]
        for comparison in (each for change in changes for each in change.comparisons):
            values.append(comparison.shift or 0)
            if interval := comparison.shift_interval:
                values += [interval.low, interval.high]
        margin = (max(values) - min(values)) / 30
        return cls(min(values) - margin, max(values) + margin)

    def at(self, value: float) -> str:
        return f"{100 * (value - self.low) / (self.high - self.low):.1f}%"


def write_report(path: Path, ranked: Sequence[WordChange], record: RunRecord) -> None:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"lead": lead_comparison, "course": _course, "excerpt": _excerpt}
    environment.filters |= {"line": one_line, "figure": _figure}
    style, script = (
        files(__package__).joinpath("assets", name).read_text("utf-8")
        for name in ("report.css", "report.js")
    )
    page = environment.get_template("report.html").render(
        words=ranked,
        record=record,
        record_json=record.model_dump_json(indent=2),
        language="" if record.corpus.language == NO_LANGUAGE else record.corpus.language,
        axis=Axis.covering(ranked),
        share_over_line=share_over_line(ranked),
        methods=methods_paragraph(ranked, record),
        style=Markup(style),
        script=Markup(script),
        # The page's policy lets no other script run.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_text(page, "utf-8", newline="")


def _course(change: WordChange) -> list[Comparison]:
    """Each later period against the first that has enough usages."""
    scored = [each for each in change.comparisons if each.shift is not None]
    return [each for each in scored if each.earlier == scored[0].earlier]


def _excerpt(quotation: Quotation) -> tuple[str, str, str]:
    return excerpt(quotation, _QUOTED_CHARACTERS)


def _figure(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:z.{digits}f}".replace("-", "−")
