"""Count the articles of dumps whose opening loses its own subject when it is made prose.

    python -m scripts.count_lost_subjects FOLDER    # which holds LANG/*.xml.bz2

The subject is lost if the wikitext before the first heading has every word of the title, while the
first paragraph of prose has neither those nor the first bold name. Lists, calendar pages and
disambiguation pages are not counted.
"""

import re
import sys
from pathlib import Path

from workbench.goldset.selection import Selection
from workbench.language import Language
from workbench.runtime.workers import Workers
from workbench.wiki.markup import BrokenPageError
from workbench.wiki.page import Page
from workbench.wiki.site import without_qualifier
from workbench.wiki.sources import WikiFiles
from workbench.workspace import Workspace

_BOLD = re.compile(r"'''(.+?)'''")


def loses_subject(page: Page, language: Language) -> bool:
    def words(text: str) -> set[str]:
        return set(language.matcher().key(text).split())

    try:
        prose = words(page.article(lead=True).text.partition("\n")[0])
    except BrokenPageError:
        return True
    wikitext, title = page.wikitext.partition("\n==")[0], words(without_qualifier(page.title))
    names = [title, *filter(None, map(words, _BOLD.findall(wikitext)[:1]))]
    return title <= words(wikitext) and not any(name <= prose for name in names)


def main(folder: Path) -> None:
    for language in Workspace(folder).languages("all"):
        paths = sorted((folder / language.code).glob("*.xml.bz2"))
        batches = WikiFiles(paths, language, Workers(1)).batches(language.name)
        entries = (entry for batch in batches for entry in batch.entries())
        pages = [e for e in entries if isinstance(e, Page) and e.redirect is None]
        articles = list(filter(Selection().admits, pages))
        lost = [page.title for page in articles if loses_subject(page, language)]
        print(f"{language.code}: {len(lost)} of {len(articles)}", *lost[:5], sep="; ")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
