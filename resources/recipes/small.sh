#!/bin/sh
# Rebuilds one of the packs af, el, hu, la, tr and vi, and publishes it in this checkout.
# Usage: small.sh LANGUAGE UD_2.16_DIR WORK_DIR
set -eu
language=$1 ud=$2 work=$3 here=$(dirname "$0")
set -- "$ud"/*/"$language"_*-ud-train.conllu
stem=${1%-train.conllu}
case $language in
hu | vi)
    set -- "$1" "$stem-dev.conllu"
    notes="The dev file is large beside the train file, so it learnt from both, less a tenth that"
    notes="$notes serves as dev here."
    ;;
*)
    set -- "$(dirname "$1")"
    notes="It learnt from the train file alone."
    ;;
esac
[ "$language" = vi ] && config=vi || config=small
python -m udpipe_swap train "$@" --config "$here/$config.toml" --threads 1 --output "$work/$language"
python "$here/../release.py" "$work/$language" "$stem-test.conllu" --notes "$notes" \
    --command "resources/recipes/small.sh $language UD_2.16_DIR WORK_DIR"
