"""Draw the documents to judge. A larger sample begins with the smaller one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from heapq import nsmallest
from operator import attrgetter
from pathlib import Path

from xxhash import xxh3_64_intdigest

from workbench.errors import WorkbenchError, notice
from workbench.extraction.language_check import LanguageCheck
from workbench.io.documents import Text
from workbench.io.files import expanded_names, is_pipe
from workbench.io.formats import is_named_as_records
from workbench.io.records import LanguageFilter
from workbench.io.source import Source
from workbench.judging.store import SampledText, Settings, Store
from workbench.language import Language
from workbench.runtime.workers import Workers
from workbench.store.package import shipped_data
from workbench.wiki.sources import read_articles

_SPARE = 2  # times the sample are drawn, since copies and unreadable texts drop out later
DEMO_NOTICE = "The demo's texts are model-written, so its figures say little about your own."


def file_sizes(source: Source) -> dict[str, int]:
    """Each file's size by its path, to recognise it again. A folder has the size 0."""
    named = (path for path in source.paths if not is_pipe(path))
    return {str(path.resolve()): path.stat().st_size if path.is_file() else 0 for path in named}


def draw_sample(
    store: Store,
    source: Source,
    settings: Settings,
    is_wanted: Callable[[str], bool],
    earlier: Collection[SampledText],
) -> list[SampledText]:
    """The texts that bring the `earlier` sample to the limit. Only wanted ids are drawn."""
    workspace, language, limit = store.workspace, store.language, settings.limit

    def place(name: str) -> int:
        return xxh3_64_intdigest(f"{settings.seed} {name}".encode(errors="replace"))

    def places(texts: Iterable[Text]) -> Iterator[tuple[int, int, Text]]:
        for number, text in enumerate(texts):
            uses[text.id] += 1
            if (repeat := uses[text.id]) > 1:
                text = replace(text, id=f"{text.id} ({repeat})")
            if is_wanted(text.id):
                yield place(text.id), number, text

    uses: Counter[str] = Counter()
    most, languages = _SPARE * limit, LanguageFilter(language.code, workspace.language_codes())
    files = _drawn_files(expanded_names(list(source.paths)), most, place, is_wanted)
    if source.paths and not files:
        return []
    texts = replace(source, paths=files).texts(language.code_page, _tell, "Drawing the sample")
    usable = (text for text in texts if languages.admits(text.lang) and text.text.strip())
    drawn = nsmallest(most, places(usable))
    languages.report()
    sample = _distinct((text for _, _, text in drawn), earlier, limit - len(earlier))
    return list(LanguageCheck(workspace, language).watch(sample, attrgetter("text"), notice))


def _drawn_files(
    names: list[str], most: int, place: Callable[[str], int], is_wanted: Callable[[str], bool]
) -> list[Path]:
    """The files to read. A text file's id is its path, so one that is not drawn stays unopened."""
    if len(names) > most:
        records = set(filter(_may_hold_records, names))
        texts = (name for name in names if name not in records and is_wanted(name))
        names = [*sorted(records), *nsmallest(most, texts, key=place)]
    return list(map(Path, names))


def _may_hold_records(name: str) -> bool:
    is_plainly_text = name.endswith((".txt", ".html", ".md")) and "savedrecs" not in name.lower()
    return not is_plainly_text and is_named_as_records(Path(name))


def _distinct(
    texts: Iterable[Text], earlier: Collection[SampledText], count: int
) -> Iterator[SampledText]:
    ids, seen = {text.id for text in earlier}, {"", *(text.text.strip() for text in earlier)}
    for text in texts:
        if count <= 0:
            return
        try:
            prose = text.prose.text
        except WorkbenchError as error:
            _tell(error)
            continue
        if text.id not in ids and prose.strip() not in seen:
            ids.add(text.id)
            seen.add(prose.strip())
            count -= 1
            yield SampledText(text.id, prose, text.title, text.page_id)


def _tell(error: WorkbenchError) -> None:
    notice(f"Left out: {error}")


def demo_source(language: Language) -> Source:
    """Everyday texts where the demo has them, and else its wiki's articles."""
    folder = shipped_data("gold") / "demo"
    if (everyday := folder / f"{language.code}-everyday.jsonl").exists():
        return Source([everyday])
    if not (wiki := folder / f"{language.code}.xml").exists():
        raise WorkbenchError(f"The demo has no texts in {language.name}. Name files of your own.")
    articles = read_articles([wiki], language, Workers(1))
    return Source(rows=[{"id": article.title, "text": article.text} for article in articles])
