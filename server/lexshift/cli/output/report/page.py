"""A run as one HTML page that needs nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lexshift.analysis.query import MAX_LABEL_CHARACTERS
from lexshift.cli.output import wording
from lexshift.cli.output.console import one_line
from lexshift.cli.output.figures.markers import sense_marker
from lexshift.cli.output.figures.ranking_chart import Ranking
from lexshift.cli.output.figures.word_charts import against_base, map_chart, usages_of, word_charts
from lexshift.cli.output.ranking import excerpt, lead_comparison
from lexshift.cli.output.report.methods import methods_paragraph, selection_words
from lexshift.cli.output.report.script_data import script_data, writing_direction
from lexshift.cli.output.turnover import turnover_lists
from lexshift.cli.run_record import RunRecord
from lexshift.client import WordChange, WordTurnover
from lexshift.corpus.words import NO_LANGUAGE

# The first release wrote no generator, so its reports are known by their title.
_SIGNATURES = (b'<meta name="generator" content="lexshift', b"<title>Change of meaning, ")
_POLICY = b"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-"
_SCRIPTS = ("elements", "ranking", "edits", "map", "senses", "concordance", "saving", "main")
_STYLES = ("page", "workbench", "media")
_MAX_LISTED_WORDS = 200  # of those that are new, or gone, at one boundary


def render_report(
    ranked: Sequence[WordChange], record: RunRecord, turnover: Sequence[WordTurnover] | None = None
) -> str:
    """The page for words in the order of their ranking. They need their usages.

    `turnover` has the new and gone words, if they were looked for.
    """
    language = "" if record.corpus.language == NO_LANGUAGE else record.corpus.language
    script = _joined("scripts", [f"{name}.js" for name in _SCRIPTS])
    return (
        _environment()
        .get_template("report.html")
        .render(
            words=ranked,
            ranking=Ranking(ranked, record.settings.rank_by),
            record=record,
            record_json=record.model_dump_json(indent=2),
            language=language,
            max_name_characters=MAX_LABEL_CHARACTERS,
            selection=selection_words(record),
            methods=methods_paragraph(ranked, record, turnover is not None),
            turnover=turnover,
            max_listed_words=_MAX_LISTED_WORDS,
            data=script_data(ranked, record) | {"language": language},
            style=Markup(_joined("styles", [f"{name}.css" for name in _STYLES])),
            script=Markup(script),
            # The page's policy lets no other script run.
            script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
        )
    )


def is_report(head: bytes) -> bool:
    """Whether a file that starts with these bytes is a report that lexshift wrote."""
    return _POLICY in head and any(signature in head for signature in _SIGNATURES)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {
        "line": one_line,
        "direction": writing_direction,
        "number": wording.number,
        "interval": wording.interval_words,
        "counted": wording.counted,
    }
    environment.globals |= {
        "wording": wording,
        "excerpt": excerpt,
        "turnover_lists": turnover_lists,
        "count_before_attestation": _count_before_attestation,
        "lead_of": lead_comparison,
        "against_base": against_base,
        "word_charts": word_charts,
        "map_chart": map_chart,
        "sense_marker": sense_marker,
    }
    return environment


def _count_before_attestation(word: WordChange, sense: int) -> int:
    """Sampled usages of a sense that are older than its first attestation, and seem to belie it."""
    first = word.senses[sense].first_attestation
    years = (usage.year for _, usage in usages_of(word) if usage.sense == sense)
    return sum(year < first.year for year in years if first and first.year and year)


def _joined(folder: str, names: Sequence[str]) -> str:
    assets = files(__package__) / "assets" / folder
    return "\n".join((assets / name).read_text("utf-8") for name in names)
