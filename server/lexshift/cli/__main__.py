"""`python -m lexshift.cli`, for launchers such as `accelerate launch`."""

import sys

from lexshift.cli.main import main

sys.exit(main())
