"""Each parser as a function of bytes, with valid samples to start from.

A target may raise WorkbenchError. Any other exception is a crash.
"""

import bz2
import gzip
import io
import json
import lzma
import shutil
import zipfile
from contextlib import suppress
from functools import cache

from openpyxl import Workbook

from tests.documents import pdf, word
from tests.scoring import read_run
from workbench.errors import WorkbenchError
from workbench.goldset.benchmark import Benchmark
from workbench.goldset.libreoffice import parse_page
from workbench.goldset.store import from_record, json_line, to_record
from workbench.io.files import read_text, stop
from workbench.io.source import Source
from workbench.language import load_language, shipped_folder
from workbench.methods.registry import parse_method
from workbench.methods.tags.known import NO_TAGS, KnownTags
from workbench.methods.tags.vocabulary import read_vocabulary
from workbench.reference.build import passages
from workbench.runtime.workers import Workers
from workbench.store.slots import MANIFEST, Slot
from workbench.text.markup import prose_of
from workbench.wiki.markup import BrokenPageError
from workbench.wiki.page import Page
from workbench.wiki.site import Site
from workbench.wiki.sources import read_articles
from workbench.wiki.unpack import unpack

TARGETS = {}

PROSE = "L’acqua, z. B. 2,5 Liter.\n\n<P>\n(DE) R&D's C++ EU:n ΣΕΙΣΜΟΣ Ja\u0308rvi Wasser\xadkraft"
RECORD = (
    '{"id": 7, "lang": "de", "title": "Eis", "text": "Eis taut.", "split": "dev", "page_id": 3, '
    '"stemmed": false, "keyphrases": ["Eis", ["a", "b"]], "link_texts": [["x"], []]}\n'
)
TABLE = 'Title\n\nid;text;keywords\n1;"Eis; ""kalt""\ntaut";a|b\n2;See;"[\'c\', \'d\']"\n'
WIKITEXT = (
    "{{Box|a=[[B]]|{{lang|en|c}}}} '''Burg'''<ref name=a>x</ref> [[turm#a|Türme]]n {{formatnum:8}} "
    "[[Datei:x.png|mini|Ein [[Turm]]]] <!-- c --> <nowiki>[[n]]</nowiki> &amp; [http://a.test b]\n"
    "{|\n! a\n|}\n== Bau ==\n* <b>eins</b><br/> __TOC__\n== Weblinks ==\n[[Kategorie:B]] [[en:C]]"
)
DUMP = (
    '<?xml version="1.0"?><mediawiki><siteinfo><case>first-letter</case><namespaces>'
    '<namespace key="6">Bild</namespace></namespaces></siteinfo><page><title>Kahn</title><ns>0</ns>'
    '<redirect title="Boot"/><revision><text>#REDIRECT [[Boot]]</text></revision></page><page>'
    "<title>Boot</title><id>1</id><revision><id>2</id><timestamp>2020</timestamp>"
    "<text>Ein [[Kahn]] &amp; mehr.</text></revision></page></mediawiki>"
)
SETTINGS = """name = "X"\nstemmer = "german"\ncode_page = "cp1252"
[tokenizer]\nelisions = ["l"]\nabbreviations = ["z. B."]\njoiners = "·"\nstrip_accents = true
[wikipedia]\nlink_trail = "a-z"\ncalendar_patterns = ['\\d+']\nredirect_words = ["#W"]
[wikipedia.templates]\nlang = "{last}"\n"""

EMPTY_WORD = word()

language = cache(load_language)


def target(*samples):
    def register(function):
        encoded = [sample.encode() if isinstance(sample, str) else sample for sample in samples]
        TARGETS[function.__name__] = function, encoded

    return register


def try_input(name, data, folder):
    with suppress(WorkbenchError):
        TARGETS[name][0](data, folder)


def _file(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def _text(data):
    return data.decode(errors="replace")


def _import(path):
    for document in Benchmark(Source([path]), language("de"), ["en"]).documents():
        assert from_record(json.loads(json_line(to_record(document)))).id


def _extract(path):
    for document in Source([path]).texts("cp1252", lambda error: None):
        assert isinstance(document.text, str) and document.id


@cache
def _workbook_parts():
    book, saved = Workbook(), io.BytesIO()
    for row in ["id", "text", "keywords"], [1, "Eis taut.", "Eis; See"], [2.5, "=A1", True]:
        book.active.append(row)
    book.save(saved)
    archive = zipfile.ZipFile(saved)
    return {name: archive.read(name) for name in archive.namelist()}


@target(
    PROSE,
    PROSE.encode("utf-16"),
    "Käse".encode("cp1252"),
    *(module.compress(PROSE.encode()) for module in (gzip, bz2, lzma)),
)
def text(data, folder):
    list(passages(read_text(_file(folder / "a.txt", data), "cp1252").splitlines(), wrapped=True))


@target(PROSE)
def tokenizer(data, folder):
    each = language(("de", "el", "en", "fi", "it")[len(data) % 5])
    tokens = each.tokenizer.tokenize(_text(data))
    assert (tokens.starts < tokens.ends).all() and (tokens.ends[:-1] <= tokens.starts[1:]).all()
    assert len(tokens.stem_hashes) == len(tokens.is_stop) == len(tokens.key_hashes)
    each.matcher().key(tokens.text)


@target(
    '{"document": ["a", "-LRB-"], "extractive_keyphrases": [["a", "b"]], "title": ["c"]}',
    '{"text": "a", "metadata": {"title": "b"}, "subjects": [{"labels": {"de": "c"}}]}',
    RECORD,
    f"[\n{RECORD}]",
    '{"text": "a", "keywords": "b; c", "provenance": {"credit": 1}}',
    '{"text": "😀 Eis\\r\\ntaut", "label": [[3, 6, "K"], {"start_offset": 8, "end_offset": 12}]}',
    '[{"id": 1, "data": {"a": "Eis"}, "annotations": [{"was_cancelled": false, "result": '
    '[{"value": {"start": 0, "end": 3, "text": "Eis"}}]}]}]',
    '{"id": 1, "annotation_id": 2, "text": "Eis", "ner": [{"start": 0, "end": 3}]}\n' * 2,
    '{"tokens": ["Eis", "taut"], "tags": ["B-K", "O"]}',
    '{"hits": {"hits": [{"_id": "a", "_source": {"title": "b", "abstract_inverted_index": '
    '{"c": [0, 1]}, "keywords": [{"display_name": "c"}]}}]}}',
)
def records(data, folder):
    _extract(_file(folder / "a.jsonl", data))
    _import(folder / "a.jsonl")


@target(TABLE, 'title\tabstract\tkeywords\nA\t"B" c\td, e\n')
def table(data, folder):
    _extract(_file(folder / "a.csv", data))
    _import(folder / "a.csv")


@target('id;term;synonyms\n1;Eis;"a|b"\n', "<urn:1>\tEis (kalt)\t5\n", '# a\n"C++"\nE-Mail\n')
def vocabulary(data, folder):
    german = language("de")
    terms = read_vocabulary(_file(folder / ("a.csv", "a.txt")[len(data) % 2], data), german)
    known = KnownTags.of(NO_TAGS.with_vocabulary(terms, german), german.tokenizer, german)
    known.finder.find(german.tokenizer.tokenize(_text(data)), known.is_known)


_SHEET = "xl/worksheets/sheet1.xml"


@target(_workbook_parts()[_SHEET])
def workbook(data, folder):
    with zipfile.ZipFile(folder / "a.xlsx", "w") as archive:
        for name, content in (_workbook_parts() | {_SHEET: data}).items():
            archive.writestr(name, content)
    _import(folder / "a.xlsx")


@target("a : b,c+d\n", "a : <http://a.test/1>\tb;\r\n\tc : d\t2\n")
def layouts(data, folder):
    for name in "a.txt.final", "stem.final", "b.abstr", "b.uncontr", "c.txt", "c.key":
        _file(folder / "set" / name, data)
    _import(folder / "set")


@target(
    "TY  - JOUR\nTI  - Eis\nAB  - Eis\ntaut.\nKW  - a\nb\nID  - 1\nER  - \n",
    "FN X\nVR 1.0\nPT J\nTI Eis\n   taut\nDE a; b\nUT 1\nER\nEF",
    "PMID- 1\nTI  - Eis\n      taut\nOT  - *a\nMH  - b/c\n\nPMC - PMC2\nAB  - d\n",
    'PT\tTI\tDE\tUT\nJ\t"Eis\ta; b\t1\t\n',
    '@string{s = "x"}\n@book{a, title = {K{\\"a}se $x^2$ 5%}, abstract = s, keywords = "a, b"}',
)
def bibliography(data, folder):
    for name in "a.txt", "a.ris", "a.bib", "a.nbib":
        _extract(_file(folder / name, data))
    _import(folder / "a.txt")


@target(
    "<a><tokens><token><word>-LRB-</word><CharacterOffsetEnd>1</CharacterOffsetEnd></token>"
    "<token><word>Eis</word></token></tokens></a>",
    '{"a": [["b", "c"], ["d"]], "b": []}',
)
def ake(data, folder):
    is_text = data.startswith(b"<")
    _file(folder / "ake/test/a.xml", data if is_text else b"<token><word>b</word></token>")
    _file(folder / "ake/references/test.reader.json", b'{"a": ["b"]}' if is_text else data)
    _import(folder / "ake")


@target(
    '<title>a</title><div id="DisplayArea"><a name="bm_1"></a><meta itemprop="keywords" '
    'content="a, b"><p>c &#228;<span hidden id="default">d</span><![if x]></p><!-- e --></div>'
)
def help_page(data, folder):
    assert all(parse_page(_text(data), "a.html").paragraphs)


@target(
    "-DOCSTART- -X- -X- O\n\nEis NN B-NP B-K\ntaut VB I-NP O\n",
    "# a\n1\tEis\tS-K\n2\t#\tO\n\n# newdoc\n1\tSee\tI\n",
)
def tagged_words(data, folder):
    for name in "a.txt", "a.bio":
        _extract(_file(folder / name, data))
    _import(folder / "a.bio")


@target("T1\tK 0 3\tEis\nT2\tK 0 3;9 12\tEis See\nR1\tIn Arg1:T1 Arg2:T2\n")
def standoff(data, folder):
    _file(folder / "brat/a.txt", b"Eis taut See")
    _import(_file(folder / "brat/a.ann", data).parent)


@target(
    "---\ntitle: &a Eis\ntags:\n  - no\n  - *a\nparams: {b: c}\n---\n# Eis\ntaut",
    '+++\ntitle = "Eis"\n[taxonomies]\ntags = ["a", 1.10]\n+++\ntaut',
)
def front_matter(data, folder):
    _import(_file(folder / "posts/2020-01-01-a.md", data).parent)


@target("a . <eos> b <digit>;c;<peos>;d\n\ne\n")
def one2seq(data, folder):
    _file(folder / "lines/test_src.txt", data)
    _file(folder / "lines/test_trg.txt", data.replace(b"<eos>", b";"))
    _import(folder / "lines")


@target(
    '{"id": 1, "keyphrases": [{"text": "a", "score": 1}, "b", ["c", 0.5]]}',
    '{"a": {"b": 0.5, "c <eos>": 1}, "d": [["e"]]}',
    "id,rank,keyphrase\n1,2,a\n1,1,b\n",
    "id\tkeyphrases\n1\t[('a', 0.5)]\n2\ta;b\n",
)
def run(data, folder):
    for phrases in read_run(_file(folder / "a.txt", data)).values():
        assert all(isinstance(phrase, str) and phrase for phrase in phrases)


def _read_page(wikitext, each):
    page = Page(Site(each.code, each.wikipedia), "Burg", wikitext)
    with suppress(BrokenPageError):
        assert page.redirect is not None or page.article().links == page.links()
    page.site.is_calendar_page(page.title)


@target(WIKITEXT, "#WEITERLEITUNG [[Boot#a]]")
def wikitext(data, folder):
    _read_page(_text(data), language("de"))


@target(DUMP, '{"title": "A", "text": "b", "links": ["c"], "anchors": {"c": ["d"]}, "core": true}')
def articles(data, folder):
    list(read_articles([_file(folder / "a.xml", data)], language("de"), Workers(1)))


class _TwoWorkersInOne(Workers):
    count = 2

    def map(self, task, items):
        return map(task, items)


@target(bz2.compress(b"oak " * 50)[4:] + bz2.compress(b"elm"))
def blocks(data, folder):
    path = _file(folder / "a.bz2", b"BZh9" + data)
    content = b"".join(unpack(path, _TwoWorkersInOne(), lambda amount: None))
    # Python's own reader stops at a later stream whose header is damaged.
    assert content.startswith(b"".join(unpack(path, Workers(1), lambda amount: None)))


@target(
    "<h1>E &amp; S</h1><p>Was-\nser <a href='x'>www.a.de</a><br/><script>a<b</script><!-- c -->",
    "# E\n\n> *S* [a](http://a.de) ![b](c) `d` &auml;\r\n\n| a | b |\n|-|-|\n| E. coli | .NET |",
)
def markup(data, folder):
    for kind in ("html", "markdown"):
        prose = prose_of(_text(data), kind)
        tokens = language("de").tokenizer.tokenize(prose.text)
        starts, ends = prose.source_spans(*tokens.source.source_spans(tokens.starts, tokens.ends))
        assert ((starts >= 0) & (starts <= ends) & (ends <= len(_text(data)))).all()


@target(
    pdf([(800, "Kopf"), (700, "Eis-"), (686, "berg"), (40, "1")], [(800, "Kopf"), (700, "See")]),
    "From: Ann Lee <a@b.test>\nSubject: Fwd: =?utf-8?q?Eis?=\nMIME-Version: 1.0\nContent-Type: "
    'multipart/mixed; boundary="b"\n\n--b\nContent-Type: text/plain; charset=latin-1; delsp=yes\n'
    "Content-Transfer-Encoding: quoted-printable\n\nEis=E4\nBen:\n> a\nGruss,\nAnn\n--b--\n",
    "From a Mon May  3 10:02:00 2021\nContent-Type: text/html\n\n<p>Von: a<br>An: b<br>Cc: c\n",
)
def pdf_and_mail(data, folder):
    for text in Source([_file(folder / "a", data)]).texts("cp1252", stop):
        assert isinstance(text.prose.text, str)


@target(
    '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
    "<w:p><w:ins><w:r><w:t>Eis</w:t><w:tab/><w:br/></w:r></w:ins></w:p></w:body></w:document>"
)
def word_xml(data, folder):
    with (
        zipfile.ZipFile(io.BytesIO(EMPTY_WORD)) as old,
        zipfile.ZipFile(folder / "a.docx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, data if name == "word/document.xml" else old.read(name))
    assert all(text.text for text in Source([folder / "a.docx"]).texts(None, stop))


@target(SETTINGS)
def settings(data, folder):
    _file(folder / "xx" / "language.toml", data)
    shutil.copy(shipped_folder() / "de" / "stopwords.txt", folder / "xx")
    added = load_language("xx", [folder])
    added.tokenizer.tokenize(PROSE)
    _read_page(WIKITEXT, added)
    read_text(_file(folder / "a.txt", b"K\xe4se"), added.code_page)


@target(
    '{"kind": "gold", "format": 1, "version": "1", "hash": "a", "data": "0123456789abcdef.0", '
    '"files": {"a": 1}, "checksums": {}, "details": {}}'
)
def manifest(data, folder):
    _file(folder / "0123456789abcdef.0" / "a", b"a")
    _file(folder / MANIFEST, data)
    Slot(folder, "gold", "gold set", "workbench").open(1)


@target("likey:xi=50:postprocess=false", "indoc+qpp", "singlerank:candidates=pos")
def method(data, folder):
    parse_method(_text(data))
