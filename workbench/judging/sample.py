"""Draw the documents to judge. A larger sample begins with the smaller one."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_intdigest

from workbench.errors import WorkbenchError, notice
from workbench.extraction.language_check import LanguageCheck
from workbench.io.documents import Text, documents_in_memory, read_documents
from workbench.io.files import expanded_names
from workbench.io.formats import is_named_as_records
from workbench.io.memory import is_frame
from workbench.io.records import Fields
from workbench.io.streams import STANDARD_INPUT
from workbench.judging.store import SampledText
from workbench.language import Language
from workbench.options import split_names
from workbench.workspace import Workspace

_SPARE = 2  # times the sample are drawn, since copies and unreadable texts drop out later
_LONGEST_PATH = 255


@dataclass(frozen=True)
class Source:
    """Files, or else records in memory."""

    paths: Sequence[Path] = ()
    records: Any = None
    fields: Fields | None = None
    markup: str | None = None

    @classmethod
    def of(cls, given: Any, fields: Fields, markup: str | None) -> "Source":
        if given is None or is_frame(given):
            return cls((), given, fields, markup)
        is_one = isinstance(given, str | PathLike | dict) or not isinstance(given, Iterable)
        items = [given] if is_one else list(given)
        if not all(isinstance(each, str | PathLike) for each in items):
            return cls((), items, fields, markup)
        if any(len(name) > _LONGEST_PATH or "\n" in name for e in items for name in Path(e).parts):
            raise WorkbenchError('A string is taken for a path. Give texts as [{"text": …}, …].')
        return cls([Path(each).expanduser() for each in items], None, fields, markup)

    @property
    def is_given(self) -> bool:
        return bool(self.paths) or self.records is not None

    @property
    def sizes(self) -> dict[str, int]:
        """By path, to recognise the files again. A folder has the size 0."""
        named = (path for path in self.paths if path != STANDARD_INPUT and not path.is_fifo())
        return {str(each.resolve()): each.stat().st_size if each.is_file() else 0 for each in named}

    @property
    def reading(self) -> dict[str, str]:
        """The options that are given, by their flags."""
        fields = self.fields or Fields()
        options = {
            "id-column": fields.id,
            "text-columns": ",".join(fields.texts),
            "markup": self.markup,
        }
        return {flag: value for flag, value in options.items() if value}

    def read_as(self, reading: Mapping[str, str]) -> "Source":
        """With the options that `reading` once gave."""
        fields = Fields(reading.get("id-column"), tuple(split_names(reading.get("text-columns"))))
        return replace(self, fields=fields, markup=reading.get("markup"))


def draw_sample(
    workspace: Workspace,
    language: Language,
    source: Source,
    limit: int,
    seed: int,
    is_wanted: Callable[[str], bool],
    earlier: Collection[SampledText] = (),
) -> list[SampledText]:
    """Enough to bring the `earlier` sample to `limit`. Only ids that are wanted are drawn."""

    def place(name: str) -> int:
        return xxh3_64_intdigest(f"{seed} {name}".encode(errors="replace"))

    def places(texts: Iterable[Text]) -> Iterator[tuple[int, int, Text]]:
        for number, text in enumerate(texts):
            uses[text.id] += 1
            if (repeat := uses[text.id]) > 1:
                text = replace(text, id=f"{text.id} ({repeat})")
            if is_wanted(text.id):
                yield place(text.id), number, text

    uses: Counter[str] = Counter()
    most = _SPARE * limit
    if source.paths:
        files = _drawn_files(expanded_names(list(source.paths)), most, place, is_wanted)
        texts = read_documents(
            files, language.code_page, _tell, source.fields, source.markup, "Drawing the sample"
        )
    else:
        texts = documents_in_memory(source.records, _tell, source.fields, source.markup)
    drawn = nsmallest(most, places(_in_language(workspace, language, texts)))
    sample = _distinct((text for _, _, text in drawn), earlier, limit - len(earlier))
    return list(LanguageCheck(workspace, language).watch(sample, attrgetter("text"), notice))


def _drawn_files(
    names: list[str], most: int, place: Callable[[str], int], is_wanted: Callable[[str], bool]
) -> list[Path]:
    """A text file goes by its path, so those that cannot be drawn need not be opened."""
    if len(names) > most:
        records = set(filter(_may_hold_records, names))
        texts = (name for name in names if name not in records and is_wanted(name))
        names = [*sorted(records), *nsmallest(most, texts, key=place)]
    return list(map(Path, names))


def _may_hold_records(name: str) -> bool:
    is_plainly_text = name.endswith((".txt", ".html", ".md")) and "savedrecs" not in name.lower()
    return not is_plainly_text and is_named_as_records(Path(name))


def _in_language(workspace: Workspace, language: Language, texts: Iterable[Text]) -> Iterator[Text]:
    others = set(workspace.language_codes()) - {language.code, language.code.split("-")[0]}
    foreign: Counter[str] = Counter()
    for text in texts:
        if (code := text.lang.strip().lower()) in others:
            foreign[code] += 1
        elif text.text and not text.text.isspace():
            yield text
    if foreign:
        counts = ", ".join(f"{count:,} in {code}" for code, count in foreign.most_common())
        notice(f"Records of other languages are left out: {counts}.")


def _distinct(
    texts: Iterable[Text], earlier: Collection[SampledText], count: int
) -> Iterator[SampledText]:
    ids, seen = {each.id for each in earlier}, {"", *(each.text.strip() for each in earlier)}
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
