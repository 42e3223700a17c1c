"""Finding the verbs' stems in a lexicon, and the words that only look like verbs with clitics."""

from collections import Counter, defaultdict
from functools import partial

import numpy as np

from udpipe_swap.model.language_facts import fact
from udpipe_swap.tokenization.enclitics import Enclitics, Grammar
from udpipe_swap.tokenization.word_list import WordList, word_keys
from udpipe_swap.training.words.affixes import Reading
from udpipe_swap.training.words.sources import WordSources

NO_ENCLITICS = Enclitics(Grammar())
# A noun that only ends as a verb does has fewer of a conjugation's endings.
_LEAST_ENDINGS, _MOST_VERBS = 3, 14_000
# A common word is whole if only a vowel makes its host a verb, and that is so many times rarer.
_COMMON, _RARER = 60_000, 8


def _stems(grammar: Enclitics, sources: WordSources) -> dict[str, dict[str, int]]:
    """Each stem's verbs, with the bit of their conjugation. The commonest verbs are taken."""
    infinitives = tuple(ending for ending, _ in grammar.conjugations)
    host_endings, paradigms = tuple(grammar.endings), defaultdict(list)
    hosts = sources.lemmas_of(host_endings)
    for form, lemma in hosts.items():
        if lemma.endswith(infinitives):
            paradigms[lemma].append(form)
    verbs = []
    for verb, forms in paradigms.items():
        number = next(n for n, ending in enumerate(infinitives) if verb.endswith(ending))
        root, endings = verb.removesuffix(infinitives[number]), grammar.conjugations[number][1]
        found = {
            (form.removesuffix(ending), ending)
            for form in forms
            if (ending := max(filter(form.endswith, endings.split("|")), key=len, default=""))
        }
        # A longer stem holds the ending of another tense.
        found = {(s, e) for s, e in found if len(s) <= len(root) + (1 if s.startswith(root) else 3)}
        # The lexicon gives a form only one lemma, which may be another word's.
        is_regular = len(root) > 1 and all(root + e in hosts for e in endings.split("|"))
        if is_regular or len({ending for _, ending in found}) >= _LEAST_ENDINGS:
            own = {root, *(stem for stem, _ in found if len(stem) > 1)} - {""}
            verbs.append((min(map(sources.rank, [verb, *forms])), verb, number, sorted(own)))
    stems: dict[str, dict[str, int]] = defaultdict(dict)
    for _, verb, number, own_stems in sorted(verbs)[:_MOST_VERBS]:
        for stem in own_stems:
            stems[stem][verb] = 1 << number
    return stems


def _look_alikes(
    analyse: Enclitics, stems: dict[str, dict[str, int]], sources: WordSources
) -> set[str]:
    """The lexicon's other words, the text's names and nouns, and words far commoner than a host."""
    inflections = fact("inflections", sources.language)
    listed = sources.lemmas_of(tuple({written[-2:] for written in analyse.sequences}))
    found = set(analyse(sources.names_and_nouns()))
    for word, (parts, stem, conjugations) in analyse(list(listed)).items():
        verbs = stems.get(stem, ()) if conjugations else {sources.lemma(parts[0])} - {parts[0]}
        # A reflexive verb's lemma has the clitic too.
        is_of_host = listed[word] == parts[0] or listed[word].startswith(tuple(verbs))
        if word.endswith(inflections) or not is_of_host:
            found.add(word)
    for word, (parts, stem, conjugations) in analyse(sources.common).items():
        # The list of stems takes a few others for its own.
        if conjugations and not any(bit & conjugations for bit in stems.get(stem, {}).values()):
            found.add(word)
        is_slight = word.startswith(parts[0]) and parts[0].removeprefix(stem) in ("a", "e", "i")
        rank = sources.rank(word)
        if is_slight and rank < _COMMON and sources.rank(parts[0]) > _RARER * rank:
            found.add(word)
    return found


def _listed(classes: dict[str, int]) -> WordList:
    return WordList.of(word_keys(list(classes)), np.array(list(classes.values())))


def learn_enclitics(readings: Counter[Reading], sources: WordSources) -> Enclitics:
    """The treebank has the last word on each token, and on whether any is divided."""
    stated = partial(fact, language=sources.language)
    grammar = Grammar(stated("clitic hosts"), stated("enclitics"), stated("stress accents"))
    stems = _stems(Enclitics(grammar), sources)
    classes = {stem: sum(set(verbs.values())) for stem, verbs in stems.items()}
    analyse = Enclitics(grammar, _listed(classes))
    look_alikes = _look_alikes(analyse, stems, sources) if stems else set()
    found = analyse([token for token, _, _ in readings])
    votes, kinds = Counter[str](), Counter[bool]()
    for (token, parts, is_multiword), count in readings.items():
        if token in found:
            votes[token] += count if len(parts) > 1 else -count
            kinds[is_multiword] += len(parts) > 1
    if sum(np.sign(vote) for token, vote in votes.items() if token not in look_alikes) < 0:
        return NO_ENCLITICS
    whole = sorted(word for word in look_alikes | set(votes) if votes[word] <= 0)
    grammar = grammar._replace(is_multiword=kinds[True] >= kinds[False])
    return Enclitics(grammar, analyse.stems, _listed(dict.fromkeys(whole, 1)))
