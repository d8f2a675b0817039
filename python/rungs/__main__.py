"""`python -m rungs` is the `rungs` program."""

import sys

from ._commands import wait_for

sys.exit(wait_for(sys.argv[1:], stdout=None)[0])
