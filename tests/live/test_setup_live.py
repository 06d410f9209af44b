"""From nothing to a table of three languages, with real wikis and no dump."""

import json
from contextlib import ExitStack
from itertools import chain

import pytest

from tests import generated
from tests.live.mediawiki import MediaWiki
from tests.live.servers import Files, Proxy, serving
from workbench import Workbench
from workbench.wiki import api

# Of the shipped list.
TOPICS = ["Albert Einstein", "Aristotle", "Charles Darwin", "Che Guevara", "Isaac Newton"]
SUFFIXES = {"en": "", "de": " der Ältere", "fi": " vanhempi"}
MAIN = {"en": "Main", "de": "Hauptartikel", "fi": "Pääartikkeli"}
NOWHERE = "http://127.0.0.1:9/{lang}/api.php"
PLACES = ["Ulm", "Bern", "Prag", "Rosario", "Stagira"]


def pages(lang):
    """All places link back. A topic links five in its lead, and one more through a template."""
    titles = [topic + SUFFIXES[lang] for topic in TOPICS]
    texts, links = iter(generated.texts(20)), ", ".join(f"[[{place}]]" for place in PLACES)
    back = " ".join(f"[[{title}]]." for title in titles)
    made = {place: f"{next(texts)} {back}" for place in [*PLACES, "Athen"]}
    for topic, title in zip(TOPICS, titles, strict=True):
        abroad = "".join(f"[[{c}:{topic}{end}]]" for c, end in SUFFIXES.items() if c != lang)
        section = f"== Werk ==\n{{{{{MAIN[lang]}|Athen}}}}\n{next(texts)} Ulm, Bern."
        made[title] = f"{links}. {next(texts)}\n{section}\n{abroad}"
    return made | {f"Template:{MAIN[lang]}": "[[{{{1}}}]]"}


@pytest.fixture(scope="module")
def wikis(tmp_path_factory):
    with ExitStack() as stack:
        made = (MediaWiki(tmp_path_factory.mktemp(code), code, pages(code)) for code in SUFFIXES)
        yield {wiki.lang: stack.enter_context(wiki.serving()) for wiki in made}


@pytest.fixture
def setup(cli, wikis):
    with serving(Proxy, wikis=wikis, faults={}, agents=set(), extra_headers={}) as proxy:
        where = ["--api", proxy.url + "/{lang}/api.php", "--contact", "me@example.org"]

        def run(*options):
            proxy.log.clear()
            return cli("setup", *where, "--rate", 60_000, "-j", 1, *options), len(proxy.log)

        yield run


def gold(lang, name="wiki"):
    return {d.topic: sorted(d.keyphrases) for d in Workbench().gold(name, lang).documents}


def by_hand(lang, places):
    return {topic: sorted([topic + SUFFIXES[lang], *places]) for topic in TOPICS}


def test_one_command_gives_the_same_topics_in_each_language(cli, setup):
    done, _ = setup("-l", "en,de,fi", "--live")
    assert done.out.index("In all: about") < done.out.index("Stored")
    for lang in SUFFIXES:
        assert gold(lang) == by_hand(lang, [*PLACES, "Athen"])
    report = json.loads(cli("evaluate", "--format", "json", "-j", 1).out)
    rows = {(result["lang"], result["method"]): result["documents"] for result in report["results"]}
    assert all(rows[lang, method] == 5 for lang in SUFFIXES for method in ("likey", "indoc+qpp"))
    again, requests = setup("-l", "en,de,fi", "--live")
    assert again.out.count("is there already") == 6 and not requests


def test_a_dry_run_tells_the_minutes_and_stores_nothing(setup, home):
    told = setup("-l", "de,fi", "--live", "--dry-run")[0].out
    assert told.count("if the wiki is slow, and cache") == 3
    assert not any(chain(home.glob("gold/*"), home.glob("indexes/*")))


def test_the_time_allows_for_slow_replies(cli, monkeypatch):
    monkeypatch.setattr(api, "PAUSE_SECONDS", 5.0)  # which the other tests do without
    # 2,000 articles take 1 + 4 + 40 requests a language, so 495 in all 11: 2.9 minutes at 170 a
    # minute, or 7 seconds each if slow. Each brings up to 50 pages of 2 to 23 kB.
    told = cli("index", "build", "-l", "all", "--random", 2000, "--dry-run", "--api", NOWHERE).out
    assert " ".join(told.split()) == (
        "In all: about 495 requests. They take 2.9 minutes, or up to 57.8 minutes if the wiki is "
        "slow, and cache 49.5 MB to 569.2 MB."
    )


def test_with_part_of_a_dump_the_gold_still_comes_whole_from_the_wiki(setup, wikis):
    setup("-l", "fi", "--dump-url", wikis["fi"].dump(), "--articles", 3, "--only", "index,gold")
    assert not any("partial" in notice for notice in Workbench().gold("wiki", "fi").notices)
    assert gold("fi") == by_hand("fi", [*PLACES, "Athen"])


@pytest.mark.parametrize("option", [["--lead"], ["--rules", "plain"]])
def test_the_lead_and_the_plain_rules_give_the_same_live_and_from_a_dump(cli, setup, wikis, option):
    setup("-l", "en", "--live", "--only", "gold", *option)
    cli("gold", "build", "-l", "en", "--name", "dump", "--from", wikis["en"].dump(), *option)
    without_titles = dict.fromkeys(TOPICS, sorted(PLACES))
    assert gold("en") == (without_titles if "plain" in option else by_hand("en", PLACES))
    assert gold("en").items() <= gold("en", "dump").items()


def test_a_dry_run_names_an_address_that_is_no_wiki(cli):
    with serving(Files, files={}, cuts={}, stalls=None) as host:
        options = ["-l", "sv", "--live", "--dry-run", "--api", f"{host.url}/api.php"]
        assert "api.php" in cli("setup", *options, status=2).err
