"""The `spirel` command."""

import signal
import sys

from spirel import _native


def main() -> int:
    # Python would only note a Ctrl-C, and look at that once the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
