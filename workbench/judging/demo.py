"""The documents of `judge --demo`."""

from workbench.errors import WorkbenchError
from workbench.io.source import Source
from workbench.language import Language
from workbench.runtime.workers import Workers
from workbench.store.shipped import shipped_data
from workbench.wiki.sources import read_articles

NAME, LANG = "demo", "en"
NOTICE = "The demo's texts are model-written, so its figures say little about your own."


def demo_source(language: Language) -> Source:
    """Everyday texts where the demo has them, and else its wiki's articles."""
    folder = shipped_data("gold") / "demo"
    if (everyday := folder / f"{language.code}-everyday.jsonl").exists():
        return Source([everyday])
    if not (wiki := folder / f"{language.code}.xml").exists():
        raise WorkbenchError(f"The demo has no texts in {language.name}. Name files of your own.")
    articles = read_articles([wiki], language, Workers(1))
    return Source(rows=[{"id": article.title, "text": article.text} for article in articles])
