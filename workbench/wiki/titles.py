"""Lists of titles, as people type them, paste them from a browser or save them from a sheet."""

import re
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from workbench.errors import WorkbenchError
from workbench.io.files import read_lines
from workbench.language import Language
from workbench.store.package import shipped_data
from workbench.wiki.site import tidy_title

_WIKIPEDIA = re.compile(r"(?:https?://)?(?!www\.)([\w-]+)\.(?:m\.)?wikipedia\.org/", re.IGNORECASE)
_LINK = re.compile(r"(?:[*#] *)?\[\[:?([^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
# A spreadsheet quotes a cell for these marks. Other quotes may belong to the title.
_QUOTED_CELL = re.compile(r'"(?=.*[,;"].*")((?:[^"]|"")+)"')


def read_titles(path: Path, language: Language) -> list[str]:
    """The file's distinct titles, one a line. A line that starts with # is a comment."""
    lines = enumerate(read_lines(path, language.code_page), 1)
    titles = [written_title(line, language, f"{path}, line {number}") for number, line in lines]
    if not any(titles):
        raise WorkbenchError(f"{path} holds no titles. Write one a line.")
    return list(dict.fromkeys(filter(None, titles)))


def topic_list(name: str) -> Path:
    """The path of the shipped topic list with this name, or else the name as a path."""
    shipped = (shipped_data("gold") / "topics").glob("*.txt")
    lists = {path.stem: path for path in shipped}
    path = lists.get(name.lower(), Path(name))
    if name != "-" and not path.exists():
        raise WorkbenchError(
            f"--topics takes {', '.join(lists)} or a file of English titles. '{name}' is neither."
        )
    return path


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
    in_path = re.search(r"/(?:wiki|index\.php)/(.+)", parts.path)
    in_query = parse_qs(parts.query).get("title")
    if in_query:
        return in_query[0]
    if not in_path:
        raise WorkbenchError(f"{place} is an address with no title in it. Write the title.")
    return in_path[1]
