"""A tiny English treebank, made from templates (model-labelled)."""

import random

NOUNS = ["dog", "cat", "bird", "boat", "book", "friend", "garden", "letter", "river", "window"]
VERBS = ["like", "watch", "need", "paint", "find", "help"]
ADJECTIVES = ["old", "small", "green", "quiet"]


def _noun(draw):
    lemma = draw.choice(NOUNS)
    if draw.random() < 0.5:
        return f"{lemma} {lemma} NOUN NN Number=Sing"
    return f"{lemma}s {lemma} NOUN NNS Number=Plur"


def _rows(draw):
    """FORM LEMMA UPOS XPOS FEATS HEAD DEPREL, or an id range and its FORM."""
    verb, adjective = draw.choice(VERBS), draw.choice(ADJECTIVES)
    past, the = f"{verb.rstrip('e')}ed {verb} VERB VBD Tense=Past", "the DET DT Definite=Def"
    return draw.choice(
        [
            [
                f"The {the} 2 det",
                f"{_noun(draw)} 3 nsubj",
                f"{past} 0 root",
                f"the {the} 6 det",
                f"{adjective} {adjective} ADJ JJ _ 6 amod",
                f"{_noun(draw)} 3 obj",
                ". . PUNCT . _ 3 punct",
            ],
            [
                "We we PRON PRP _ 4 nsubj",
                "2-3 don't",
                "do do AUX VBP _ 4 aux",
                "n't not PART RB _ 4 advmod",
                f"{verb} {verb} VERB VB _ 0 root",
                f"{_noun(draw)} 4 obj",
                "! ! PUNCT . _ 4 punct",
            ],
            # The phrase at the end belongs to the subject, so its arc crosses the verb's.
            [
                f"The {the} 2 det",
                f"{_noun(draw)} 3 nsubj",
                "arrived arrive VERB VBD Tense=Past 0 root",
                "of of ADP IN _ 6 case",
                f"the {the} 6 det",
                f"{_noun(draw)} 2 nmod",
                ". . PUNCT . _ 3 punct",
            ],
        ]
    )


def treebank(sentences, seed=0):
    draw, blocks = random.Random(seed), []
    for number in range(1, sentences + 1):
        rows, lines, forms, word, covered = _rows(draw), [], [], 0, 0
        for place, row in enumerate(rows):
            cells = row.split()
            misc = "SpaceAfter=No" if place == len(rows) - 2 else "_"
            if len(cells) == 2:
                lines.append("\t".join([*cells, *"_" * 8]))
                forms.append(cells[1])
                covered = int(cells[0].split("-")[1])
                continue
            word += 1
            lines.append("\t".join([str(word), *cells, "_", misc]))
            forms += [cells[0]] * (word > covered)
        text = " ".join(forms[:-1]) + forms[-1]
        blocks.append("\n".join([f"# sent_id = {number}", f"# text = {text}", *lines]) + "\n\n")
    return "".join(blocks)


SMALL_NETWORK = """
lexicon = false
[network]
word_width = 16
piece_width = 16
character_width = 16
filters = 16
feature_width = 16
layers = 2
units = 32
tag_hidden = 32
move_hidden = 32
relation_hidden = 32
arc_width = 16
"""
RECIPE = (
    SMALL_NETWORK
    + """
[parser]
epochs = 12
learning_rate = 0.01
[native_tokenizer]
epochs = 8
[stanza]
tokenizer_steps = 300
tagger_steps = 250
tokenizer_flags = "--hidden_dim 16 --emb_dim 16 --lr0 0.02 --max_seqlen 100"
mwt_flags = "--hidden_dim 16 --emb_dim 8 --num_epoch 3"
tagger_flags = '''--hidden_dim 16 --char_hidden_dim 16 --char_emb_dim 8 --transformed_dim 8
  --word_emb_dim 16 --deep_biaff_hidden_dim 16 --composite_deep_biaff_hidden_dim 8 --lr 0.02'''
"""
)
