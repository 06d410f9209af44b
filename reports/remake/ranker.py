"""The ranker against the peers' runs, trained with and without each set: for reports/ranker.md."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from statistics import fmean

from workbench import Report, Workbench

BENCH = Workbench()
JOBS = int(os.environ.get("JOBS", "1"))
RUNS = Path(os.environ["DATA"]) / "peer-runs"
PEERS = json.loads((RUNS / "results.json").read_text())
SETS = {
    **dict.fromkeys(("inspec", "semeval2010", "krapivin-abstracts"), "en"),
    **dict.fromkeys(("wikinews-fr", "termith-eval", "taln-archives-fr"), "fr"),
    "110-pt-bn-kp": "pt",
    "dhd-de": "de",
    "kirjastonhoitaja-fi": "fi",
}
MORE_SETS = (
    *("sodertorn-en", "cooking-en", "datanalytics-es", "siena-it", "dotkarl-nl", "linuxbog-da"),
    *("attefall-sv", "ng-ru", "csl-zh", "papyrus-en", "papyrus-fr", "kp20k-en"),
    *("stackexchange-en", "mst-pt"),
)
PAPERS = (
    *("inspec", "semeval2010", "krapivin-abstracts", "kp20k-en", "sodertorn-en", "papyrus-en"),
    *("papyrus-fr", "termith-eval", "taln-archives-fr", "dhd-de", "csl-zh"),
)
# One model is trained without each group. Sets that are alike, or may overlap, share a group.
SET_GROUPS = (
    *("inspec,ng-ru", "semeval2010,attefall-sv", "krapivin-abstracts,kp20k-en,linuxbog-da"),
    *("wikinews-fr,dotkarl-nl", "termith-eval,taln-archives-fr,cooking-en,stackexchange-en"),
    *("110-pt-bn-kp,csl-zh", "dhd-de,datanalytics-es", "kirjastonhoitaja-fi,siena-it"),
    *("sodertorn-en,mst-pt", "papyrus-en,papyrus-fr"),
)
OPEN_GROUPS = (
    "closed,papyrus-en,papyrus-fr",
    "closed,termith-eval,cooking-en,stackexchange-en",
    "closed,linuxbog-da,csl-zh",
)
LANGUAGE_GROUPS = ("en", "fr,fi", "pt,de")
# Of each of MORE_SETS. The ranker's settings were chosen on the other documents.
SCORED = 200
BENCHMARKS = Path(os.environ["DATA"]) / "benchmarks"
METRIC = "F1@10"


@cache
def left_out_models(groups: tuple[str, ...]) -> list[str]:
    command = [sys.executable, "-m", "scripts.ranker_model", *groups]
    return subprocess.check_output(command, text=True).splitlines()


def trained_without(name: str, groups: tuple[str, ...] = SET_GROUPS) -> str:
    """A shipped model's recipe without a set or a language, as a method."""
    pairs = zip(groups, left_out_models(groups), strict=True)
    # The open model itself has not seen the closed sets.
    model = next((path for group, path in pairs if name in group.split(",")), "open")
    return f"ranker:model={model}"


def scored(name: str, methods: dict[str, str], *peers: str) -> Report:
    """Each row is tested against the first of the methods."""
    runs = {peer: RUNS / name / f"{peer}.jsonl.xz" for peer in peers}
    baseline = next(iter(methods))
    return BENCH.evaluate(name, SETS[name], methods, runs=runs, baseline=baseline, k=10, jobs=JOBS)


def best_peer(name: str) -> str:
    return max(PEERS[name], key=lambda peer: PEERS[name][peer][METRIC])


def write(title: str, columns: list[str], rows: list[tuple[Report, list[str]]]) -> None:
    """`rows` name the result for each of the columns. The first is the baseline of the tests."""
    lines = [["Set", "Documents", *columns], [":--", *["--:"] * (len(columns) + 1)]]
    figures = []
    for report, methods in rows:
        by_name = {result.method: result for result in report.results}
        cells = []
        for column, result in zip(columns, map(by_name.get, methods), strict=True):
            test = result.comparisons.get(METRIC)
            mark = ("-" if test.difference < 0 else "+") if test and test.p < 0.05 else ""
            which = f" ({result.method})" if column == "best peer" else ""
            cells.append(f"{100 * result.metrics[METRIC]:.1f}{mark}{which}")
        figures.append([100 * by_name[method].metrics[METRIC] for method in methods])
        lines.append([f"{result.gold} ({result.lang})", str(result.documents), *cells])
    lines.append(["Mean", "", *(f"{fmean(column):.1f}" for column in zip(*figures, strict=True))])
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    signatures = "".join(f"- `{report.signature}`\n" for report, _ in rows)
    legend = f"{METRIC} in percent. + and - mark figures significantly above and below the first."
    Path(f"reports/tables/ranker-{title}.md").write_text(f"{table}\n{legend}\n\n{signatures}")


def in_domain() -> None:
    rows = [
        (scored(name, {"ranker": "ranker"}, best_peer(name)), ["ranker", best_peer(name)])
        for name in SETS
    ]
    write("in-domain", ["ranker", "best peer"], rows)


def shipped() -> None:
    rows = []
    for name in SETS:
        if (RUNS.parent / "benchmarks" / name / "train.jsonl.xz").exists():
            peers = ["yake", best_peer(name)]
            report = scored(name, {"shipped": "ranker:model=shipped"}, *peers)
            rows.append((report, ["shipped", *peers]))
    write("shipped", ["shipped model", "YAKE", "best peer"], rows)


def set_left_out() -> None:
    rows = []
    for name in SETS:
        # pke-tfidf-np is the peer with the highest mean.
        peers = ["yake", "pke-tfidf-np", best_peer(name)]
        report = scored(name, {"ranker": trained_without(name)}, *peers)
        rows.append((report, ["ranker", *peers]))
    write("set-left-out", ["ranker", "YAKE", "pke-tfidf-np", "best peer"], rows)


def language_left_out() -> None:
    rows = []
    for name, lang in SETS.items():
        methods = {"ranker": trained_without(lang, LANGUAGE_GROUPS), "tfidf+p": "tfidf+p"}
        rows.append((scored(name, methods, "yake"), [*methods, "yake"]))
    write("language-left-out", ["ranker", "tfidf+p", "YAKE"], rows)


def more_sets() -> None:
    rows, peers = [], ["kpminer", "tfidf+p", "likey", "yake"]
    for name in MORE_SETS:
        methods = {"ranker": trained_without(name)} | {peer: peer for peer in peers}
        options = {"baseline": "ranker", "k": 10, "limit": SCORED, "jobs": JOBS}
        report = BENCH.evaluate(name, name[-2:], methods, **options)
        rows.append((report, list(methods)))
        ranker = report.to_json()["results"][0]
        print(f"{name}: {ranker['gold_in_candidates']:.1%} of the gold is among the candidates")
    write("more-sets", ["ranker", *peers], rows)


def styles() -> None:
    rows = {"papers": [], "others": []}
    for name in (*SETS, *MORE_SETS):
        models = {"default": trained_without(name), "open": trained_without(name, OPEN_GROUPS)}
        methods = {
            f"{label}, {style}": f"{model}:style={style}"
            for label, model in models.items()
            for style in ("auto", "terms", "tags")
        }
        options = {"baseline": "default, auto", "k": 10, "limit": None if name in SETS else SCORED}
        report = BENCH.evaluate(name, SETS.get(name, name[-2:]), methods, **options, jobs=JOBS)
        rows["papers" if name in PAPERS else "others"].append((report, list(methods)))
    for kind, own in rows.items():
        write(f"styles-{kind}", list(methods), own)


def few_documents() -> None:
    """On sets that have a training split, and that the open model has not seen."""
    methods = {"from open": "ranker", "from nothing": "ranker:pretrained=false"}
    names = ("inspec", "semeval2010", "krapivin-abstracts", "kp20k-en", "kirjastonhoitaja-fi")
    for count in (10, 20, 30):
        options = {"baseline": "from open", "k": 10, "limit": 500, "train_limit": count}
        reports = (
            BENCH.evaluate(name, SETS.get(name, name[-2:]), methods, **options, jobs=JOBS)
            for name in (*names, "mst-pt", "ng-ru", "lohelp-en")
        )
        write(f"{count}-documents", list(methods), [(one, list(methods)) for one in reports])


def noun_phrases() -> None:
    """How many of a short text's top ten are no noun phrases, by spaCy's tags."""
    import spacy

    columns = ("ranker", "style=terms", "style=tags", "model=open", "kpminer", "yake")
    lines, shares = [f"| Set | {' | '.join(columns)} |", f"| :-- |{' --: |' * len(columns)}"], []
    for name in ("cooking-en", "lohelp-es", "lohelp-fr", "lohelp-it", "lohelp-nl"):
        lang = name[-2:]
        tagger = spacy.load("en_core_web_sm" if lang == "en" else f"{lang}_core_news_md")
        if name in MORE_SETS:
            report = BENCH.evaluate(name, lang, "firstphrases", limit=100)
            drawn = set(report.per_document()["id"])
            documents = [
                document for document in BENCH.gold(name, lang).documents if document.id in drawn
            ]
        else:
            documents = list(BENCH.read_texts(BENCHMARKS / name / "test.jsonl.xz", lang))[:100]
        openings = [re.match(r"\s*(\S+\s*){1,120}", document.text)[0] for document in documents]
        tagged = list(tagger.pipe(openings))
        ranker = trained_without(name) if name in MORE_SETS else "ranker:model=shipped"
        shares.append([])
        styled = (f"{ranker}:style={style}" for style in ("terms", "tags"))
        for method in (ranker, *styled, trained_without(name, OPEN_GROUPS), "kpminer", "yake"):
            lists = BENCH.extract_many(openings, lang, method, reference="starter", jobs=1)
            spans = [
                text.char_span(*phrase.spans[0], alignment_mode="expand")
                for text, phrases in zip(tagged, lists, strict=True)
                for phrase in phrases
                if phrase.spans
            ]
            shares[-1].append(100 * fmean(map(is_no_noun_phrase, spans)))
        lines.append(f"| {name} | {' | '.join(f'{share:.1f}' for share in shares[-1])} |")
    lines.append(f"| Mean | {' | '.join(f'{fmean(e):.1f}' for e in zip(*shares, strict=True))} |")
    legend = (
        "The percentage of the top ten that lack a noun or hold a finite verb where they first "
        "occur, by spaCy's tags, in the first 120 words of 100 documents."
    )
    Path("reports/tables/ranker-noun-phrases.md").write_text("\n".join([*lines, "", legend, ""]))


def is_no_noun_phrase(words) -> bool:
    has_noun = any(word.pos_ in ("NOUN", "PROPN") for word in words)
    return not has_noun or any("Fin" in word.morph.get("VerbForm") for word in words)


PARTS = {
    evaluation.__name__: evaluation
    for evaluation in (
        *(set_left_out, more_sets, styles, noun_phrases, language_left_out),
        *(shipped, few_documents, in_domain),
    )
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
