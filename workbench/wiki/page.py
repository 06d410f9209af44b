"""A page of wikitext, from a dump or the API, and the article that it holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.wiki.article import Article
from workbench.wiki.markup import BOUNDARY, SEPARATOR, BrokenPageError, without_unparsed
from workbench.wiki.prose import LINK, label_text, prose
from workbench.wiki.site import TOPIC_WIKI, Site, decode_entities, normal_title

# MediaWiki itself saves no more than 2 MiB.
MAX_LENGTH = 2**21

_NOT_IN_TITLES = re.compile(f"[{{}}<>{BOUNDARY}{SEPARATOR}]")
_TOPIC_LINK = re.compile(rf"\[\[ *+(?i:{TOPIC_WIKI}) *+:([^\[\]|\n]++)\]\]")


@dataclass(frozen=True)
class Page:
    site: Site
    title: str
    wikitext: str
    page_id: int | None = None
    revision_id: int | None = None
    declared_redirect: str | None = None

    @property
    def size(self) -> int:
        return len(self.wikitext)

    @property
    def redirect(self) -> str | None:
        """None unless this is a redirect; then its target, or "" if that is no article."""
        written = self.site.redirect.match(self.wikitext)
        target = self.declared_redirect or (written and written[1])
        return self.site.article_title(target) if target else None

    def links(self) -> tuple[str, ...]:
        """The titles of the articles that the wikitext links to. Much quicker than `article`."""
        links = self._links(without_unparsed(self.wikitext))
        return tuple(dict.fromkeys(title for title, _ in links))

    def article(self) -> Article:
        """The prose and the links. Raises BrokenPageError if the markup cannot be parsed."""
        if self.size > MAX_LENGTH:
            raise BrokenPageError("it is too long")
        wikitext = without_unparsed(self.wikitext)
        text = prose(wikitext, self.site)
        labels: dict[str, dict[str, None]] = {}
        for title, link in self._links(wikitext):
            trail = self.site.link_trail.match(link.string, link.end())
            label = (link[2] or link[1].lstrip(": ")) + (trail[0] if trail else "")
            labels.setdefault(title, {})[label_text(label, self.site)] = None
        anchors = {title: tuple(filter(None, texts)) for title, texts in labels.items()}
        topic = self._topic(wikitext)
        return Article(
            self.title, text, tuple(anchors), anchors, self.page_id, self.revision_id, topic
        )

    def _links(self, wikitext: str) -> Iterator[tuple[str, re.Match[str]]]:
        for link in LINK.finditer(wikitext.replace("{{!}}", "|")):
            title = self.site.article_title(link[1])
            if title and title != self.title and not _NOT_IN_TITLES.search(title):
                yield title, link

    def _topic(self, wikitext: str) -> str:
        if self.site.lang == TOPIC_WIKI:
            return self.title
        link = _TOPIC_LINK.search(wikitext)
        return normal_title(decode_entities(link[1])) if link else ""
