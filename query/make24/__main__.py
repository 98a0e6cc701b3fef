import os
import signal


def main() -> None:
    """Loading the command line takes a moment, in which Ctrl-C has nothing to tidy up."""
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    from make24 import cli

    cli.main()


if __name__ == "__main__":
    main()
