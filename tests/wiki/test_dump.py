import bz2

from workbench.language import load_language
from workbench.parallel import Workers
from workbench.wiki.sources import read_articles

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
