"""Gold as people label it: tagged words, spans, posts with tags, and MEDLINE's keywords."""

import csv
import gzip
import io
import json
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import Workbench, WorkbenchError
from workbench.io.spans import marked_phrases, tagged_phrases

OWLS, MILLS = "Barn owls hunt in Malmö .", "Water mills grind ."
GOLD = [("Barn owls", "Malmö"), ("Water mills",)]
SPANS = [[(0, 9), (18, 23)], [(0, 11)]]
ROWS = list(zip((1, 2), (OWLS, MILLS), SPANS, strict=True))


def columns(tags, row="{word}\t{tag}", start=""):
    blocks = []
    for text, own in zip((OWLS, MILLS), tags.split("/"), strict=True):
        pairs = enumerate(zip(text.split(), own.split(), strict=True), 1)
        blocks.append(start + "".join(row.format(n=n, word=w, tag=t) + "\n" for n, (w, t) in pairs))
    return "\n".join(blocks)


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def quoted(text, *spans):
    return [{"start": a, "end": b, "text": text[a:b], "labels": ["KEY"]} for a, b in spans]


def result(text, *spans):
    return {"result": [{"value": value, "type": "labels"} for value in quoted(text, *spans)]}


def task(number, text, spans):
    """Each span has an annotator of its own. "in" and "gr" are no gold."""
    annotations = [result(text, span) for span in spans]
    annotations.append(result(text, (15, 17)) | {"was_cancelled": True})
    predictions = [result(text, (12, 14))]
    return {"id": number, "annotations": annotations, "predictions": predictions} | {
        "data": {"review": text}
    }


def table(rows):
    writer = csv.DictWriter(written := io.StringIO(), list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(row | {"label": json.dumps(row["label"])} for row in rows)
    return written.getvalue()


IOB2 = "B-K I-K O O B-K O/B-K I-K O O"
MINIMAL = [
    {"text": text, "id": number, "label": quoted(text, span), "annotation_id": span[1]}
    for number, text, spans in ROWS
    for span in spans
]
FILES = {
    "iob2.txt": columns(IOB2),
    "bare.tsv": columns("B I O O B O/B I O O"),
    "header.tsv": "word\ttag\n" + columns(IOB2),
    "iob1.conll": columns("I-K I-K O O I-K O/I-K I-K O O", "{word} {tag}"),
    "bioes.bio": columns("B-K E-K O O S-K O/B-K E-K O O"),
    "bilou": columns("B-K L-K O O U-K O/B-K L-K O O", "{tag}\t{word}"),
    "chunks.txt": columns(IOB2, "{word} NN I-NP {tag}", "-DOCSTART- -X- -X- O\n\n"),
    "numbered.tsv": columns(IOB2, "{n}\t{word}\t{tag}\tO", "# source: a paper\n"),
    "studio.conll": "-DOCSTART- -X- O\n" + columns(IOB2, "{word} -X- _ {tag}"),
    "tokens.jsonl": lines(
        {"tokens": text.split(), "ner_tags": tags.split()}
        for text, tags in zip((OWLS, MILLS), IOB2.split("/"), strict=True)
    ),
    "doccano.jsonl": lines(
        {"id": n, "text": text, "label": [[*span, "K"] for span in spans]}
        for n, text, spans in ROWS
    ),
    "doccano-old.txt": lines(
        {"id": n, "data": text, "label": [[*span, "K"] for span in spans]}
        for n, text, spans in ROWS
    ),
    "relations.jsonl": lines(
        {"id": n, "text": text, "relations": []}
        | {
            "entities": [
                {"id": 9, "label": "K", "start_offset": a, "end_offset": b} for a, b in own
            ]
        }
        for n, text, own in ROWS
    ),
    "classes.jsonl": lines({"text": text, "label": GOLD[n - 1]} for n, text, _ in ROWS),
    "tasks.json": json.dumps([task(*row) for row in ROWS], ensure_ascii=False, indent=1),
    "minimal.json": json.dumps(MINIMAL, ensure_ascii=False),
    "minimal.csv": table(MINIMAL),
    "pubmed.txt": "PMID- 1\nAB  - Barn owls hunt \n      in Malmö .\nPMC - PMC7\nOTO - NOTNLM\n"
    f"OT  - *Barn\n      owls\nOT  - Malmö\n\nPMID- 2\nAB  - {MILLS}\nOT  - Water mills",
    "pmc.nbib": f"\nPMC - PMC1\nPMID- 1\nTI  - {OWLS}\nOT  - Barn owls\nOT  - Malmö\n\n"
    f"PMC - PMC2\nTI  - {MILLS}\nFAU - Roe, Ben\nOT  - Water mills\n",
}
FOLDERS = {
    "brat": {
        "a.txt": OWLS,
        "a.ann": "T2\tPlace 18 23\tMalmö\nT1\tBird 0 9\tBarn owls\nR1\tIn Arg1:T1 Arg2:T2\n"
        "A1\tSure T1\n#1\tAnnotatorNotes T1\thunt\n*\tSame T1 T2\n",
        "b.txt": MILLS,
        "b.ann": "T1\tThing 0 11\tWater mills\n",
        "annotation.conf": "[entities]\nBird\n",
    },
    "posts": {
        "a.md": f"---\ntags:\n  - Barn owls\n  - Malmö\n---\n{OWLS}",
        "b.md": f'+++\n[taxonomies]\ntags = ["Water mills"]\n+++\n{MILLS}',
    },
}
WAYS = {
    "plain": str.encode,
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "code page": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "NFD": lambda text: unicodedata.normalize("NFD", text).encode(),
}


def imported(source, lang="en", **options):
    Workbench().import_gold(source, lang, "t", force=True, **options)
    return Workbench().gold("t", lang).documents


def gold(source, **options):
    return [document.keyphrases for document in imported(source, **options)]


def composed(text):
    return unicodedata.normalize("NFC", text)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", [*FILES, *FOLDERS])
def test_gold_and_extraction_have_the_same_documents_however_saved(save, tmp_path, name, way):
    for inner, content in FOLDERS.get(name, {"": FILES.get(name)}).items():
        save(f"{name}/{inner}", WAYS[way](content))
    documents = imported(tmp_path / name)
    texts = list(Workbench().read_texts(tmp_path / name, "en", on_error=pytest.fail))

    assert [tuple(map(composed, document.keyphrases)) for document in documents] == GOLD
    assert [composed(document.text) for document in documents] == [OWLS, MILLS]
    assert [text.id for text in texts] == [document.id for document in documents]
    assert name == "posts" or [composed(text.text) for text in texts] == [OWLS, MILLS]


@pytest.mark.parametrize("name", ["iob2.txt", "tasks.json", "pubmed.txt", "brat"])
def test_a_folder_serves_as_gold_and_as_a_corpus(save, tmp_path, name):
    for inner, content in FOLDERS.get(name, {name: FILES.get(name)}).items():
        save(f"set/{inner}", content)
    assert gold(tmp_path / "set") == GOLD
    assert Workbench().build_reference(tmp_path / "set", "en", jobs=1)["words"] == 5 + 3


def test_a_marker_joins_sentences_and_a_hash_may_be_a_word(save):
    words = "# newdoc id = a\n#owls\tB\nfly\tO\n\nRye\tB\n\n# newdoc\n# c\nMills\tB\nturn\tO\n"
    documents = imported(save("a.txt", words))
    assert [document.text for document in documents] == ["#owls fly\n\nRye", "Mills turn"]
    assert [document.keyphrases for document in documents] == [("#owls", "Rye"), ("Mills",)]


def test_one_of_several_columns_of_tags_may_be_named(save, caplog):
    path = save("a.txt", "Old B-NP O\nowls I-NP B-K\nfly O O\n")
    assert gold(path) == [("owls",)] and "the gold is column_3" in caplog.text
    assert gold(path, keyphrase_column="column_2") == [("Old owls",)]


def test_tagged_characters_of_an_unspaced_script_get_no_spaces(save):
    [text] = Workbench().read_texts(save("a.txt", "北 B-L\n京 I-L\n大 O\n"), "en")
    assert text.text == "北京大"


@given(
    st.lists(st.tuples(st.sampled_from("XYO"), st.integers(1, 3))),
    st.sampled_from(["BIIB", "BIES", "BILU", "IIII"]),  # first, inner, last and only word
)
def test_phrases_come_back_from_their_tags(chunks, scheme):
    pairs, expected, before = [], [], "O"
    for number, (kind, size) in enumerate(chunks):
        words = [f"w{number}.{place}" for place in range(size)]
        marks = scheme[3] if size == 1 else scheme[0] + scheme[1] * (size - 2) + scheme[2]
        if scheme == "IIII" and kind == before:  # IOB1 has B only between phrases of one type
            marks = "B" + marks[1:]
        pairs += zip(
            words, ("O" if kind == "O" else f"{mark}-{kind}" for mark in marks), strict=True
        )
        expected += [" ".join(words)] * (kind != "O")
        before = kind
    assert tagged_phrases(pairs) == expected


@given(
    st.lists(st.sampled_from(["owl", "voles", "a", "😀", "\r\n", "café"]), max_size=12),
    st.sampled_from([len, lambda text: len(text.encode("utf-16-le")) // 2]),
    st.sampled_from(["\r\n", "\n"]),
)
def test_offsets_give_the_right_phrase_or_an_error_however_counted(words, length, line_end):
    before = "".join(f"{word} " for word in words)
    start = length(before.replace("\r\n", line_end))
    try:
        found = marked_phrases([[start, start + 3]], f"{before}rye owl a", "Here", spaced=True)
    except WorkbenchError:
        assert words.count("😀") + words.count("\r\n") > 1  # enough to shift it by a whole word
    else:
        assert found == ["rye"]


@pytest.mark.parametrize(
    ("text", "span", "phrase"),
    [
        ("😀 Barn owls hunt", [3, 12], "Barn owls"),
        ("😀 Barn owls hunt", [2, 11], "Barn owls"),
        ("Hi\r\nBarn owls hunt", [3, 12], "Barn owls"),
        ("Olen Helsingissä nyt", [5, 13], "Helsingi"),
        ("Barn owls hunt", [0, 10], "Barn owls"),
        ("Barn\nowls", {"start": 1, "end": 10, "text": "Barn\\nowls"}, "Barn owls"),
    ],
)
def test_spans(text, span, phrase):
    assert gold([{"text": text, "label": [span]}]) == [(phrase,)]


def test_brat_has_spans_with_gaps_and_texts_without_any(save, cli):
    save("set/a.txt", "Barn and snowy owls")
    save("set/a.ann", "T1\tBird 0 4;15 19\tBarn owls\nT2\tBird 9 19\tsnowy owls\n")
    save("set/test-b.ann", "")
    folder = save("set/test-b.txt", MILLS).parent
    found = [(document.keyphrases, document.split) for document in imported(folder)]
    assert found == [(("Barn owls", "snowy owls"), ""), ((), "")]
    assert gold(folder / "a.txt") == [("Barn owls", "snowy owls")]
    assert "brat's annotations" in cli("extract", folder / "a.ann", "-l", "en", status=2).err


@pytest.mark.parametrize(
    ("name", "matter", "tags"),
    [
        ("a.md", "tags: [no, 2020, 1.10, on]", ("no", "2020", "1.10", "on")),
        ("a.md", "# A comment\nKeywords: sharp apples, C#", ("sharp apples", "C#")),
        ("a.md", "keywords: [x]\ntags: sharp apples", ("sharp apples",)),
        ("a.md", "tags:\nkeywords: ['Paris, Texas']", ("Paris, Texas",)),
        ("2020-01-31-a.markdown", "layout: post\ntags: cider pears", ("cider", "pears")),
        ("test-a.md", 'tags: "#cider #fruit/pears"', ("cider", "fruit/pears")),
        ("a.md", "params:\n  tags: [cider]", ("cider",)),
        ("a.md", "date last modified: 2020\ntags: [cider]", ("cider",)),
    ],
)
def test_tags_of_a_post_stay_as_written_and_out_of_its_text(save, name, matter, tags):
    post = save(name, f"---\n{matter}\ntitle: 'Autumn'\n---\n\n# Autumn\n\nPress *them*.\n")
    [document] = imported(post)
    assert (document.keyphrases, document.split) == (tags, "")
    assert (document.title, document.text) == ("Autumn", "Autumn\n\nPress them.")


@pytest.mark.parametrize("table", ["[params.seo]", "[[menu.main]]"])
def test_tags_stay_out_of_the_text_after_any_table_of_toml(save, table):
    post = save("a.md", f'+++\n{table}\nrank = 1\n[taxonomies]\ntags = ["pears"]\n+++\nCider')
    [document] = imported(post)
    assert (document.text, document.keyphrases) == ("Cider", ("pears",))


def test_a_post_may_have_other_gold_and_aliases_are_not_copied(save):
    bomb = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(99))
    post = save("a.md", f"---\na0: &a0 [pears]\n{bomb}tags: *a99\ncategories: *a0\n---\nCider")
    assert gold(post, keyphrase_column="categories") == [("pears",)]
    with pytest.raises(WorkbenchError, match="no list of words"):
        imported(post)


def test_only_yaml_needs_its_library(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    assert gold(save("a.md", "+++\ntags = [1.10, 7]\n+++\nCider")) == [("1.10", "7")]
    with pytest.raises(WorkbenchError, match=r"\[formats\]"):
        imported(save("b.md", "---\ntags: [a]\n---\nCider"))


def test_mesh_headings_lose_their_stars_and_qualifiers(save):
    headings = "MH  - *Owls/physiology\nMH  - Wings, Animal/growth &\n      development/*cytology\n"
    path = save("a.nbib", f"PMID- 7\nTI  - Owls\n{headings}OT  - night\n\nPMID- 8\nTI  - Mills\n")
    assert gold(path, keyphrase_column="MH") == [("Owls", "Wings, Animal"), ()]
    assert [document.id for document in imported(path)] == ["7", "8"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.bio", "Barn B\nowls\nhunt O\n", "line 2 has no tag in column 2"),
        ("a.nbib", "PMID- 1\nAB  - They hunt.\nOT  – owls\n", "line 3 has no tag"),
        ("a.conll", "Barn NN\nowls NNS\n", "its tag B, I or O"),
        ("a.jsonl", lines([{"text": OWLS, "label": [[20, 40, "K"]]}]), "do not clearly fit"),
        ("a.jsonl", lines([{"text": OWLS, "label": [[1, 10, "K"]]}]), "one gives 'arn owls '"),
        ("a.jsonl", lines([{"text": "😀😀 a b c", "label": [[5, 6]]}]), "do not clearly fit"),
        ("a.jsonl", lines([{"text": OWLS, "label": [[9, 0, "K"]]}]), "not valid"),
        ("a.jsonl", lines([{"text": OWLS * 50, "label": [[0, 1001]]}]), "limit of 1,000"),
        ("a.jsonl", lines([{"tokens": ["a"], "tags": ["B", "O", "O"]}]), "a tag B, I or O for"),
        ("a.jsonl", lines([{"tokens": ["a", "b"], "ner_tags": [1, 0]}]), "has no keyphrases"),
        ("a.csv", "text,label\nGood film,1\n", "has no keyphrases"),
        ("a.ann", "T1\tK 0 9\tBarn cats\n", "'Barn cats', which is not in its text"),
        ("a.ann", "T1 K 0 9 Barn owls\n", "line 1 is no span"),
        ("a.md", "---\ntags: [a]\nCider", "has no end"),
        ("a.md", "---\nthe day it was written: 1\ntags: [a]\n---\nCider", "no short key"),
        ("a.md", "---\ntags: [a\n---\nCider", "cannot be read"),
        ("a.md", "---\ntags: " + "[" * 2000 + "\n---\nCider", "cannot be read"),
        ("a.md", "---\ntags: " + "a" * 100_000 + "\n---\nCider", "limit of 100,000"),
    ],
    ids=range(18),
)
def test_doubtful_gold_is_refused(save, name, content, cause):
    path = save(f"set/{name}", content)
    if name == "a.ann":
        save("set/a.txt", OWLS)
    with pytest.raises(WorkbenchError, match=cause):
        imported(path.parent)


@pytest.mark.parametrize(
    ("record", "column", "cause"),
    [
        ({"tokens": ["Sea", "ice", "melts"], "ner_tags": [1, 2, 0]}, "ner_tags", "a tag B, I or O"),
        ({"text": "Sea ice melts.", "label": [[0, 6, "K"], [8, 12, "K"]]}, None, "do not clearly"),
    ],
)
def test_numbered_tags_and_inclusive_ends_are_no_gold(record, column, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Workbench().import_gold([record], "en", "set", keyphrase_column=column)
