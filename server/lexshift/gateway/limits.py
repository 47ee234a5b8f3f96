"""The largest WordChange call that the gateway takes. `ListModels` publishes these."""

MAX_PERIODS = 50  # five centuries by decade
MAX_SAMPLE_SIZE = 1000  # ten times the paper's; pairs grow with its square
MAX_USAGES = 200_000
MAX_CALL_BYTES = 128 * 2**20
MAX_LABEL_CHARACTERS = 200
