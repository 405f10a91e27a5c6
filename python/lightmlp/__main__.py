"""The `lightmlp` command."""

import signal
import sys

from ._lightmlp import command


def main() -> None:
    # Python's handler would only note Ctrl-C, and the command has its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(command(sys.argv))


if __name__ == "__main__":
    main()
