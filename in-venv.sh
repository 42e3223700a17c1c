#!/bin/sh
# Runs a command in this checkout's .venv, which is made and filled when it is missing or stale.
# Usage: ./in-venv.sh python -m udpipe_swap.pipeline --lang sv raw.txt
set -eu
home="$(cd "$(dirname "$0")" && pwd)"
venv="$home/.venv"
case "${1:?give a command, such as python or pytest}" in
    pytest | ruff | mypy | lint-imports) wanted=development extras="[test,lint]" ;;
    *) wanted=product extras="" ;;
esac
changed() {
    find "$home/pyproject.toml" "$home/setup.py" "$home/udpipe_swap" -newer "$venv/$wanted" \
        \( -name '*.toml' -o -name setup.py -o -name '*.pyx' -o -name '*.pxd' -o -name '*.[ch]' \)
}
if [ ! -e "$venv/$wanted" ] || [ -n "$(changed)" ]; then
    echo "Installing into $venv, which takes a few minutes." >&2
    [ -x "$venv/bin/python" ] || "${PYTHON:-python3}" -m venv "$venv" >&2
    # The release of torch that the project is tested with.
    "$venv/bin/python" -m pip install --quiet torch==2.13.0 --editable "$home$extras" >&2
    touch "$venv/product" "$venv/$wanted"
fi
PATH="$venv/bin:$PATH" VIRTUAL_ENV="$venv" exec "$@"
