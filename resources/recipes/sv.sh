#!/bin/sh
# Rebuilds the Swedish packs, sv and sv-xlmr, and puts them in place in this checkout.
# Usage: sv.sh UD_2.16_DIR TALBANKEN_UD1_TRAIN EUROPARL_TXT WORK_DIR
set -eu
ud=$1 old_talbanken=$2 europarl=$3 work=$4
talbanken="$ud/UD_Swedish-Talbanken/sv_talbanken-ud-dev.conllu"
pud="$ud/UD_Swedish-PUD/sv_pud-ud-test.conllu"
old="$work/sv_talbanken2015-train.conllu"
train() {
    python -m udpipe_swap train "$talbanken" "$pud" "$@" --threads 1 --licence "CC BY-SA 4.0"
}

# Even converted, the 2015 annotation differs from today's, so it goes in under a name of its own.
mkdir -p "$work"
python "$(dirname "$0")/talbanken2015.py" "$old_talbanken" "$old"

train "$old" --stages tokenizer,segmenter --output "$work/sv"
[ -d "$work/first" ] || cp -R "$work/sv" "$work/first"
train "$old" --encoder xlmr --adapters --epochs 1 --stages parser --output "$work/first"
train --init "$work/first" --encoder xlmr --adapters --epochs 4 --output "$work/sv-xlmr"
train --teacher "$work/sv-xlmr" --unlabelled "$old" --unlabelled "$europarl" \
    --config "$(dirname "$0")/sv.toml" --stages parser,tagger,lemmatizer --output "$work/sv"

release() {
    python "$(dirname "$0")/../release.py" "$@" "$ud/UD_Swedish-Talbanken/sv_talbanken-ud-test.conllu" \
        "$ud/UD_Swedish-LinES/sv_lines-ud-test.conllu" \
        --command "resources/recipes/sv.sh UD_2.16_DIR TALBANKEN_UD1_TRAIN EUROPARL_TXT WORK_DIR"
}
gold="The gold data is Talbanken's dev file, less the 50 sentences that serve as dev here, and PUD,"
gold="$gold both of UD 2.16."
teacher="Before those, the XLM-R parser had one pass over Talbanken's training sentences as annotated"
teacher="$teacher in January 2015, converted by rule, as a treebank of its own."
text="That parser, sv-xlmr, was the teacher. It labelled those sentences and Europarl (Philipp Koehn):"
lines="LinES is an out-of-domain test only."
release --notes "$gold $teacher $lines" "$work/sv-xlmr"
release --notes "$gold $teacher $text 250,000 words in all. $lines" --bundle "$work/sv"
