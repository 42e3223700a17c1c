"""Writing XML and TEI: the input's own markup, with sentences and words put into it."""

from typing import BinaryIO

from udpipe_swap.corpus.fields import SOURCE_FILE, Fields
from udpipe_swap.corpus.formats.markup import start_tag, with_fields
from udpipe_swap.corpus.formats.records import Record
from udpipe_swap.corpus.formats.tei_annotation import TeiAnnotation, feature_structure
from udpipe_swap.corpus.formats.xml_annotation import Annotation, annotated, given_tags
from udpipe_swap.corpus.sentence import Sentence

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_TEI_NAMESPACE = 'xmlns="http://www.tei-c.org/ns/1.0"'
_TEI_HEADER = (
    "<teiHeader><fileDesc><titleStmt><title>Parsed text</title></titleStmt>"
    "<publicationStmt><p>Unpublished.</p></publicationStmt>"
    "<sourceDesc><p>Annotated by udpipe-swap.</p></sourceDesc></fileDesc></teiHeader>\n"
)


class MarkupWriter:
    """Input without markup gets <text> and <p> from its documents and paragraphs."""

    document_end = "</p>\n</text>\n"

    def __init__(self, file: BinaryIO, is_joined: bool = False) -> None:
        self.file, self.is_joined, self.documents, self.is_open = file, is_joined, 0, False

    def put(self, text: str) -> None:
        self.file.write(text.encode())

    def end_document(self) -> None:
        self.put(self.document_end * self.is_open)
        self.is_open = False

    def document_start(self, name: str, fields: Fields) -> str:
        return start_tag("text", with_fields({"id": name}, fields)) + "\n<p>\n"

    def write_plain(self, record: Record, sentences: list[Sentence]) -> None:
        for sentence in sentences:
            is_first = record.starts_document and sentence is sentences[0]
            if is_first or sentence.starts("newdoc") or not self.is_open:
                self.end_document()
                self.documents, self.is_open = self.documents + 1, True
                name = record.id or sentence.comment("newdoc id") or f"doc{self.documents}"
                fields = sentence.metadata or {}
                fields = {k: v for k, v in fields.items() if (k, v) != (SOURCE_FILE, name)}
                self.put(self.document_start(name, fields))
            elif sentence.starts("newpar"):
                self.put("</p>\n<p>\n")
            self.put(self.plain(sentence))

    def plain(self, sentence: Sentence) -> str:
        raise NotImplementedError


class XmlWriter(MarkupWriter):
    """One XML input keeps its root; all else goes under <corpus>."""

    corpus_start, corpus_end = "<corpus>\n", "</corpus>\n"
    has_begun = has_corpus = False
    sentences = 0

    def begin(self, has_root: bool) -> None:
        if not self.has_begun:
            self.has_begun, self.has_corpus = True, self.is_joined or not has_root
            self.put(_DECLARATION + f"\n{self.corpus_start}" * self.has_corpus)

    def annotation(self, record: Record, sentence: Sentence) -> Annotation:
        places = given_tags(record, sentence) if record.tokens else {}
        given = {word: (record.markup or [])[place][1] for word, place in places.items()}
        if record.tei_prefix is None:
            return Annotation(sentence, given)
        self.sentences += 1
        return TeiAnnotation(sentence, given, self.sentences, record.tei_prefix)

    def write(self, record: Record, sentences: list[Sentence]) -> None:
        is_xml = record.markup is not None and isinstance(record.content, str)
        self.begin(has_root=is_xml)
        if is_xml:
            self.end_document()
            annotations = [self.annotation(record, sentence) for sentence in sentences]
            self.put(annotated(record, annotations, keeps_prolog=not self.has_corpus))
        else:
            self.write_plain(record, sentences)

    def plain(self, sentence: Sentence) -> str:
        return Annotation(sentence, {}).alone()

    def close(self) -> None:
        self.begin(has_root=False)
        self.end_document()
        self.put(self.corpus_end * self.has_corpus)


class TeiWriter(XmlWriter):
    """TEI stays as it is. Other input becomes a <TEI> with a <div> for each document."""

    corpus_start, corpus_end = f"<teiCorpus {_TEI_NAMESPACE}>\n{_TEI_HEADER}", "</teiCorpus>\n"
    document_end = "</p>\n</div>\n"
    is_in_own_tei = has_tei = False

    def document_start(self, name: str, fields: Fields) -> str:
        own = f"\n<TEI {_TEI_NAMESPACE}>\n{_TEI_HEADER}<text><body>\n" * (not self.is_in_own_tei)
        self.is_in_own_tei = self.has_tei = True
        division = start_tag("div", {"type": "document", "n": name})
        return f"{own}{division}{feature_structure(fields, {})}\n<p>\n"

    def end_own_tei(self) -> None:
        self.end_document()
        self.put("</body></text>\n</TEI>\n" * self.is_in_own_tei)
        self.is_in_own_tei = False

    def write(self, record: Record, sentences: list[Sentence]) -> None:
        self.begin(has_root=True)
        if record.is_tei_file:
            self.end_own_tei()
            self.has_tei = True
            super().write(record, sentences)
        else:
            self.write_plain(record, sentences)

    def plain(self, sentence: Sentence) -> str:
        self.sentences += 1
        return TeiAnnotation(sentence, {}, self.sentences, "").alone()

    def close(self) -> None:
        self.begin(has_root=True)
        if not self.has_tei:
            # TEI has no document without a text.
            self.put(self.document_start("doc1", {}) + self.document_end)
        self.end_own_tei()
        super().close()
