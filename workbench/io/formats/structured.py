"""Structured files that are not read. Each is named, so that its syntax never passes for prose."""

import re

from workbench.errors import WorkbenchError
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat

_XML = r"\s*(<[?!][^<]*>\s*)*+"  # all before the root
_ANY_XML = rf"(?=\s*<(\?xml|!DOCTYPE (?!(?i:html))|[^<>]* xmlns)){_XML}(?!(?i:<html))"
_YAML = r"%YAML|(?=(?s:.*):\n +(- )?\w+: )(( *(- )?[a-z_][\w-]*:( .*)?| *- .*|#.*)(\n|\Z)){4,}+\Z"
_RDF = _XML + r"<rdf:|(#.*\n)*+((@prefix \S*:|PREFIX \S*:|@base)\s+<|<http\S+> <http)"
_TAGGED = r"""(?=(?s:.*)\b[BI]-[A-Z])(.*\n){0,3}(.{1,60}[\t ,;]"?(O|[BI]-[\w-]+)"?(\n|\Z)){4}"""
_TEXT = "Save just its prose as text, or its records as CSV or JSON Lines"
_EXPORT = "Export the records as RIS, BibTeX or CSV"
# What it is, its suffixes, how it opens, and the cure.
_KINDS = [
    ("JATS XML", ".nxml", _XML + r"<(pmc-articleset|article\b[^<]*<(front|processing))", _TEXT),
    ("PubMed's XML", "", _XML + "<(PubmedArticle|MedlineCitation)", "Save it in PubMed's format"),
    ("TEI XML", ".tei", _XML + r"<(TEI|teiCorpus)\b", _TEXT),
    ("an RSS or Atom feed", ".rss .atom", _XML + r"<(rss|feed)\b", _TEXT),
    ("an SVG image", ".svg", _XML + r"<svg\b", _TEXT),
    ("RDF", ".rdf .owl .ttl .nt .n3", _RDF, _TEXT),
    ("a wiki's XML dump", "", _XML + "<mediawiki", "Give it to gold build or index build"),
    ("XML", ".xml .xmi .xliff .tmx", _ANY_XML, _TEXT),
    ("EndNote's tagged text", ".enw", r"%0 [A-Z].*\n%[A-Z] ", _EXPORT),
    ("MARC", ".mrc .marc .mrk", "=LDR  ", _EXPORT),
    ("CoNLL-U", ".conllu", r"(#.*\n)*+1(-\d)?(\t[^\t\n]+){9}|(#.*\n)*# sent_id ?=", _TEXT),
    ("BIO in another layout", "", _TAGGED, "Give just a word, a tab and its tag on each line"),
    ("brat's annotations", ".ann", r"T\d+\t\S+ \d+ \d+[\t;]", "Name its .txt file, or the folder"),
    ("a benchmark's gold", ".key .uncontr .contr", "(?!)", "Name the benchmark's folder"),
    ("a Jupyter notebook", ".ipynb", r'\s*\{\s*"(cells": ?\[\s*\{|nbformat")', "Save as Markdown"),
    ("YAML", ".yaml .yml", _YAML, _TEXT),
    ("TOML or INI", ".toml .ini", r"""(#.*\n|\w+ = .*\n)*+\[+[\w. "-]+\]+\n[\w.-]+ ?=""", _TEXT),
    ("LaTeX", ".tex .ltx", r"(%.*\n)*+\s*\\(documentclass|usepackage|section|chapter)\b", _TEXT),
    ("subtitles", ".srt .vtt .ass", r"WEBVTT\b|\[Script Info]|\d+\n[\d:]+[,.]\d+ --> ", _TEXT),
    ("iCalendar or vCard", ".ics .vcf", r"BEGIN:(VCALENDAR|VCARD)\b", _TEXT),
    ("PostScript", ".ps .eps", "%!PS", _TEXT),
]


def _kind(file: InputFile) -> str:
    """The message for the file, or none. The user may insist with --markup."""
    for kind, suffixes, start, cure in () if file.markup else _KINDS:
        if file.suffix in suffixes.split() or re.match(start, file.opening):
            return f"{file.name} is {kind}, which is not read here. {cure}."
    return ""


def refuse(file: InputFile) -> RawRecords:
    if message := _kind(file):
        raise WorkbenchError(message)
    return iter(())


FORMAT = RecordFormat(refuse, recognises=_kind)
