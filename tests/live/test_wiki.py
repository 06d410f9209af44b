import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.live.mediawiki import MediaWiki
from tests.live.servers import Handler, Proxy, serving
from workbench.build.live import Wikis
from workbench.build.options import LiveOptions
from workbench.errors import WorkbenchError
from workbench.language import load_language
from workbench.net.web import user_agent
from workbench.wiki import api

PLACES, LINKED_PLACES = 510, 120
NAMES = {
    "en": ("Glacier", "Moraine", "#REDIRECT", "Template", "File", "Category", "[[de:Gletscher]]"),
    "de": (
        "Gletscher",
        "Moräne",
        "#WEITERLEITUNG",
        "Vorlage",
        "Datei",
        "Kategorie",
        "[[en:Glacier]]",
    ),
}


def pages(lang):
    glacier, moraine, redirect, template, file, category, abroad = NAMES[lang]
    back = f"It lies by a [[{glacier.lower()}]]. " + "Ice moves slowly. " * 20
    today = (
        "It carves [[fjord#History|fjords]], a [[Till_ridge]] and a [[valley]]. Since [[1990]] "
        f"the [[{glacier}]] sheds [[iceberg]]s of [[Firn (snow)|firn]] onto [[Nowhere]]. "
        f"[[{file}:x.png|thumb|A [[crevasse]]]] <!-- [[Drumlin]] --> <nowiki>[[Drumlin]]</nowiki> "
        f"{{{{Unshown|[[Serac]]}}}} {{{{Navigation}}}} [[{category}:Ice]] {abroad}"
    )
    return {
        glacier: {2007: f"It leaves a [[drumlin]], a [[{moraine}]] and a [[fjord]].", 2020: today},
        "Fjord": {2007: "An inlet.", 2020: f"Cut by an [[ice river]]. [[{category}:Ice]]"},
        "Ice river": f"{redirect} [[{glacier}]]",
        "Till ridge": f"{redirect} [[{moraine}]]",
        "Valley": {2007: back, 2020: "Low land."},
        "Iceberg": "It floats. {{Navigation}}",
        f"{template}:Navigation": f"[[{glacier}]] [[Iceberg]] [[Drumlin]]",
        f"{template}:Unshown": "",
        **dict.fromkeys([moraine, "1990", "Crevasse", "Drumlin", "Firn (snow)", "Serac"], back),
        "Earth": " ".join(f"See [[Place {n}]]." for n in range(LINKED_PLACES)),
        **{f"Place {n}": "On [[Earth]]." + " Far off." * 10 for n in range(PLACES)},
    }


def by_hand(lang):
    """Valley's link back is gone, Iceberg's is a navigation box's, and 1990 is a calendar page."""
    glacier, moraine = NAMES[lang][:2]
    linked = {
        glacier: ["Crevasse", "Firn", "Fjord", moraine, "Serac"],
        "Fjord": [glacier],
        moraine: [glacier],
        "Earth": [f"Place {n}" for n in range(LINKED_PLACES)],
        "Place 7": ["Earth"],
    }
    return {title: sorted([title, *others]) for title, others in linked.items()}


@pytest.fixture(scope="module")
def wikis(tmp_path_factory):
    with ExitStack() as stack:
        made = (MediaWiki(tmp_path_factory.mktemp(lang), lang, pages(lang)) for lang in NAMES)
        yield {wiki.lang: stack.enter_context(wiki.serving()) for wiki in made}


@pytest.fixture
def proxy(wikis):
    with serving(Proxy, wikis=wikis, faults={}, agents=set(), extra_headers={}) as server:
        server.options = ["--api", server.url + "/{lang}/api.php", "--rate", "60000"]
        yield server


@pytest.fixture
def titles(tmp_path):
    def write(*names):
        (tmp_path / "titles.txt").write_text("\n".join(names), "utf-8")
        return ["--titles", tmp_path / "titles.txt"]

    return write


@pytest.fixture
def build(cli, proxy):
    def run(lang, *options, status=0):
        return cli(*BUILD, "-l", lang, *proxy.options, *options, status=status)

    return run


BUILD = ("gold", "build", "--name", "a", "--min-links", "1", "--force")


def exported(cli, lang):
    return [json.loads(line) for line in cli("gold", "export", "a", "-l", lang).out.splitlines()]


def phrases(cli, lang):
    return {record["id"]: record["keyphrases"] for record in exported(cli, lang)}


def contents(records):
    fields = ("id", "text", "keyphrases", "link_texts", "page_id", "revision_id")
    return [[record.get(name) for name in fields] for record in records]


@pytest.mark.parametrize("lang", NAMES)
def test_live_gold_equals_the_dumps_and_the_list_worked_out_by_hand(
    cli, build, wikis, titles, lang
):
    chosen = titles(*by_hand(lang), "Place 400", "Iceberg", "ice_river", "Atlantis")
    assert "Atlantis" in build(lang, *chosen).err
    live = exported(cli, lang)
    assert phrases(cli, lang) == by_hand(lang)
    assert all(record["revision_id"] for record in live)

    cli(*BUILD, "-l", lang, *chosen, "--from", wikis[lang].dump(), "-j", 1)
    assert contents(exported(cli, lang)) == contents(live)


BIOGRAPHY = "{{Bio|Nome=Lia|Cognome=Conti|LuogoNascita=Rivalta|AnnoNascita=1880|Attività=sarta}}"
TEMPLATES = {
    "it": (
        {
            "Lia Conti (sarta)": {2007: f"{BIOGRAPHY} Cucì {{{{converti|3|m|ft}}}} di [[LC]]."},
            "Rivalta": {2020: "'''{{PAGENAME}}''' ospitò [[Lia Conti (sarta)|una sarta]]."},
            "LC": {2007: "{{Sigla2}} [[Lia Conti (sarta)]]"},
        },
        "Lia Conti (Rivalta, 1880) è sarta. Cucì 3 m … di LC.",
        ["Lia Conti", "Rivalta"],
    ),
    "en": (
        {
            "Pear": {2007: "A fruit, or [[P3]]. {{Main list|Pear cultivars}}"},
            "Pear cultivars": {2020: "Kinds of [[pear]]."},
            "P3": {2007: "A [[pear]]. {{Letter-NumberCombDisambig}}"},
        },
        "A fruit, or P3.",
        ["Pear", "Pear cultivars"],
    ),
}


@pytest.mark.parametrize("lang", TEMPLATES)
@pytest.mark.parametrize("options", [[], ["--lead"]], ids=["whole", "lead"])
def test_templates_and_dates_are_read_live_as_in_the_dump(cli, titles, tmp_path, lang, options):
    written, text, gold = TEMPLATES[lang]
    (tmp_path / "wiki").mkdir()
    command = (*BUILD, "-l", lang, *titles(*written), *options)
    with (
        MediaWiki(tmp_path / "wiki", lang, written).serving() as wiki,
        serving(Proxy, wikis={lang: wiki}, faults={}, agents=set(), extra_headers={}) as proxy,
    ):
        cli(*command, "--api", proxy.url + "/{lang}/api.php", "--rate", "60000")
        live = exported(cli, lang)
        cli(*command, "--from", wiki.dump(), "-j", 1)
    assert contents(exported(cli, lang)) == contents(live)
    if not options:
        assert (len(live), live[0]["text"], live[0]["keyphrases"]) == (2, text, gold)
    assert live[0]["provenance"]["date"].startswith("2020-")


@pytest.mark.parametrize("lang", NAMES)
def test_as_of_takes_old_revisions_on_both_sides(cli, build, titles, lang):
    glacier, moraine = NAMES[lang][:2]
    build(lang, *titles(glacier), "--as-of", "2008-03-31")
    # Fjord did not link back yet.
    assert phrases(cli, lang) == {glacier: ["Drumlin", glacier, moraine]}
    assert exported(cli, lang)[0]["provenance"]["date"] == "2008-03-31"
    assert "none of the" in build(lang, *titles(glacier), "--as-of", "2003-01-01", status=2).err


def test_topics_are_found_by_language_links_and_a_missing_one_is_reported(cli, build, tmp_path):
    (tmp_path / "topics.txt").write_text("Ice river\nEarth")
    err = build("en,de", "--topics", tmp_path / "topics.txt").err
    assert "no article in German: 1 ('Earth')" in err
    assert [(record["id"], record["topic"]) for record in exported(cli, "de")] == [
        ("Gletscher", "Glacier")
    ]
    assert list(phrases(cli, "en")) == ["Earth", "Glacier"]


def test_a_category_and_a_random_draw(cli, build):
    build("de", "--category", "Ice")
    assert list(phrases(cli, "de")) == ["Fjord", "Gletscher"]
    build("de", "--random", 3)
    assert len(phrases(cli, "de")) == 3


def test_a_random_index(cli, proxy):
    # Earth, the main page and the six with the long text have over 200 characters.
    out = cli("index", "build", "-l", "en", "--random", 30, *proxy.options, "-j", 1).out
    assert "8 articles" in out


@pytest.mark.parametrize(("title", "links"), [("Glacier", 10), ("Earth", LINKED_PLACES)])
def test_an_article_costs_few_requests_and_a_rerun_none(build, proxy, titles, title, links):
    estimate = build("en", *titles(title), "--dry-run").out
    build("en", *titles(title), "--contact", "me@example.org")
    count = len(proxy.log)
    assert count <= 6 + 4 * (links // 50)
    assert f"about {count} requests" in estimate
    assert all("maxlag=5" in request and "backlinks" not in request for request in proxy.log)
    assert any(agent.endswith("(me@example.org)") for agent in proxy.agents)

    build("en", *titles(title))
    assert len(proxy.log) == count


@pytest.mark.parametrize("fault", [429, 503, "lag", "cut"])
def test_a_passing_fault_changes_nothing(cli, build, proxy, titles, fault):
    proxy.faults = dict.fromkeys([1, 4], fault)
    build("de", *titles(*by_hand("de")))
    assert phrases(cli, "de") == by_hand("de")
    assert proxy.log[0] == proxy.log[1] and proxy.log[3] == proxy.log[4]


def test_replies_in_several_parts_are_joined(cli, build, proxy, titles):
    build("en", *titles("Fjord"))  # caches the wiki's description, which comes in one part
    proxy.extra_headers = {"X-Result-Size": "4000"}
    build("en", *titles("Earth"))
    assert phrases(cli, "en")["Earth"] == by_hand("en")["Earth"]
    assert any("rvcontinue" in request for request in proxy.log)


def test_after_a_kill_no_answered_request_is_repeated(cli, build, proxy, titles):
    options = [*BUILD, "-l", "en", *proxy.options, *titles(*by_hand("en"))]
    proxy.faults = {5: lambda: child.kill()}
    child = subprocess.Popen([sys.executable, "-m", "workbench", *options])
    assert child.wait() < 0
    cli(*options)
    assert phrases(cli, "en") == by_hand("en")
    assert len(proxy.log) - len(set(proxy.log)) == 1


def test_retries_are_bounded_and_errors_are_not_cached(cli, build, proxy, titles):
    proxy.faults = dict.fromkeys(range(3, 100), 503)
    assert "keeps failing (HTTP 503)" in build("en", *titles("Fjord"), status=2).err
    assert len(proxy.log) < 12
    proxy.faults = {}
    build("en", *titles("Fjord"))
    assert phrases(cli, "en") == {"Fjord": ["Fjord", "Glacier"]}


def test_no_server_gives_one_message(cli, titles):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        api = f"http://127.0.0.1:{closed.getsockname()[1]}/w/api.php"
        err = cli(*BUILD, "-l", "en", *titles("A"), "--api", api, "--rate", 6000, status=2).err
    assert err.startswith("Error: Cannot reach") and err.count("\n") == 1
    assert "refused" in err


def test_wikimedia_is_not_asked_without_a_contact():
    with pytest.raises(WorkbenchError, match="--contact"):
        Wikis(None, [load_language("fi")], LiveOptions())


@pytest.mark.parametrize(
    "contact", ["a.b@example.org", "https://example.org/me", "wikipedia:de; User:Name"]
)
def test_a_contact_is_sent_in_a_form_that_wikimedia_knows(contact):
    assert user_agent(contact).endswith(f" ({contact})")


@pytest.mark.parametrize("contact", ["Jane", "example.org", "a@b", "a@example.org\nX: y"])
def test_another_contact_is_refused_before_any_request(build, proxy, titles, contact):
    assert "--contact must be" in build("en", *titles("Fjord"), "--contact", contact, status=2).err
    assert not proxy.log


@pytest.mark.parametrize(("slow", "pauses"), [(0, True), (3600, False)])
def test_a_slow_answer_is_followed_by_a_pause(build, titles, monkeypatch, slow, pauses):
    waits = []
    monkeypatch.setattr(api, "SLOW_SECONDS", slow)
    monkeypatch.setattr(api, "PAUSE_SECONDS", 500)
    clock = SimpleNamespace(sleep=waits.append, monotonic=time.monotonic, time=time.time)
    monkeypatch.setattr(api, "time", clock)
    build("en", *titles("Fjord"))
    assert len(waits) > 1 and (max(waits) > 400) == pauses


def test_a_refusal_shows_its_reason(cli, titles):
    class Refusing(Handler):
        def do_GET(self):
            self.server.log.append(self.path)
            self.reply(403, b"<style>p {}</style><p>Please respect our <b>robot</b> policy.</p>")

    with serving(Refusing) as server:
        options = ["-l", "en", "--api", f"{server.url}/api.php", *titles("Fjord")]
        said = " ".join(cli(*BUILD, *options, status=2).err.split())
    assert "(HTTP 403): Please respect our robot policy." in said and len(server.log) == 1
