"""CoNLL-U, the format in which taggers exchange sentences, lemmas and parts of speech.

Layout and language travel in comments: `# lang = en` and, at a sentence, `# layout = heading 0 12`,
with places counted from the sentence's start.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast, get_args

from dileo_mining.errors import MiningError
from dileo_mining.text.document import Document, Layout, Span, Word

_NEW_DOCUMENT = re.compile(r"^# *newdoc\b(?: +id *= *(.*\S))?", re.MULTILINE)
_LAYOUT = re.compile(rf"({'|'.join(get_args(Layout))}) (-?\d{{1,10}}) (-?\d{{1,10}})")
_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_COLUMNS = 10
_SPACES = {"": "SpaceAfter=No", " ": "_", "\t": r"SpacesAfter=\t"}


def write(document: Document) -> str:
    text, sentences = document.text, document.tagged
    starts = [sentence[0].start for sentence in sentences]
    layout = defaultdict(list)
    for span in document.layout:
        layout[max(0, bisect_right(starts, span.start) - 1)].append(span)
    lines = [f"# newdoc id = {' '.join(document.id.split())}", f"# lang = {document.lang}"]
    for index, sentence in enumerate(sentences):
        start, end = starts[index], sentence[-1].end
        if not index or "\n\n" in text[sentences[index - 1][-1].end : start]:
            lines.append("# newpar")
        lines.append(f"# sent_id = {'_'.join(document.id.split())}-{index + 1}")
        lines.append(f"# text = {' '.join(text[start:end].split())}")
        lines += (f"# layout = {s.kind} {s.start - start} {s.end - start}" for s in layout[index])
        for number, word in enumerate(sentence, 1):
            gap = text[word.end : sentence[number].start] if number < len(sentence) else " "
            form = text[word.start : word.end]
            columns = [str(number), form, word.lemma or "_", word.upos or "_", *"_____"]
            lines.append("\t".join([*columns, _SPACES.get(gap, "_")]))
        lines.append("")
    return "\n".join(lines) + "\n" if sentences else ""


def split(text: str) -> Iterator[tuple[str | None, int, str]]:
    """Each document of a file: its id, if it has one, its first line's number and its text."""
    marks = list(_NEW_DOCUMENT.finditer(text))
    if not marks or re.search(r"^\d", text[: marks[0].start()], re.MULTILINE):
        yield None, 1, text[: marks[0].start()] if marks else text
    line, counted = 1, 0
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=False):
        line, counted = line + text.count("\n", counted, mark.start()), mark.start()
        yield mark[1], line, text[mark.start() : end]


def read(text: str) -> Document:
    reader = _Reader()
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("#"):
            reader.comment(line)
        elif line.strip():
            reader.token(line.rstrip("\r").split("\t"), number)
        else:
            reader.end_sentence()
    reader.end_sentence()
    return reader.document()


@dataclass
class _Reader:
    parts: list[str] = field(default_factory=list)
    length: int = 0
    gap: str = ""
    sentences: list[tuple[Word, ...]] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    layout: list[Span] = field(default_factory=list)
    sentence_layout: list[Span] = field(default_factory=list)
    lang: str | None = None
    contraction: range = range(0)  # the ids of the words that the last token stands for

    def comment(self, line: str) -> None:
        key, _, value = (part.strip() for part in line[1:].partition("="))
        if key in ("newpar", "newpar id", "newdoc", "newdoc id"):
            self.gap = "\n\n"
        elif key == "lang":
            self.lang = value or None
        elif key == "layout" and (span := _LAYOUT.fullmatch(value)):
            self.sentence_layout.append(Span(int(span[2]), int(span[3]), cast(Layout, span[1])))

    def token(self, columns: list[str], line: int) -> None:
        id = _ID.fullmatch(columns[0].strip())
        if len(columns) != _COLUMNS or not id or not columns[1].strip():
            raise MiningError(
                f"its line {line} is not a CoNLL-U word: a number, a form and 8 more columns, "
                "separated by tabs"
            )
        form, misc = columns[1].strip(), columns[9].strip().split("|")
        lemma, upos = ("" if value == "_" else value for value in columns[2:4])
        if id[2] == ".":
            return  # an empty node is no part of the text
        if not id[2] and int(id[1]) in self.contraction:
            if int(id[1]) == self.contraction.start:  # "do" is tagged as its first word, "de"
                self.words[-1] = self.words[-1]._replace(lemma=lemma, upos=upos)
            return
        self.contraction = range(int(id[1]), int(id[3]) + 1) if id[2] else range(0)
        gap = self.gap if self.parts else ""
        start = self.length + len(gap)
        self.parts += gap, form
        self.length = start + len(form)
        self.words.append(Word(start, self.length, lemma, upos))
        self.gap = next((gap for gap, note in _SPACES.items() if note in misc), " ")

    def end_sentence(self) -> None:
        if self.words:
            origin = self.words[0].start
            self.layout += (Span(origin + a, origin + b, c) for a, b, c in self.sentence_layout)
            self.sentences.append(tuple(self.words))
            self.words, self.sentence_layout, self.contraction, self.gap = [], [], range(0), " "

    def document(self) -> Document:
        layout = (span for span in self.layout if 0 <= span.start <= span.end <= self.length)
        text = "".join(self.parts)
        return Document("", text, self.lang, tuple(sorted(layout)), tagged=tuple(self.sentences))
