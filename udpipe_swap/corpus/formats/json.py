"""JSON output: a sentence a line."""

import json
from typing import Any

from udpipe_swap.corpus.sentence import BLANK, Sentence

# JSON allows these raw, but many readers of lines would break at them.
_LINE_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def sentence_to_dict(sentence: Sentence) -> dict[str, Any]:
    words: list[dict[str, Any]] = [word.to_dict() for word in sentence.words]
    for word in words if sentence.extra else ():
        word["fields"] = sentence.word(word["id"]).fields
    fields = sentence.fields
    return {
        "sent_id": sentence.sent_id,
        "text": sentence.comment("text") or sentence.text,
        "comments": sentence.comments,
        "words": words,
        "multiword_tokens": [
            {
                "first": t.first,
                "last": t.last,
                "form": t.form,
                "misc": None if t.misc == BLANK else t.misc,
            }
            for t in sentence.multiwords
        ],
        "empty_nodes": [line for _, line in sentence.empty_nodes],
    } | ({"fields": fields} if fields else {})


def write_json(sentence: Sentence) -> str:
    line = json.dumps(sentence_to_dict(sentence), ensure_ascii=False)
    return line.translate(_LINE_SEPARATORS) + "\n"
