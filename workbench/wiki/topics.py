"""A topic is an English title. Language links give its article in each other language."""

from collections.abc import Iterator, Sequence

from workbench.wiki.live import LiveWiki, can_be_title
from workbench.wiki.site import TOPIC_WIKI, normal_title, tidy_title


def find_topics(
    topics: Sequence[str], wiki: LiveWiki, english: LiveWiki | None
) -> Iterator[tuple[str, str | None]]:
    """Each topic under its present name, with its title on `wiki` if it has one."""
    if english is None:
        yield from ((normal_title(topic), _linking_to(topic, wiki)) for topic in topics)
        return
    lang = wiki.site.lang
    for topic, entry in english.entries(topics, prop="langlinks", lllang=lang, lllimit="max"):
        if entry is None:
            yield topic, None
        elif lang == TOPIC_WIKI:
            yield entry["title"], entry["title"]
        else:
            # A link to a section leads to an article about something wider.
            titles = [each["title"] for each in entry.get("langlinks", ())]
            yield entry["title"], next((tidy_title(t) for t in titles if "#" not in t), None)


def _linking_to(topic: str, wiki: LiveWiki) -> str | None:
    """The article whose language link names the topic. It needs no English wiki."""
    if not can_be_title(topic):
        return None
    parts = wiki.api.query(
        list="langbacklinks", lbllang=TOPIC_WIKI, lbltitle=normal_title(topic), lbllimit="max"
    )
    entries = (entry for part in parts for entry in part.get("langbacklinks", ()))
    return next((e["title"] for e in entries if e["ns"] == 0 and not e.get("redirect")), None)
