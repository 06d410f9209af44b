"""A page of wikitext, from a dump or the API, and the article that it holds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from workbench.wiki.article import Article
from workbench.wiki.markup import BOUNDARY, SEPARATOR, BrokenPageError, without_unparsed
from workbench.wiki.prose import LINK, label_text, prose
from workbench.wiki.site import TOPIC_WIKI, Site, decode_entities, normal_title

# MediaWiki itself saves no more than 2 MiB.
MAX_LENGTH = 2**21

_NOT_IN_TITLES = re.compile(f"[{{}}<>{BOUNDARY}{SEPARATOR}]")
_HEADING = re.compile(r"^=[^\n]*=[ \t\r]*+$", re.MULTILINE)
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

    @property
    def is_disambiguation(self) -> bool:
        found = self.site.disambiguation.search
        return bool(found(self.wikitext) and found(without_unparsed(self.wikitext)))

    def links(self) -> tuple[str, ...]:
        """The titles of the articles that the wikitext links to. Much quicker than `article`."""
        return self._titles(without_unparsed(self.wikitext))

    def article(self, lead: bool = False) -> Article:
        """The prose and the links. Raises BrokenPageError if the markup cannot be parsed.

        With `lead`, the prose and the link texts are only those before the first heading.
        """
        if self.size > MAX_LENGTH:
            raise BrokenPageError("it is too long")
        wikitext = shown = without_unparsed(self.wikitext)
        if lead and (heading := _HEADING.search(wikitext)):
            shown = wikitext[: heading.start()]
        dropped: list[str] = []
        text = prose(shown, self.site, dropped)
        labels: dict[str, dict[str, None]] = {}
        for title, link in self._links(shown):
            trail = self.site.link_trail.match(link.string, link.end())
            label = (link[2] or link[1].lstrip(": ")) + (trail[0] if trail else "")
            labels.setdefault(title, {})[label_text(label, self.site)] = None
        anchors = {title: tuple(filter(None, texts)) for title, texts in labels.items()}
        links = self._titles(wikitext, None if lead else anchors)
        about = self.page_id, self.revision_id, self._topic(wikitext), tuple(dropped)
        return Article(self.title, text, links, anchors, *about)

    def _titles(self, wikitext: str, linked: Iterable[str] | None = None) -> tuple[str, ...]:
        """Those of [[links]], which are `linked` if that is known, and of {{Main}} and its kin."""
        linked = (title for title, _ in self._links(wikitext)) if linked is None else linked
        return tuple(
            dict.fromkeys([*linked, *filter(None, map(self._title, self._named(wikitext)))])
        )

    def _links(self, wikitext: str) -> Iterator[tuple[str, re.Match[str]]]:
        for link in LINK.finditer(wikitext.replace("{{!}}", "|")):
            if title := self._title(link[1]):
                yield title, link

    def _named(self, wikitext: str) -> Iterator[str]:
        # A label follows {{!}}, and is cut off as a section's name is.
        for call in self.site.link_template.finditer(wikitext.replace("{{!}}", "#")):
            arguments = LINK.sub(BOUNDARY, call[1]).split("|")
            for argument in arguments if call[2] == "}" else arguments[:-1]:
                name, equals, value = argument.partition("=")
                if not equals or name.strip().isdecimal():
                    yield value if equals else argument

    def _title(self, target: str) -> str:
        title = self.site.article_title(target)
        return "" if title == self.title or _NOT_IN_TITLES.search(title) else title

    def _topic(self, wikitext: str) -> str:
        if self.site.lang == TOPIC_WIKI:
            return self.title
        link = _TOPIC_LINK.search(wikitext)
        return normal_title(decode_entities(link[1])) if link else ""
