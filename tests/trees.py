"""Annotated sentences, written briefly."""

from udpipe_swap import Sentence


def tree(words):
    """From words such as `ran/VERB/0/root`, with FEATS as a fifth part if they matter."""
    rows = [[*word.split("/"), "_"] for word in words.split()]
    sentence = Sentence.of([row[0] for row in rows])
    sentence.lemmas = [form.lower() for form in sentence.forms]
    sentence.upos, heads, sentence.deprels, sentence.feats = (
        [row[column] for row in rows] for column in range(1, 5)
    )
    sentence.heads = list(map(int, heads))
    sentence.comments = ["# sent_id = 1", f"# text = {sentence.text}"]
    return sentence
