import bz2
import gzip
import lzma

import pytest

from workbench.errors import WorkbenchError
from workbench.language import load_language
from workbench.runtime.workers import Workers
from workbench.wiki.sources import read_articles
from workbench.wiki.titles import read_titles

EXPORT = b"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<siteinfo><namespaces><namespace key="6">Picture</namespace></namespaces></siteinfo>
<page><title>Oak</title><ns>0</ns><id>7</id>
<revision><id>2</id><timestamp>2020</timestamp><contributor><id>9</id></contributor>
<text>New.[[Picture:a.png|An oak]]</text></revision>
<revision><id>1</id><timestamp>2010</timestamp><text>Old.</text></revision></page>
<page><title>Talk:Oak</title><ns>1</ns><revision><text>Chat.</text></revision></page>
<page><title>Oaks</title><ns>0</ns><redirect title="Oak"/><revision><text>x</text></revision></page>
</mediawiki>"""


def test_a_multistream_history_gives_the_newest_revision_of_each_article(tmp_path):
    path = tmp_path / "wiki.xml-p1p9.bz2"
    path.write_bytes(bz2.compress(EXPORT[:200]) + bz2.compress(EXPORT[200:]))
    (oak,) = read_articles([path], load_language("en"), Workers(1))
    assert (oak.title, oak.text, oak.page_id, oak.revision_id) == ("Oak", "New.", 7, 2)


def articles(*paths, jobs=1):
    return list(read_articles(list(paths), load_language("en"), Workers(jobs)))


def export(titles, text="Some words."):
    pages = (
        f"<page><title>{title}</title><ns>0</ns><revision><text>{text}</text></revision></page>"
        for title in titles
    )
    return f"<mediawiki>{''.join(pages)}</mediawiki>"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_a_dump_in_several_parts_keeps_its_order_whatever_the_workers(tmp_path, pack):
    titles = [f"Page {number}" for number in range(400)]
    paths = [tmp_path / "one", tmp_path / "two"]
    for path, part in zip(paths, (titles[:300], titles[300:]), strict=True):
        path.write_bytes(pack(export(part, "Ice moves slowly. " * 500).encode()))
    assert [article.title for article in articles(*paths, jobs=2)] == titles


def test_a_dump_that_is_cut_short_is_refused(tmp_path):
    whole = export(["A", "B"]).encode()
    for content in (whole[:-5], bz2.compress(whole)[:-5], gzip.compress(whole)[:-5]):
        (tmp_path / "dump").write_bytes(content)
        with pytest.raises(WorkbenchError, match="cut short"):
            articles(tmp_path / "dump")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_title_list_as_people_save_it(tmp_path, encoding):
    lines = [
        "# my list",
        "",
        " Järvi ",
        "https://fi.wikipedia.org/wiki/J%C3%A4%C3%A4tikk%C3%B6#Synty",
        "fi.m.wikipedia.org/wiki/Solu_(biologia)",
        "https://fi.wikipedia.org/w/index.php?title=Meri&oldid=5",
        '"Paris, Texas"',
        "* [[Joki|joet]]",
        "Järvi" if encoding == "cp1252" else "Ja\u0308rvi",
    ]
    (tmp_path / "titles.txt").write_text("\n".join(lines), encoding, newline="\r\n")
    expected = ["Järvi", "Jäätikkö", "Solu (biologia)", "Meri", "Paris, Texas", "Joki"]
    assert read_titles(tmp_path / "titles.txt", load_language("fi")) == expected
    with pytest.raises(WorkbenchError, match="line 4 is a page of the fi Wikipedia"):
        read_titles(tmp_path / "titles.txt", load_language("sv"))
