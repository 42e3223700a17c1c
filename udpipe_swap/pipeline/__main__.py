"""`python -m udpipe_swap.pipeline`, the same command as `udpipe-swap parse`."""

import sys

from udpipe_swap.cli.main import main

if __name__ == "__main__":
    main(["parse", *sys.argv[1:]])
