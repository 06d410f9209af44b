"""Lists of titles, as people type them, paste them from a browser or save them from a sheet."""

import re
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from workbench.errors import WorkbenchError
from workbench.io.files import read_lines
from workbench.language import Language
from workbench.store.package import shipped_data
from workbench.wiki.site import TOPIC_WIKI, tidy_title

_WIKIPEDIA = re.compile(r"(?:https?://)?(?!www\.)([\w-]+)\.(?:m\.)?wikipedia\.org/", re.IGNORECASE)
_LINK = re.compile(r"(?:[*#] *)?\[\[:?([^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
# A spreadsheet quotes a cell for these marks. Other quotes may belong to the title.
_QUOTED_CELL = re.compile(r'"(?=.*[,;"].*")((?:[^"]|"")+)"')


def read_titles(given: Any, language: Language) -> list[str]:
    """The distinct titles of a list, or of a file with one a line and # before a comment."""
    if given and isinstance(given, str | PathLike):
        path = Path(fspath(given).replace("{lang}", language.code))
        lines = enumerate(read_lines(path, language.code_page), 1)
        titles = [written_title(line, language, f"{path}, line {number}") for number, line in lines]
        if not any(titles):
            raise WorkbenchError(f"{path} holds no titles. Write one a line.")
    else:
        titles = [written_title(title, language, repr(title)) for title in given or ()]
    return list(dict.fromkeys(filter(None, titles)))


def read_topics(given: Any, load_language: Callable[[str], Language]) -> list[str]:
    """The English titles in a shipped list, in a file, or as they are given."""
    if given and isinstance(given, str | PathLike):
        name, shipped = str(given), (shipped_data("gold") / "topics").glob("*.txt")
        lists = {path.stem: path for path in shipped}
        given = lists.get(name.lower(), Path(name))
        if name != "-" and not given.exists():
            raise WorkbenchError(
                f"--topics takes {', '.join(lists)} or a file of English titles. "
                f"'{name}' is neither."
            )
    return read_titles(given, load_language(TOPIC_WIKI)) if given else []


def written_title(text: str, language: Language, place: str) -> str:
    """The title in a line: plain, a page's address, a [[link]] or a quoted cell."""
    text = text.strip()
    if cell := _QUOTED_CELL.fullmatch(text):
        text = cell[1].replace('""', '"')
    if link := _LINK.fullmatch(text):
        text = link[1]
    elif _WIKIPEDIA.match(text) or text.lower().startswith(("http://", "https://")):
        text = _title_in_url(text, language, place)
    return tidy_title(unquote(text.partition("#")[0]))


def _title_in_url(address: str, language: Language, place: str) -> str:
    edition = _WIKIPEDIA.match(address)
    own = (language.code, language.wikipedia.host.partition(".")[0])
    if edition and edition[1].lower() not in own:
        raise WorkbenchError(
            f"{place} is a page of the {edition[1]} Wikipedia. Give its title in {language.name}."
        )
    parts = urlsplit("//host/" + address.partition("//")[2 if "//" in address[:8] else 0])
    if in_query := parse_qs(parts.query).get("title"):
        return in_query[0]
    if in_path := re.search(r"/(?:wiki|index\.php)/(.+)", parts.path):
        return in_path[1]
    raise WorkbenchError(f"{place} is an address with no title in it. Write the title.")
