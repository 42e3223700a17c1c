from udpipe_swap.model.lemmas.guesser import Tables

LONGEST_FORM: int
LONGEST_ENDING: int
LONGEST_START: int
LONGEST_ADDITION: int

class Candidates:
    def __init__(self, tables: Tables, takes_two_steps: bool = True) -> None: ...
    def in_lexicon(self, form: str) -> str | None: ...
