"""What each element of TEI, HTML or any other XML does to the text."""

from udpipe_swap.corpus.formats.markup import DIVISIONS, DOCUMENTS, PARAGRAPHS, SENTENCES, names
from udpipe_swap.corpus.formats.xml_events import HTML, TEI, Element
from udpipe_swap.errors import UsageError

# These may mark a part of a word, so two of them side by side are not two words.
WITHIN_WORDS = names(
    "hi emph c g m ex am add del subst choice sic corr orig reg abbr expan app lem rdg rdgGrp "
    "unclear supplied damage surplus restore mod b i u s em strong span font sub sup small mark ins"
)
SPACES = names("lb cb pb br hr space gap caesura")
# These can hold no word in TEI, so a word goes around them. Each of the first kind is one token.
TEI_TOKENS = names(
    "att code depth dim geo gi height ident idno locus postBox postCode tag val width"
)
TEI_LETTERS = names("am c ex g m pc")

_ALWAYS_INLINE = WITHIN_WORDS | SPACES | names("a foreign forename surname roleName genName")
_ALWAYS_INLINE |= names("addName nameLink")
_FORMATTING = names("a b i em strong span font sub sup small mark hi emph")
_BLOCKS = (DOCUMENTS | PARAGRAPHS | SENTENCES | DIVISIONS) - {"l", "front", "body", "back"}
_TEI_BLOCKS = names("table floatingText castList msDesc biblStruct biblFull opener closer")
_NEVER_TEXT = names("teiHeader standOff script style")
_ANNOTATIONS = names("linkGrp spanGrp interpGrp fs")
_EVENTS = names("stage kinesic vocal incident fw")
# What TEI's encoder says of the text.
_DESCRIPTIONS = (
    _ANNOTATIONS
    | _EVENTS
    | names(
        "move desc figDesc facsimile sourceDoc index interp span certainty metamark rt formula "
        "binaryObject egXML eg meeting resp series sponsor funder principal witness age langKnown "
        "collection institution repository msName measureGrp"
    )
)
# These would read as part of the sentence that they interrupt.
_ASIDES = _EVENTS | names("note noteGrp witDetail wit del rdg")
_LONGEST_TEI_TOKEN = 100
# TEI's <s> can neither hold these, nor stand right inside one of the containers.
_TEI_CONTAINERS = names("address cit dimensions location respStmt")
_NOT_IN_SENTENCES = _TEI_CONTAINERS | names(
    "l stage move sound tech view camera desc eg egXML label bibl author editor publisher pubPlace "
    "distributor biblScope citedRange edition extent series meeting sponsor funder principal "
    "textLang relatedItem docAuthor docDate actor role roleDesc"
)

_EDITED, _ORIGINAL = ("corr", "reg", "expan", "ex", "lem"), ("sic", "orig", "abbr", "am")
_READINGS: dict[str, tuple[str, ...]] = {"edited": _EDITED, "original": _ORIGINAL}
_READINGS |= {name: (name,) for name in (*_EDITED, *_ORIGINAL, "rdg", "add", "del")}


def preferred_readings(readings: str | None) -> list[str]:
    """Elements' names and witnesses, the most wanted first."""
    preferred: list[str] = []
    for name in (readings or "").replace(",", " ").split():
        if name.lower() not in _READINGS and name[0] != "#":
            choices = f"{', '.join(_READINGS)}, or a witness such as '#A'"
            raise UsageError(f"unknown reading {name!r}: choose from {choices}")
        preferred += _READINGS.get(name.lower(), [name])
    return preferred


def reading_of(element: Element, preferred: list[str]) -> Element | None:
    """The one that is read, if the element offers alternatives."""
    offered = element.alternatives
    if not offered or not (element.dialect == TEI or offered[0].name in _READINGS):
        return None
    matches = (
        each
        for wish in (*preferred, *_EDITED)
        for each in offered
        if wish == each.name or wish in each.attributes.get("wit", "").split()
    )
    return next(matches, offered[0])


def is_no_text(element: Element, parent: Element, is_in_text: bool) -> bool:
    name = element.name
    if element.dialect == TEI and name in TEI_TOKENS:
        return not is_in_text or element.characters > _LONGEST_TEI_TOKEN
    return (
        name in _NEVER_TEXT
        or (name in _DESCRIPTIONS and element.dialect == TEI)
        or (name in _ASIDES and is_in_text)
        or (name, parent.name) in (("head", "html"), ("stage", "sp"))
    )


def goes_without_saying(element: Element) -> bool:
    """Whether nobody would expect an element that is no text to be parsed."""
    if element.dialect == HTML:
        return element.name in ("head", "script", "style")
    return element.name == "teiheader" or element.name in _ANNOTATIONS


def is_token(element: Element, parent: Element) -> bool:
    if element.name == "pc":
        return element.attributes.get("force") != "weak"
    if element.name == "w":
        return not element.holds_words or element.characters > 0
    return element.name == "tok" or (element.name in ("token", "word") and parent.name in SENTENCES)


def is_block(element: Element, parent: Element, is_in_text: bool) -> bool:
    """`is_in_text` says that the parent holds running text."""
    name, dialect = element.name, element.dialect
    if name in ("s", "u") and dialect != TEI:
        # HTML strikes out and underlines with them.
        return dialect != HTML and not (parent.characters if name == "s" else is_in_text)
    if name in _BLOCKS or (dialect == TEI and (name in _TEI_BLOCKS or name.startswith("list"))):
        return True
    if (name, parent.name) == ("seg", "u"):
        return not parent.characters
    if is_in_text or element.is_empty or name in ("l", "w", "pc"):
        return False
    # Elsewhere <a> or <add> may be a record's field.
    return name not in (_ALWAYS_INLINE if dialect else _FORMATTING if element.characters else ())


def holds_text(element: Element, is_inline: bool) -> bool:
    """Whether its children stand in running text. A feed's <item> has fields, as TEI's has not."""
    if element.characters or is_inline:
        return True
    is_field_list = element.name == "item" and element.dialect != TEI
    return not is_field_list and (
        element.name in PARAGRAPHS or element.name in ("s", "sentence", "seg")
    )


def divides_sentence(element: Element, parent: Element) -> bool:
    if parent.name in SPACES:
        return False
    return element.name in _NOT_IN_SENTENCES or parent.name in _TEI_CONTAINERS
