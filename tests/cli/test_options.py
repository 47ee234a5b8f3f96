import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexshift.cli.app import make_app, parse_options
from lexshift.cli.options.serve import ServeOptions
from lexshift.cli.options.values import parse_periods
from lexshift.text.periods import Years, check_periods

PERIODS = ("--periods", "1800-1899,1900-1999")


def test_options_are_typed_and_may_stand_anywhere():
    options = parse_options(
        ["change", "--format=JSON", "my.index", "[a]", *PERIODS, "1984", "--seed", "-3", "b c"]
    )
    assert (options.corpus, options.words) == ("my.index", ("[a]", "1984", "b c"))
    assert (options.format, options.seed, options.drift) == ("json", -3, False)
    assert options.periods == (Years(1800, 1899), Years(1900, 1999))
    options = parse_options(["ablate", "--out", "o", "--figure", "1", "--figure", "3"])
    assert (options.out, options.figure) == (Path("o"), (1, 3))


def test_options_of_serve_come_from_flags_or_variables(monkeypatch):
    variables = {
        "PRELOAD": "a, b",
        "BUNDLE": "/my models/a:1",
        "OFFER": "c",
        "MAX_STREAMS": " 7",
        "ALLOW_INSECURE": "False",
        "ALLOW_OPEN_METRICS": "yes",
        "TLS_CERT": "",
        "CORPUS": "a,b.index",
        "TRITON": ":8001,dns:triton:8001",
        "TRITON_PORT": "tcp://10.0.0.1:8001",  # as Kubernetes sets it for a service
    }
    for name, value in variables.items():
        monkeypatch.setenv(f"LEXSHIFT_{name}", value)
    monkeypatch.delenv("LEXSHIFT_CACHE_MIB")
    assert parse_options(["serve", "--offer=d"]) == ServeOptions(
        preload=("a", "b"),
        bundle=("/my models/a:1",),
        offer=("d",),
        max_streams=7,
        allow_open_metrics=True,
        corpus=Path("a,b.index"),
        triton=("127.0.0.1:8001", "dns:triton:8001"),
    )


def test_every_option_of_serve_has_the_variable_of_its_name():
    arguments = make_app()["serve"].assemble_argument_collection()
    assert [each.parameter.env_var for each in arguments] == [
        (f"LEXSHIFT_{field.name.upper()}",) for field in fields(ServeOptions)
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ((), "give a command"),
        (("chnage",), 'Did you mean "change"'),
        (("scan", "c"), "say what to compare"),
        (("scan", "c", "--periods", "1800-1899", "--where", "a=b"), "say what to compare"),
        (("scan", "c", "--compare", "party=Whig"), "two values or more"),
        (("scan", "c", "--compare", "a=1,2", "--compare", "b=1,2"), "one column"),
        (("scan", "c", "--compare", "a=1,2", "--where", "A=1"), "both --compare and --where"),
        (("scan", "c", *PERIODS, "--where", "party"), "a column and values"),
        (("scan", "c", *PERIODS, "--sample-size", "0"), "above 0, or all"),
        (("scan", "c", *PERIODS, "--rank-by", "size"), "change, compare, shift, sense_change"),
        (("scan", "c", *PERIODS, "--format", "xml"), "table, csv, json"),
        (("scan", "c", *PERIODS, "--candidates", "0"), "--candidates"),
        (("scan", "c", *PERIODS, "--colour"), "--colour"),
        (("scan", "c", "--periods", "1800s,1900s"), "'1800s' is not a year"),
        (("serve", "--listen", "nowhere"), "is not like 127.0.0.1:50051"),
        (("serve", "--drain-seconds", "nan"), "--drain-seconds"),
    ],
)
def test_a_wrong_option_is_one_line_and_status_2(lexshift, command, message):
    status, out, err = lexshift(*command)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err


def test_a_wrong_variable_is_named(lexshift, monkeypatch):
    monkeypatch.setenv("LEXSHIFT_MAX_STREAMS", "0")
    status, _, err = lexshift("serve")
    assert (status, "LEXSHIFT_MAX_STREAMS" in err) == (2, True)


def test_the_version_is_printed(lexshift):
    status, out, _ = lexshift("--version")
    assert (status, out.split()[0]) == (0, "lexshift")


@pytest.mark.slow
def test_help_and_completion_import_nothing_heavy():
    script = """
import sys
from lexshift.cli.app import make_app
from lexshift.cli.main import main
assert main(["train", "--help"]) == main(["change", "--help"]) == 0
assert "--sample-size" in make_app().generate_completion(shell="bash")
assert not {"torch", "numpy", "pydantic"} & sys.modules.keys()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "--keep-stages" in result.stdout


@given(st.text("0123456789-–:./,; ٣x", max_size=30) | st.text(max_size=30))
def test_any_text_gives_periods_or_a_message(text):
    try:
        periods = parse_periods(text)
    except ValueError as error:
        message = str(error)
    else:
        assert parse_periods(",".join(map(str, periods))) == periods
        return
    assert "like 1790-1900" in message or "step" in message


@given(st.integers(0, 9000), st.integers(1, 60), st.integers(2, 15), st.sampled_from("-–:"))
def test_steps_cover_their_range_without_gap_or_overlap(first, step, count, dash):
    last = first + step * count
    periods = parse_periods(f" {first} {dash} {last} / {step};")
    check_periods(periods)
    years = [year for period in periods for year in range(period.first, period.last + 1)]
    assert years == list(range(first, last + 1))
