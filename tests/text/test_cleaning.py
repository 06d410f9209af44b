"""Text as it really comes: typeset, exported, pasted or marked up."""

import html
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import Workbench, WorkbenchError
from workbench.language import load_language
from workbench.text.markup import prose_of


def words(text, lang="en"):
    """The words as they are shown, with | at each boundary."""
    tokens = load_language(lang).tokenizer.tokenize(text)
    spans = zip(tokens.starts, tokens.ends, tokens.breaks, strict=True)
    return " ".join(f"{'| ' if mark else ''}{tokens.text[a:b]}" for a, b, mark in spans)[2:]


def found(text, lang="en", method="tfidf:min_count=1", **options):
    """Each phrase, with the stretches of the text that its spans point to."""
    phrases = Workbench().extract(text, lang, method, top=999, **options)
    return {keyphrase.text: [text[a:b] for a, b in keyphrase.spans] for keyphrase in phrases}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Melting gla-\nciers", "Melting glaciers"),
        ("Melting gla- \r\n  ciers", "Melting glaciers"),
        ("MELTING GLA-\nCIERS", "MELTING GLACIERS"),
        ("Send e-\nmails, one e-mail", "Send e-mails | one e-mail"),
        ("long-\nterm: a long term", "long-term | a long term"),
        ("Baden-\nWürttemberg, COVID-\n19, EU-\nwide", "Baden-Württemberg | COVID-19 | EU-wide"),
        ("state-\nof-the-art, up-to-\ndate", "state-of-the-art | up-to-date"),
        ("pre-\nand post-war, with-\nout", "pre | and post-war | without"),
        ("ice -\nsnow-\n\nrain", "ice | snow | rain"),
        ("Wasser\u00ad\nkraft", "Wasserkraft"),
        ("See https://www.example.org/a?id=7&b=2. Tides", "See | Tides"),
        ("tide (www.example.org/tides) tables", "tide | tables"),
        ("mail ann.lee+x@mail.example.org today", "mail | today"),
        ("read example.org/tides or example.com now", "read | or | now"),
        ("Booking.com uses setup.py and socket.io", "Booking.com uses setup.py and socket.io"),
        ("<italic>Salix</italic> alba, CO<sub>2</sub> levels", "Salix alba | CO2 levels"),
        ("<jats:p>Ice</jats:p><jats:p>Snow<br/>rain</jats:p>", "Ice | Snow | rain"),
        ('a <a href="http://example.org/x">tide</a> table', "a tide table"),
        (
            "&lt;i&gt;Salix&lt;/i&gt; R&amp;D, J&auml;rvi &amp;amp; J&#228;rvi",
            "Salix R&D | Järvi | Järvi",
        ),
        ("List<String> if a<b and c>d, AT&T;", "List | String | if a | b and c | d | AT&T"),
        ("\x1b[1;32mgreen\x1b[0m ice \x1b]8;;http://a.b\x07link", "green ice link"),
        ("TCP/IP, I/O and/or Paris/London", "TCP/IP | I/O and | or Paris | London"),
        ("Bose–Einstein gas–which – 1924–1925", "Bose–Einstein gas | which | 1924 | 1925"),
        ("The .NET runtime, ASP.NET and Node.js", "The .NET runtime | ASP.NET and Node.js"),
        ("E. coli grows", "E coli grows"),
        ("John F. Kennedy met J. R. R. Tolkien", "John F Kennedy met J R R Tolkien"),
        ("Eat vitamin A. Lack of it harms", "Eat vitamin A | Lack of it harms"),
        ("Plan B. The end", "Plan B | The end"),
        ("Vitamin C helps, Vitamin C. Fruit has it", "Vitamin C helps | Vitamin C | Fruit has it"),
        ("It didn 't, did n't, didn ' t", "It didn't | didn't | didn't"),
        ("Otters eat crabs.Kelp grows in 2020.Ice", "Otters eat crabs | Kelp grows in 2020 | Ice"),
        ("in Paris.The end", "in Paris | The end"),
        (
            "React.Component, java.util.List, fmt.Print(x)",
            "React.Component | java.util.List | fmt.Print | x",
        ),
    ],
)
def test_the_words_of_untidy_text(text, expected):
    assert words(text) == expected
    # A long text is cut by other code.
    assert words("ice " * 200 + "\n\n" + text).endswith(f"ice | {expected}")


def test_an_address_ends_where_chinese_goes_on():
    assert words("见https://example.org/a潮汐") == "见 | 潮汐"


def test_dutch_t_is_no_contraction():
    assert words("in 't veld", "nl") == "in | t veld"


@pytest.mark.parametrize("method", ["tfidf:min_count=1", "ranker", "singlerank"])
def test_spans_point_into_the_original(method):
    text = "\x1b[1mJ&auml;rvi\x1b[0m, <b>J&#228;rvi</b>, www.example.org, Jär-\nvi."
    assert found(text, "fi", method) == {"Järvi": ["J&auml;rvi", "J&#228;rvi", "Jär-\nvi"]}


def test_dot_net_is_not_a_net():
    assert found("We ship .NET. The .NET runtime is not a net.")[".NET"] == [".NET", ".NET"]


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("fr", "L'orage éclate sur la forêt en été. La grêle frappe la forêt de châtaigniers."),
        ("fi", "Jäätikkö sulaa äkkiä. Jäätikön reunalla on järvi, ja järvi jäätyy."),
        ("el", "Ο παγετώνας λιώνει. Οι παγετώνες της Ισλανδίας υποχωρούν."),
    ],
)
def test_composed_and_decomposed_letters_score_alike(lang, text):
    composed, decomposed = (
        [
            (keyphrase.text, keyphrase.score)
            for keyphrase in Workbench().extract(unicodedata.normalize(form, text), lang)
        ]
        for form in ("NFC", "NFD")
    )
    assert composed == decomposed != []


DISGUISES = [
    str,
    lambda word: f"<i>{word}</i>",
    lambda word: f"{word[:2]}-\n{word[2:]}",
    lambda word: f"{word[:3]}\u00ad\n{word[3:]}",
    lambda word: f"\x1b[31m{word}\x1b[0m",
    lambda word: "".join(f"&#{ord(letter)};" for letter in word),
    lambda word: unicodedata.normalize("NFD", word),
]
WORDS = st.sampled_from(["jäätikkö", "moreeni", "järvelle", "sulamisvesi"])


@given(st.lists(st.tuples(WORDS, st.sampled_from(DISGUISES)), min_size=1, max_size=12))
def test_a_disguised_text_ranks_as_the_clean_one(parts):
    clean, disguised = " ".join(w for w, _ in parts), " ".join(hide(w) for w, hide in parts)
    expected, actual = (Workbench().extract(text, "fi") for text in (clean, disguised))
    assert [(e.text, e.score) for e in actual] == [(e.text, e.score) for e in expected]
    for keyphrase in actual:
        start, end = keyphrase.spans[0]
        bare = re.sub("</?i>|[-\u00ad]\n|\x1b.\\d+m", "", html.unescape(disguised[start:end]))
        assert unicodedata.normalize("NFC", bare) == keyphrase.text


def test_the_first_rules_clean_nothing():
    tokens = load_language("en").tokenizer.with_first_rules.tokenize("<i>gla-\ncier</i> TCP/IP")
    assert [tokens.keys[word] for word in tokens.types] == ["i", "gla", "cier", "i", "tcp", "ip"]


PAGE = """<!DOCTYPE html><html><head><title>Tides</title><style>p {color: red}</style>
<script>var menu = "<b>";</script></head><body><nav><ul><li>Home<nav>Up</nav>Back</ul></nav>
<h1>Tidal <em>turbines</em></h1><!-- draft --><p>The caf&eacute;

at <a href="/scapa">Scapa Flow</a></p><pre>import os</pre><td>Salmon<td>Kelp<footer>Contact
"""
NOTE = """---
layout: post
---
# Tidal **turbines**

The caf&eacute; at [Scapa Flow](/scapa_(flow) "Flow") Flow, `rsync` and 2\\*3 <kbd>keys</kbd>

```python
import os
```
- Salmon
- ![Kelp](kelp.png)

<div class="note">Tides</div>

| Ebb | Flood |
|---|---|
| Flood | Ebb |
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_prose_of_html_and_markdown(line_end):
    page, note = (source.replace("\n", line_end) for source in (PAGE, NOTE))
    assert prose_of(page, "html").text.split("\n\n") == [
        *("Tides", "Tidal turbines", "The café at Scapa Flow", "Salmon", "Kelp")
    ]
    assert prose_of(note, "markdown").text.split("\n\n") == [
        *("Tidal turbines", "The café at Scapa Flow Flow, rsync and 2*3 keys", "Salmon", "Kelp"),
        *("Tides", "Ebb", "Flood", "Flood", "Ebb"),
    ]


@pytest.mark.parametrize(("markup", "source"), [("html", PAGE), ("markdown", NOTE)])
def test_spans_point_into_the_markup(markup, source):
    phrases = found(source, markup=markup)
    assert phrases["café"] == ["caf&eacute;"] and phrases["Scapa Flow"] == ["Scapa Flow"]
    assert phrases["Tidal turbines"] in (["Tidal <em>turbines"], ["Tidal **turbines"])


PIECES = [
    *"<>/*_`[]()!&#|\\\n ",
    "ice",
    "snow",
    "<p>",
    "</b>",
    "&amp;",
    "<!--",
    "-->",
    "    ",
    "<![",
    "\r",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["html", "markdown"]))
def test_any_markup_gives_spans_within_the_source(pieces, markup):
    source = "".join(pieces)
    try:
        phrases = found(source, markup=markup)
    except WorkbenchError as error:
        assert "--markup plain" in str(error)
    else:
        assert all(phrase.endswith("ice") for phrase in phrases.get("ice", []))
