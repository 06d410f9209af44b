"""The first articles of a dump, as an export of their own."""

from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from workbench.io.limits import check_line
from workbench.wiki.dump import PAGE_END, DumpReader
from workbench.wiki.site import Site

_CHUNK = 2**16


def copy_head(dump: IO[bytes], path: Path, site: Site, articles: int, out: BufferedIOBase) -> int:
    """Copy the first `articles` articles, and the redirects among them.

    Returns how many articles were copied, plus one if the dump has more.
    """
    reader = DumpReader(path, site)
    count = 0
    for piece in _up_to_page_ends(dump, path):
        count += sum(page.redirect is None for page in reader.feed(piece))
        if count > articles:
            out.write(b"\n</mediawiki>\n")
            return articles + 1
        out.write(piece)
    reader.feed(b"", last=True)
    return count


def _up_to_page_ends(dump: IO[bytes], path: Path) -> Iterator[bytes]:
    rest = b""
    while chunk := dump.read(max(_CHUNK, len(rest))):
        *pages, rest = (rest + chunk).split(PAGE_END)
        yield from (page + PAGE_END for page in pages)
        check_line(len(rest), f"A page of {path}")
    yield rest
