#!/bin/sh
# Rebuilds one of the packs en (with en-xlmr), fr and pt, and puts it in place in this checkout.
# Usage: distilled.sh LANGUAGE UD_2.16_DIR EUROPARL_TXT WORK_DIR
set -eu
language=$1 ud=$2 europarl=$3 work=$4 here=$(dirname "$0")
set -- "$ud"/*/"$language"_*-ud-test.conllu
test=$1 student="$work/$language" teacher="$work/$language-xlmr"
text="$work/${language}_europarl.txt"
train() {
    python -m udpipe_swap train "$(dirname "$test")" --threads 1 "$@"
}
release() {
    python "$here/../release.py" "$@" "$test" \
        --command "resources/recipes/distilled.sh $language UD_2.16_DIR EUROPARL_TXT WORK_DIR"
}

# NLTK's Europarl splits the English 's in two, and holds one sentence of Sequoia's test set.
mkdir -p "$work"
sed -e "s/ ' s /'s /g" -e '/commodités élémentaires/d' "$europarl" >"$text"

train --config "$here/$language.toml" --stages tokenizer,mwt,segmenter --output "$student"
[ -d "$teacher" ] || cp -R "$student" "$teacher"
if [ "$language" = en ]; then
    train --encoder xlmr --adapters --epochs 3 --stages parser,segmenter --output "$teacher"
    release --notes "It learnt from the train file, and from XLM-R's pretraining." "$teacher"
    set -- --bundle
else
    [ "$language" = pt ] && epochs=2 || epochs=3
    train --encoder xlmr --adapters --epochs $epochs --stages parser --output "$teacher"
    set --
fi
train --teacher "$teacher" --unlabelled "$text" --config "$here/$language.toml" --output "$student"
notes="It learnt from the train file, and from Europarl (Philipp Koehn) as labelled by an XLM-R parser"
release --notes "$notes that was trained on that same file." "$@" "$student"
