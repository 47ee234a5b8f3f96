"""A sentence-transformers folder in the manner of XL-LEXEME and XL-DURel."""

from pathlib import Path

from lexshift.models.backbone import CONFIG_FILE, TOKENIZER_FILE
from lexshift.models.heads import VectorHead
from lexshift.models.manifest import PairArchitecture
from lexshift.scoring.calibration import HIGHEST_SCORE, LOWEST_SCORE, Calibration
from lexshift.text.errors import InputError
from lexshift.training.importers.foreign import ForeignModel, read_json, read_tensors

MODULES_FILE = "modules.json"
_MARKERS = ("<t>", "</t>")
_MAX_TOKENS = 128


def read_xl_lexeme(folder: Path) -> ForeignModel:
    """Read a transformer that is followed by mean pooling."""
    listed = read_json(folder / MODULES_FILE, list)
    modules = {each["type"].rpartition(".")[2]: folder / each["path"] for each in listed}
    if modules.keys() - {"Normalize"} != {"Transformer", "Pooling"}:
        raise InputError(
            f"{folder / MODULES_FILE}: only a Transformer and its Pooling can be imported, "
            f"not {', '.join(modules)}"
        )
    pooling = read_json(modules["Pooling"] / CONFIG_FILE)
    modes = {key for key, value in pooling.items() if key.startswith("pooling_mode") and value}
    if modes != {"pooling_mode_mean_tokens"} and pooling.get("pooling_mode") != "mean":
        raise InputError(f"{modules['Pooling']}: only mean pooling can be imported")
    transformer = modules["Transformer"]
    config, settings = (
        read_json(transformer / CONFIG_FILE),
        transformer / "sentence_bert_config.json",
    )
    length = read_json(settings).get("max_seq_length") if settings.exists() else None
    window = (length or _MAX_TOKENS) - 2
    return ForeignModel(
        description="sentence-transformers model that marks its word, as XL-LEXEME does",
        config=transformer / CONFIG_FILE,
        tokenizer=transformer / TOKENIZER_FILE,
        encoder=read_tensors(transformer),
        head=VectorHead(config["hidden_size"]).state_dict(),  # which only normalises
        architecture=PairArchitecture(
            kind="bi-encoder",
            layers=config["num_hidden_layers"],
            side_tokens=window,
            max_tokens=window,
            whole_if_it_fits=True,
            pooling="all",
            markers=_MARKERS,
        ),
        # A line, so that mean scores rank words as the published mean cosine does.
        calibration=Calibration(similarities=(-1, 1), scores=(LOWEST_SCORE, HIGHEST_SCORE)),
    )
