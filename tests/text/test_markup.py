"""Web pages and Markdown as they are really written."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import Workbench, WorkbenchError
from workbench.text.cleaning import clean
from workbench.text.markup import prose_of


def prose(source, markup="html"):
    """The prose on one line, with | at each boundary."""
    parts = re.split(r"\n\n|\|", prose_of(source, markup).text)
    return " | ".join(" ".join(part.split()) for part in parts if part.strip())


BEARS = "<p>Polar bears hunt seals.</p>"


@pytest.mark.parametrize(
    "page",
    [
        f'<header><nav><a href="/">Home</a></header>{BEARS}',
        f"<div><button>Menu</div>{BEARS}",
        f"<nav>{BEARS}<footer>Contact</footer>",
        f"<button>{BEARS}",
        f'<section id="Signature">{BEARS}</section><div id="footer">Contact</div>',
        "<nav>" * 5000 + "Polar bears hunt seals.",
        f"<nav><p>Home</p></nav>{BEARS}<footer><p>Contact</p></footer>",
        f"<select><option>Oslo<input>{BEARS}",
        f"<svg><text>Logo{BEARS}",
        f'<template id="B:0"></template><div hidden id="S:0">{BEARS}</div>',
        f"<div hidden><article>{BEARS}</article></div><div hidden><p>Cookies</p></div>",
        f'<body style="display:none">{BEARS}',
        f'<div role="tabpanel" hidden>{BEARS}</div>',
        f"<body><noscript>Enable it</noscript><noscript><main>{BEARS}</main></noscript>",
        f'<?xml version="1.0"?><html><head><title/><script src="a.js"/></head>{BEARS}',
        "<p><![if !supportLists]><![endif]>Polar <?php echo 1 ?>bears hunt seals.",
        "\ufeff<p>Polar</i> bears\r\n  hunt</span> seals.",
        "<pre>\nPolar bears\nhunt seals.</pre><pre>x = f(y);</pre><pre><code>Seals swim.</code>",
        "<pre>Polar bears hunt seals.</pre><pre>import os</pre>",
        '<p>Po<span class="c1">lar</span><span class="c1"> bears</span> hunt seals.',
        '<a href="/a">Po</a><a href="/a">lar</a> bears hunt seals.<a class="headerlink">¶</a>',
        f'<header>Shop</header><main>{BEARS}</main><aside>Ads</aside><div id="cookie-banner">OK',
        "<nav>" * 5000 + "</nav>" * 5000 + BEARS,
        "".join(f'<p><b id="{number}">' for number in range(1000)) + BEARS,
    ],
    ids=lambda page: page[:50],
)
def test_a_page_gives_its_prose(page):
    assert prose(page) == "Polar bears hunt seals."


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('the hive<sup><a href="#n1">1</a></sup> in June', "the hive | 1 | in June"),
        ('the hive<a href="#n1"><sup>[12]</sup></a>', "the hive | [12]"),
        ("the hive<sup>1,2</sup>", "the hive | 1,2"),
        ("5 km<sup>2</sup> of CO<sub>2</sub>, 4<sup>th</sup>", "5 km2 of CO2, 4th"),
        (
            '<a href="/1">honey</a><a href="/2">wax</a><a href="/3">pollen</a>',
            "honey | wax | pollen",
        ),
        ('<span class="tag">honey</span><span class="tag">wax</span>', "honey | wax"),
        ('<a href="/1">honey</a> <a href="/2">bee</a>s', "honey bees"),
        ("<ruby>蜜<rp>(</rp><rt>みつ</rt><rp>)</rp></ruby>蜂", "蜜蜂"),
        ("<td>honey<td>wax", "honey | wax"),
        ("<table><tr><td>honey</td>wax<td>comb</table>", "honey | wax | comb"),
    ],
)
def test_words_are_parted_as_a_reader_sees_them(page, expected):
    assert prose(page) == expected


def test_a_note_tells_when_most_words_are_left_out(caplog):
    assert prose(f"<nav>{'link ' * 30}</nav>{BEARS}") == "Polar bears hunt seals."
    assert "30 of its 34 words are left out" in caplog.text
    caplog.clear()
    prose(f"<nav>{'link ' * 30}</nav>{BEARS * 8}")
    assert not caplog.text
    prose(f"<p>Loading</p><script>{'render();' * 100}</script>")
    assert "hardly any text" in caplog.text


def test_the_note_comes_once_and_names_the_file(cli, tmp_path):
    (tmp_path / "a.md").write_text("The polar bears hunt seals.\n```\n" + "x = 1\n" * 20)
    assert cli("extract", tmp_path / "a.md", "-l", "auto").err.count("a.md': 60 of its 65") == 1


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("".join(f"{'  ' * n}- a\n" for n in range(30)) + "\n# Bears", "a | " * 30 + "Bears"),
        (
            '!!! warning\n\n    Wet *clay*.\n\n??? tip "Kilns"\n    Fire.',
            "Wet clay. | Kilns | Fire.",
        ),
        ('=== "Glaze"\n\n    Tin glaze.', "Glaze | Tin glaze."),
        ("<Tabs>\n\n    Tin glaze runs.\n\n</Tabs>\n\nSo\n\n    x = f(y)", "Tin glaze runs. | So"),
        ("[TOC]\n\nWax %%draft%% melts :bee: ^block-1", "Wax melts"),
        ('---\ntitle: "Cider: a guide"\ntags: [a]\n---\nPress it.', "Cider: a guide | Press it."),
        ("---\ntitle: Cider\n---\n\n# Cider\nPress it.", "Cider | Press it."),
        (":::note\nWet clay.\n:::", "Wet clay."),
        ('Rye.\n\n{{< figure src="/a.jpg" >}}\n\n{{% note %}}Oats.{{% /note %}}', "Rye. | Oats."),
        ("{% highlight ruby %}\nputs heat\n{% endhighlight %}\n{% include a.html %}\nRye", "Rye"),
        ("{{< highlight go >}}\nfunc main\n{{< /highlight >}}\n\nRye {{ site.url }}", "Rye"),
        ("It has $T = \\frac{l}{g}$ too.\n\n$$\n\\sin x\n$$\n\nSo.", "It has | too. | So."),
        ("So\n\n\\begin{align*}\n\\frac{a}{b}\n\\end{align*}\n", "So"),
        ("It costs $5 for ice and $6 for tea.", "It costs $5 for ice and $6 for tea."),
        ("[[a/trifolium|white clover]], [[a/Bees#Food]] ![[b.png]]", "white clover, Bees"),
        ("> [!NOTE]\n> Bees.[^src]\n\n[^src]: Field notes.", "Bees. | Field notes."),
        ("# Bees {#top}\n\n- [x] Wax [@doe2020]\n\nHive\n: A home", "Bees | Wax | Hive | A home"),
        ('import Tabs from "@theme/Tabs";\n\nBees', "Bees"),
        ("---\n# settings\n\nlayout: post\n---\nCider", "Cider"),
        ('+++\n[extra]\nlayout = "post"\n+++\nCider', "Cider"),
        ("---\nCider is sharp.\n\n---\nPerry", "Cider is sharp. | Perry"),
        ("|a" * 300 + "|\n" + "|-" * 300 + "|\n" + "|b\n" * 300, None),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_gives_its_prose(source, expected, line_end):
    found = prose(source.replace("\n", line_end), "markdown")
    assert found == (expected or " | ".join("a" * 300 + "-" * 300 + "b" * 300))


def test_a_list_past_the_limit_is_refused_and_not_cut_short():
    with pytest.raises(WorkbenchError, match="limit of 49 levels"):
        prose("".join(f"{'  ' * n}- a\n" for n in range(60)), "markdown")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Das Ge-\n\ntreide wird teurer", "Das Getreide wird teurer"),
        ("Ge-\n\n12\n\n\ftreide", "Getreide"),
        ("Ge-\ftreide", "Getreide"),
        ("Liste:\nVor-\n\nnach", "Liste:\nVor-\n\nnach"),
        ("se doi:10.1234/fjall.2020.17. Mer", "se  | . Mer"),
        ("(10.1016/S0140-6736), 10.2020/21", "( | ), 10.2020/21"),
        ("voles.&nbspVoles &amp mice caf&eacute", "voles.\xa0Voles & mice café"),
        ("cut&copy, a&lt=5", "cut&copy, a&lt=5"),
    ],
)
def test_what_copying_leaves_in_plain_text(text, expected):
    assert clean(text, lambda word: False).text == expected


BETWEEN = [" ", "\r\n", "</i> ", " <b>", "<p>", "<td>", "<table>", "</table>", "&amp;", "<pre>A. "]


@given(st.lists(st.tuples(st.sampled_from(["ice", "caf&eacute;"]), st.sampled_from(BETWEEN))))
def test_every_word_of_tag_soup_is_found_at_its_place(parts):
    page = "".join(f"{word} {after}" for word, after in parts).replace("A. ", "A. B. " * 40)
    found = Workbench().extract(page, "en", "tfidf:min_count=1", top=999, markup="html")
    spans = [span for phrase in found if phrase.text == "ice" for span in phrase.spans]
    assert sorted(spans) == [word.span() for word in re.finditer("ice", page)]


def test_a_rewritten_word_beside_a_comment_has_a_span_that_does_not_run_backwards():
    ((start, end),) = Workbench().extract("<h>%%%%Ice\0", "en", markup="markdown")[0].spans
    assert 0 <= start <= end <= 11
