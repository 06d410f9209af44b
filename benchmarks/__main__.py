"""Print the table of reports/performance.md: DATA=… python -m benchmarks [GROUP...]"""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from benchmarks import builds, commands, documents, embeddings, extraction, large_sets, qpp
from benchmarks.corpus import WORK, english_file, real_articles, up_to
from benchmarks.harness import SCRATCH, Cost, fastest, measure, median_turn

Row = tuple[str, ...]
HEADER = ("Work", "Peer", "Size", "Ours", "Peer's", "Ratio", "MB", "Peer's MB", "Time at 10 ×")


def _rate(cost: Cost, unit: str) -> str:
    return f"{cost.rate:,.{0 if cost.rate > 100 else 1}f} {unit}/s"


def _rows(work: str, peer: str, unit: str, ours: list[Cost], peers: list[Cost]) -> Iterator[Row]:
    """At the usual size and ten times that. The growth is scaled to exactly ten."""
    for number, (own, other) in enumerate(zip(ours, peers, strict=True)):
        yield (
            *(("", "") if number else (work, peer)),
            f"{own.units:,}",
            _rate(own, unit),
            _rate(other, unit),
            f"{own.rate / other.rate:.2f}",
            f"{own.megabytes:,.0f}",
            f"{other.megabytes:,.0f}",
            f"{10 * ours[0].rate / own.rate:.1f} ×" * number,
        )


def _alone(work: str, unit: str, cost: Cost, growth: str = "") -> Row:
    return (
        work,
        "",
        f"{cost.units:,}",
        _rate(cost, unit),
        "",
        "",
        f"{cost.megabytes:,.0f}",
        "",
        growth,
    )


def extract() -> Iterator[Row]:
    for length in extraction.LENGTHS:
        likey, ranker = (
            partial(measure, extraction.ours, name, length) for name in ("likey", "ranker")
        )
        rake, yake, single_calls = (
            partial(measure, setup, length)
            for setup in (extraction.rake, extraction.yake_rust, extraction.single_calls)
        )
        pairs = [
            (f"`likey`, {length}", "rake-nltk", median_turn(likey, rake, 21)),
            (f"`ranker`, {length}", "yake-rust", median_turn(ranker, yake, 9)),
            (f"`ranker`, {length}, a call each", "yake-rust", median_turn(single_calls, yake, 9)),
        ]
        for work, peer, (own, other) in pairs:
            yield from _rows(work, peer, "words", [own], [other])


def training() -> Iterator[Row]:
    texts = large_sets.abstracts(100_000)
    homes = {count: large_sets.workspace_with_gold(texts[:count]) for count in (10_000, 100_000)}
    tags, ranker, (small, large) = (
        [large_sets.training(home, method, count) for count, home in homes.items()]
        for method in ("ranker+tags", "ranker", "kea")
    )
    yield from _rows("`train -m ranker+tags`", "`ranker`", "abstracts", tags, ranker)
    yield _alone("`train -m kea`", "abstracts", small)
    yield _alone("", "abstracts", large, f"{large.cpu / small.cpu:.1f} ×")


def tags() -> Iterator[Row]:
    home = extraction.workspace_with_tags(10_000)
    timed = partial(measure, extraction.on_papers, home)
    own, other = median_turn(partial(timed, "ranker+tags"), partial(timed, "ranker"), 5)
    yield from _rows("`ranker+tags` of 10,000 abstracts", "`ranker`", "words", [own], [other])


def scoring() -> Iterator[Row]:
    texts = large_sets.abstracts(20_000)
    home, runs = large_sets.workspace_with_gold(texts), large_sets.write_runs(texts)
    score = partial(large_sets.scoring, home, runs, len(texts))
    plain = partial(measure, large_sets.plain_scoring, home, runs, len(texts))
    ours, peer = fastest({"ours": score, "peer": plain}, 3).values()
    yield from _rows("`score`, three runs", "ir-measures", "documents", [ours], [peer])
    page = score("--format", "html")
    yield _alone("`score --format html`", "documents", page)


def keybert() -> Iterator[Row]:
    ours, package = ([measure(setup, 200)] for setup in (embeddings.ours, embeddings.package))
    yield from _rows("`keybert`", "KeyBERT", "abstracts", ours, package)


def features() -> Iterator[Row]:
    qpp.build_indexes(large=False)
    ours, plain = ([measure(setup, count) for count in (1, 10)] for setup in (qpp.ours, qpp.plain))
    yield from _rows("QPP features, cold", "plain Xapian", "candidates", ours, plain)


def large_index() -> Iterator[Row]:
    qpp.build_indexes(large=True)
    exact = partial(qpp.on_large_index, "indoc+qpp")
    pieces = {
        "`indoc+qpp`, large index, cold": exact,
        "the same, warm": partial(exact, is_warm=True),
        "`indoc+qpp:shortlist=200`, cold": partial(qpp.on_large_index, "indoc+qpp:shortlist=200"),
    }
    costs = fastest(pieces, 3)
    (first, cold), *others = costs.items()
    yield _alone(first, "candidates", cold)
    for work, ours in others:
        yield from _rows(work, "exact, cold", "candidates", [ours], [cold])


def reference() -> Iterator[Row]:
    sizes = (400_000, 4_000_000)
    ours, plain = ([measure(s, n) for n in sizes] for s in (builds.count_ours, builds.count_plain))
    yield from _rows("counting n-grams", "`Counter`", "words", ours, plain)
    small, large = (
        commands.workbench(
            "reference", "build", builds.write_corpus(n), "-l", "en", "-j", 1, units=n
        )[0]
        for n in (4_000_000, 40_000_000)
    )
    yield _alone("`reference build`, whole", "words", small)
    yield _alone("", "words", large, f"{large.cpu / small.cpu:.1f} ×")


def index() -> Iterator[Row]:
    sizes = (1_300_000, 13_000_000)
    ours, plain = ([measure(s, n) for n in sizes] for s in (builds.index_ours, builds.index_plain))
    yield from _rows("`index build`", "`TermGenerator`", "words", ours, plain)


def dump() -> Iterator[Row]:
    ours, plain = ([measure(s, n) for n in (10, 1)] for s in (builds.dump_ours, builds.dump_plain))
    yield from _rows("dump to articles", "`strip_code`", "characters", ours, plain)


def reading() -> Iterator[Row]:
    for work, (_, peer, _) in documents.KINDS.items():
        ours, plain = (
            [measure(setup, work, words) for words in (30_000, 300_000)]
            for setup in (documents.ours, documents.peers)
        )
        yield from _rows(f"reading {work}", peer, "words", ours, plain)


def start() -> Iterator[Row]:
    for pages in (1, 10):
        own, peer = commands.one_page(pages)
        figures = (f"{own.cpu:.2f} s", f"{peer.cpu:.2f} s", f"{peer.cpu / own.cpu:.2f}")
        memory = (f"{own.megabytes:,.0f}", f"{peer.megabytes:,.0f}")
        yield ("`extract`, whole process", "`yake`", f"{pages} × 500 words", *figures, *memory, "")


def stream() -> Iterator[Row]:
    small, large = (
        commands.workbench(
            *("extract", commands.write_records(islice(commands.short_texts(), n))),
            *("-l", "en", "-m", "likey", "--format", "jsonl"),
            units=n,
        )[0]
        for n in (50_000, 500_000)
    )
    yield _alone("`extract -m likey`, 30 words a record", "records", small)
    yield _alone("", "records", large, f"{large.cpu / small.cpu:.1f} ×")


def judge() -> Iterator[Row]:
    """In wall time."""
    texts = list(islice(commands.short_texts(150), 100_000))
    for form, write in (
        ("one file", commands.write_records),
        ("a file each", commands.write_files),
    ):
        seconds = commands.seconds_to_first_sheet(write(texts), "ranker,yake,likey")
        yield (
            f"`judge`, first document, {form}",
            "",
            "100,000 abstracts",
            f"{seconds:.1f} s",
            *[""] * 5,
        )


def jobs() -> Iterator[Row]:
    """In wall time."""
    records = commands.write_records(article.text for article in up_to(3_000_000, real_articles()))
    extracting = ("extract", records, "-l", "en", "--format", "jsonl")
    indexing = ("index", "build", english_file(), "-l", "en")
    for work, size, command in (("extract", "3", extracting), ("index build", "14", indexing)):
        one, expected = commands.workbench(*command, "--jobs", 1)
        runs = {"two jobs": commands.workbench(*command, "--jobs", 2)}
        with commands.local_cluster(2) as address:
            runs["two Dask workers"] = commands.workbench(*command, "--scheduler", address)
        for name, (two, output) in runs.items():
            if output != expected:
                raise SystemExit(f"{work} gave another output with {name}.")
            figures = (f"{two.wall:.1f} s", f"{one.wall:.1f} s", f"{one.wall / two.wall:.2f}")
            memory = (f"{two.megabytes:,.0f}", f"{one.megabytes:,.0f}")
            yield (f"`{work}`, {name}", "one job", f"{size} million words", *figures, *memory, "")


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    group.__name__: group
    for group in (
        extract,
        tags,
        keybert,
        training,
        scoring,
        features,
        large_index,
        reference,
        index,
        dump,
        reading,
        start,
        stream,
        judge,
        jobs,
    )
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(GROUPS)
    if not os.environ.get("DATA") or not set(names) <= set(GROUPS):
        raise SystemExit(f"Set DATA to the data's folder. The groups are: {', '.join(GROUPS)}")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    WORK.mkdir(parents=True, exist_ok=True)
    print("|", " | ".join(HEADER), "|\n" + "|---" * len(HEADER) + "|")
    for name in names:
        for row in GROUPS[name]():
            print("|", " | ".join(row), "|", flush=True)
        shutil.rmtree(SCRATCH, ignore_errors=True)
