"""`python -m tosa_compliance`: the `tosa-check` command, for when it is not on the path."""

import signal
import sys

from . import _native


def main() -> int:
    """Run the command with this process's arguments, and return its exit status."""
    # Python's handler would wait until the command returns. An ignored signal stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run(["tosa-check", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
