"""The list of commands, and the parser that Cyclopts makes of their options."""

from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, CycloptsError, Group, Parameter

from lexshift.cli.errors import UsageError
from lexshift.cli.options import corpus, serve, tables, training

# The command `name` is run by `lexshift.cli.commands.name.run`, which is given its options.
_COMMANDS: dict[str, dict[str, type]] = {
    "Study a corpus": {
        "demo": corpus.DemoOptions,
        "index": corpus.IndexOptions,
        "documents": corpus.DocumentsOptions,
        "concordance": corpus.ConcordanceOptions,
        "change": corpus.ChangeOptions,
        "scan": corpus.ScanOptions,
        "replay": corpus.ReplayOptions,
    },
    "Score a table": {"score": tables.ScoreOptions, "contexts": tables.ContextsOptions},
    "Run a service": {"serve": serve.ServeOptions, "export": training.ExportOptions},
    "Make and measure models": {
        "data": training.DataOptions,
        "train": training.TrainOptions,
        "calibrate": training.CalibrateOptions,
        "import": training.ImportOptions,
        "eval": training.EvalOptions,
        "ablate": training.AblateOptions,
    },
}


def make_app() -> App:
    """The parser. Calling one of its commands only builds that command's options."""
    app = App(
        name="lexshift",
        help="Which words changed meaning, and how alike two usages of a word are.",
        version=lambda: f"lexshift {version('lexshift')}",
        help_format="plaintext",
        default_parameter=Parameter(
            negative=(), allow_repeating=True, json_list=False, json_dict=False
        ),
        result_action="return_value",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    for title, commands in _COMMANDS.items():
        group = Group.create_ordered(title)
        for position, (name, options) in enumerate(commands.items()):
            app.command(options, name=name, group=group, sort_key=position)
    app.register_install_completion_command(help="Set up completion by the Tab key in your shell.")
    return app


def parse_options(arguments: Sequence[str]) -> object | None:
    """The options of the command that was typed; None if all is done, as after `--help`."""
    if not arguments:
        raise UsageError("give a command; `lexshift --help` lists them")
    try:
        options: object | None = make_app()(list(arguments))
    except CycloptsError as error:
        raise UsageError(str(error)) from error
    return options
