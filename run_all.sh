#!/bin/sh
# Train, parse and score every treebank of a UD release: ./run_all.sh UD_DIR OUT_DIR [--help]
# It uses $PYTHON, or else the active virtual environment, or else this checkout's .venv.
set -eu
own="$(dirname "$0")/.venv/bin/python"
if [ -z "${PYTHON:-}${VIRTUAL_ENV:-}" ] && [ -x "$own" ]; then
    PYTHON="$own"
fi
# -P keeps an unbuilt checkout in the working folder from hiding the installed package.
exec "${PYTHON:-python3}" -P -m udpipe_swap run-all "$@"
