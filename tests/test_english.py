"""The bundled English pack on everyday text. The expected divisions are model-labelled."""

import pytest

from tests.support import assert_valid
from udpipe_swap import Pipeline

PARAGRAPHS = [
    ["Council backs new bridge after long delay"],
    [
        "Dr. Ellis, who chairs the transport committee, said work would start on Jan. 15.",
        "The U.S. firm that won the contract didn't respond to a request for comment.",
        "Costs have risen by 8.2% since then, e.g. for steel and labour.",
    ],
    ["Hi Sam,"],
    ["Could you resend it to office@example.org?", "Let's meet at 10:30 tomorrow."],
    ["“Where are you going?” she asked."],
    ["“Out,” he said.", "“I’ll be back before it’s dark.", "Don’t wait up!”"],
    ["‘That isn’t fair,’ said the boy.", "‘You promised.’"],
    ["Prof. J. R. Smith gives a tour at noon."],
]
LIST = ["Things to pack:", "• a warm coat", "• No hidden fees"]


@pytest.mark.parametrize("fast", [False, True])
def test_news_an_email_dialogue_and_a_list(fast):
    text = "\n\n".join([*map(" ".join, PARAGRAPHS), "\n".join(LIST)])
    document = Pipeline("English", fast=fast)(text)
    assert_valid(document.to_conllu())
    assert [s.text for s in document] == [line for lines in (*PARAGRAPHS, LIST) for line in lines]
    forms = {form for sentence in document for form in sentence.forms}
    assert forms >= {"Dr.", "Jan.", "U.S.", "n't", "8.2", "e.g.", "10:30", "’ll", "n’t", "’"}
