#!/bin/sh
# Rebuilds the bundled Swedish pack: sv.sh UD_2.16_DIR TALBANKEN_UD1_TRAIN EUROPARL_TXT WORK_DIR
set -eu
ud=$1 old_talbanken=$2 europarl=$3 work=$4
talbanken="$ud/UD_Swedish-Talbanken/sv_talbanken-ud-dev.conllu"
pud="$ud/UD_Swedish-PUD/sv_pud-ud-test.conllu"

# The 2015 annotation follows other guidelines, so it goes in under a name of its own.
mkdir -p "$work"
# One of its trees has no single root.
awk 'BEGIN { RS = ""; ORS = "\n\n" } gsub(/\t0\t[a-z]/, "&") == 1' "$old_talbanken" \
    > "$work/sv_talbanken2015-train.conllu"
python -m udpipe_swap train "$talbanken" "$pud" "$work/sv_talbanken2015-train.conllu" \
    --encoder xlmr --epochs 2 --stages segmenter,parser --threads 1 --licence "CC BY-SA 4.0" \
    --output "$work/teacher"
python -m udpipe_swap train "$talbanken" "$pud" --teacher "$work/teacher" \
    --unlabelled "$old_talbanken" --unlabelled "$europarl" --config "$(dirname "$0")/sv.toml" \
    --threads 1 --output "$work/sv"
