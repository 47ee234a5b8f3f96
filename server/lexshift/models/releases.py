"""Where to get a model revision that an earlier release shipped, for the messages that need one."""

_SOURCE_OF_0_1 = "lexshift 0.1.0 (commit 6a1ed37)"
_FOLDERS_IN_0_1 = {
    "d333a1659818": "base",
    "3205ffab7585": "large",
    "0e3182c66297": "deepmistake",
    "1024db1f49a1": "willgo-en",
    "bd438f3a4fdc": "willgo-multi",
    "755fdc590f68": "earlier/large-755fdc590f68",
    "4b3f64390f12": "earlier/deepmistake-4b3f64390f12",
}


def where_released(revision: str) -> str | None:
    """The folder and release that hold this revision; None if lexshift never shipped it."""
    if folder := _FOLDERS_IN_0_1.get(revision):
        return f"server/lexshift/models/bundles/{folder} in the source of {_SOURCE_OF_0_1}"
    return None
