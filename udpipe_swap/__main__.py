"""`python -m udpipe_swap`, the same as `udpipe-swap`."""

from udpipe_swap.cli.main import main

if __name__ == "__main__":
    main()
