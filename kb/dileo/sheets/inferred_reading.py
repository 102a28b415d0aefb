"""Reading a sheet that comes with no ontology, under one that is inferred from it."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import cast

from dileo.model.errors import Problem
from dileo.model.fields import Content
from dileo.model.records import Annotation, Batch, NoAnswer, Quote, Statement, Value
from dileo.sheets.cells import is_blank
from dileo.sheets.codes import Codes, Label, Question
from dileo.sheets.field_values import readable
from dileo.sheets.mapping import Mapping
from dileo.sheets.ontology_inference import Inference, tidy_facets
from dileo.sheets.recording import Naming, record
from dileo.sheets.spelling import key, misspellings
from dileo_ontology import Ontology


def record_inferred(
    path: Path, mapping: Mapping | None, found: Codes
) -> tuple[Ontology, dict[str, str]]:
    """Fill `found.batch`. Returns the ontology, and the fixes of likely misspellings."""
    batch = found.batch
    counts = Counter(code.label for code in found.codes)
    counts.update(dict.fromkeys(found.unused, 0))
    homes = {key(label.text): label.facet for label in counts}
    facets = tidy_facets(found.tidy_statements)
    labels = {text: Label(homes.get(key(text), facet), text) for text, facet in facets.items()}
    counts.update({labels[text]: count for text, count in found.tidy_terms.items()})
    keep_names = mapping is None or not (found.codes or found.fields or found.unused)
    inference = Inference(counts, found.facets, keep_names)
    _infer_fields(found, inference)
    links = {key(link): link for link, _ in reversed(found.tidy_properties.most_common())}
    fixes = {
        old: new for family in inference.siblings() for old, new in misspellings(family).items()
    }
    for heading in found.unused:
        fixes.pop(heading.text, None)
    batch.problems += _slips(fixes, found, path if mapping else None)
    names = {text: inference.names[label] for text, label in labels.items()}
    _respell_tidy_rows(batch, names, links, inference)
    ontology = inference.ontology(sorted(links.values()), mapping.bookkeeping if mapping else ())
    record(found, Naming(ontology, inference.names.__getitem__, inference.question))
    return ontology, fixes


def _infer_fields(found: Codes, inference: Inference) -> None:
    values: dict[str, list[Content]] = defaultdict(list)
    for entry in found.entries:
        if entry.content is not None:
            values[entry.question.name].append(entry.content)
    for name, kind in found.fields.items():
        inference.add_field(name, kind, values[name])
    typed: dict[str, set[str]] = defaultdict(set)
    spellings = {key(name): name for name in found.fields}
    for value in found.tidy_values:
        typed[spellings.setdefault(key(value.property), value.property)].add(str(value.value))
    for name in [name for name in typed if name not in found.fields]:
        said = {text for text in typed[name] if not is_blank(text)}
        kinds = (kind for kind in ("number", "date") if readable(said, kind) == said)
        inference.add_field(name, next(kinds, "text"), ())


def _respell_tidy_rows(
    batch: Batch, names: dict[str, str], links: dict[str, str], inference: Inference
) -> None:
    """Spellings of a term that differ only in case or spacing become the inferred one."""

    def respelt(said: Statement) -> Statement:
        if isinstance(said, NoAnswer):
            known = (inference.question(Question(said.question, f)) for f in (False, True))
            return said._replace(question=next(filter(None, known), said.question))
        if isinstance(said, Value):
            field = inference.question(Question(said.property, True)) or said.property
            return said._replace(subject=names.get(said.subject or ""), property=field)
        paper, subject, link, end, group = said
        return Annotation(
            paper, names[subject], link and links[key(link)], end and names[end], group
        )

    if any(text != name for text, name in names.items()) or links:
        batch.annotations = [
            row._replace(annotation=cast(Annotation, respelt(row.annotation)))
            for row in batch.annotations
        ]
    for n, row in enumerate(batch.extracted):
        said = row.record
        new = said._replace(about=respelt(said.about)) if isinstance(said, Quote) else respelt(said)
        batch.extracted[n] = row._replace(record=new)


def _slips(fixes: dict[str, str], found: Codes, mapped: Path | None) -> list[Problem]:
    """A warning at each cell that holds a likely misspelling."""
    if not fixes:
        return []
    meant = {key(old): new for old, new in fixes.items()}
    typed = [(code.label.text, code.where) for code in found.codes]
    typed += [
        (text, row.where)
        for row in found.batch.annotations
        for text in row.annotation[1:4:2]
        if text
    ]
    remedy = f"; `dileo mapping {mapped.name} --accept` offers to merge them" if mapped else ""
    return [
        Problem(where, f"{text!r} may be a slip for {meant[key(text)]!r}{remedy}", "warning")
        for text, where in typed
        if key(text) in meant
    ]
