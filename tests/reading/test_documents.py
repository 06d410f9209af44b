"""PDF files, Word files, mails and saved pages."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.documents import mail, pdf, word
from workbench import Workbench, WorkbenchError
from workbench.io import limits
from workbench.io.files import stop
from workbench.io.source import Source


@pytest.fixture
def read(tmp_path):
    """A file's text, or the message against it."""

    def text_of(name, content, lang="en"):
        (tmp_path / name).write_bytes(bytes(content))
        errors = []
        texts = list(Workbench().read_texts(tmp_path / name, lang, on_error=errors.append))
        return "\n---\n".join([*(text.prose.text for text in texts), *map(str, errors)])

    return text_of


BODIES = ["Owls hunt voles.", "Mills grind rye.", "Bees make wax.", "Eels cross seas."]
FULL_LINE = "The old water mill by the river grinds the rye of all the farms in the valley"


@pytest.mark.parametrize(
    ("head", "foot"),
    [
        (lambda n: "Annual Report", lambda n: f"{n}"),
        (lambda n: f"Annual Report, page {n}", lambda n: "Example Ltd"),
        (lambda n: ["Ann Lee", "Rural life"][n % 2], lambda n: f"Page {n} of 4"),
        (lambda n: ["Birds", "Birds", "Birds", "Fish"][n - 1], lambda n: f"- {'i' * n} -"),
    ],
)
def test_running_heads_and_page_numbers_are_left_out(read, head, foot):
    pages = ([(800, head(n), 9), (740, body), (40, foot(n))] for n, body in enumerate(BODIES, 1))
    assert read("a.pdf", pdf(*pages)).split() == " ".join(BODIES).split()


def test_what_only_begins_a_page_stays(read):
    titles = ["Birds", "Birds", "Bees", "Fish"]
    slides = ([(790, title, 20), (600, body)] for title, body in zip(titles, BODIES, strict=True))
    assert read("a.pdf", pdf(*slides)).count("Birds") == 2
    pages = ([(790, body), (700, FULL_LINE)] for body in BODIES)
    assert read("b.pdf", pdf(*pages)).split() == f" {FULL_LINE} ".join([*BODIES, ""]).split()
    assert read("c.pdf", pdf([(790, "Owls"), (700, "Voles"), (40, "1")])) == "Owls\n\nVoles"


def test_a_heading_is_a_paragraph_and_a_sentence_runs_on_over_a_page(read, tmp_path):
    first = [(760, "Water mills", 16), (742, FULL_LINE), (728, f"{FULL_LINE} and sells bar-")]
    content = pdf([*first, (40, "1")], [(760, f"ley flour. {FULL_LINE}"), (40, "2")])
    assert read("a.pdf", content).split("\n\n") == [
        "Water mills",
        f"{FULL_LINE}\n{FULL_LINE} and sells bar-\nley flour. {FULL_LINE}",
    ]
    (text,) = Workbench().read_texts(tmp_path / "a.pdf", "en")
    assert "barley flour" in [phrase.text for phrase in Workbench().extract(text, "en", top=99)]


def test_a_raised_number_on_a_turned_page(read):
    def draw(canvas):
        canvas.rotate(90)
        text = canvas.beginText(72, -100)
        for rise, words in (0, "The Muller hive"), (5, "1"), (0, " holds Web2 wax."):
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    assert read("a.pdf", pdf(draw)) == "The Muller hive 1 holds Web2 wax."


def test_a_loose_accent_joins_its_letter_and_a_tables_cells_are_parted(read):
    def draw(canvas):
        canvas.drawString(72, 700, "The Muller hive")
        canvas.drawString(72 + canvas.stringWidth("The M") + 1.3, 700, "¨")
        for left, cell in (72, "Drive shaft"), (300, "Steel"):
            canvas.drawString(left, 600, cell)

    assert read("a.pdf", pdf(draw, [(700, "End")])).startswith(
        "The Müller hive\n\nDrive shaft | Steel |"
    )


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)
    canvas.drawString(72, 20, "Scanned by the library")


def test_the_scanned_pages_of_a_text_are_counted(read, caplog):
    assert "Owls hunt voles." in read("a.pdf", pdf([(700, BODIES[0])], scan))
    assert "1 of its 2 pages are pictures" in caplog.text


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


OFFICE = b"\xd0\xcf\x11\xe0" + bytes(600)
SEALED = "Content-Type: application/pkcs7-mime\nSubject: Plans\n\nMIAGCSqG\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf(scan, scan), "is a scanned PDF file"),
        ("a.pdf", lambda: pdf([]), "is a PDF file with no text"),
        ("a.pdf", lambda: pdf([(700, "Owls")], encrypt="secret"), "is an encrypted PDF file"),
        ("a.pdf", lambda: pdf([(700, "Owls")])[:500], "is a damaged PDF file"),
        ("a.pdf", lambda: b"<html>Please log in", "is a damaged PDF file, or not a PDF"),
        ("a.docx", lambda: word("Owls")[:5000], "is a damaged Word file"),
        ("a.docx", lambda: word(), "is a Word file with no text"),
        ("a.docx", lambda: OFFICE + "EncryptedPackage".encode("utf-16-le"), "is an encrypted Word"),
        ("a.docx", lambda: OFFICE, "is in Word's old format"),
        ("a.docx", lambda: zipped(word=bytes(2**26)), "expands past the limit"),
        ("a.eml", SEALED.encode, "is an encrypted mail"),
        ("a.eml", lambda: b"Owls hunt voles.", "is no mail"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_the_others_go_on(
    cli, tmp_path, name, content, cause
):
    (folder := tmp_path / "in").mkdir()
    (folder / name).write_bytes(content())
    (folder / "b.txt").write_text("Basalt")
    outcome = cli("extract", folder, "-l", "en", status=2)
    assert f"{name} {cause}" in outcome.err and "Basalt" in outcome.out


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("PAGES", "a.pdf", lambda: pdf(*[[(700, "Owls")]] * 4)),
        ("DOCUMENT", "a.pdf", lambda: pdf([(700, "Owls")])),
        ("DOCUMENT", "a.docx", lambda: word("Owls")),
        ("MAIL", "a.eml", lambda: mail("Owls")),
        ("MIME_HEADER", "a.eml", lambda: mail("Owls")),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(characters=3))
    (tmp_path / name).write_bytes(bytes(content()))
    with pytest.raises(WorkbenchError, match="longer than the limit of 3 "):
        list(Source([tmp_path / name]).texts(None, stop))


def test_word_is_read_as_it_is_shown_with_its_changes_accepted(read):
    def run(text, tag="t", style=""):
        return f'<w:r>{style}<w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'

    def edit(document):
        document.sections[0].header.add_paragraph("Draft")
        cells = document.add_table(1, 2).rows[0].cells
        cells[0].text, cells[1].text = "Rye", "Oats"
        hidden = run("secret ", style="<w:rPr><w:vanish/></w:rPr>")
        changed = f"<w:del>{run('mice', 'delText')}</w:del><w:ins>{run('voles')}</w:ins>"
        linked = f"<w:hyperlink>{run(' at dusk')}</w:hyperlink>{run('PAGEREF', 'instrText')}"
        paragraph = f"<w:p>{run('Ow')}{run('ls hunt ')}{hidden}{changed}{linked}</w:p>"
        control = f"<w:sdt {nsdecls('w')}><w:sdtContent>{paragraph}</w:sdtContent></w:sdt>"
        document.element.body.append(parse_xml(control))
        notes = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p>{run('Tyto')}</w:p></w:footnote>"
        name, content = PackURI("/word/footnotes.xml"), f"{notes}</w:footnotes>".encode()
        part = Part(name, CONTENT_TYPE.WML_FOOTNOTES, content, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    found = read("a.docx", word("Café", "", edit=edit))
    assert found.split("\n\n") == ["Café", "Rye", "Oats", "Owls hunt voles at dusk", "Tyto"]


@pytest.mark.parametrize("has_macros", [False, True])
def test_a_word_file_that_declares_entities_is_refused(read, has_macros):
    with_macros = b"application/vnd.ms-word.document.macroEnabled.main+xml"
    with zipfile.ZipFile(io.BytesIO(word("Owls hunt PREY."))) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    declared = b'<!DOCTYPE a [<!ENTITY e "voles">]><w:document'
    body = parts["word/document.xml"].replace(b"<w:document", declared)
    parts["word/document.xml"] = body.replace(b"PREY", b"&e;")
    if has_macros:
        usual = CONTENT_TYPE.WML_DOCUMENT_MAIN.encode()
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(usual, with_macros)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as new:
        for name, part in parts.items():
            new.writestr(name, part)

    assert "is a damaged Word file" in read("a.docx", content.getvalue())


OWN = "The boiler in the café leaks."
OUTLOOK = "From: Ben Roe\nSent: Monday, 3 May 2021\nTo: Ann Lee\nSubject: Rent\n\nThe rent is due."


@pytest.mark.parametrize(
    "body",
    [
        f"{OWN}\n\nOn Monday, Ben wrote:\n> The rent is due.\n>> Is it?",
        f"On Mon, 3 May 2021 at 10:02, Ben Roe <ben@example.org>\nwrote:\n\n> Rent?\n\n{OWN}",
        f"{OWN}\n-- \nFacilities\nExample Ltd",
        f"{OWN}\n\n-----Original Message-----\n{OUTLOOK}",
        f"{OWN}\n________________________________\n{OUTLOOK}",
        f"{OWN}\n\nVon: Ben Roe\nGesendet: Montag\nAn: Ann Lee\n\nDie Miete ist fällig.",
        f"{OWN}\n\nMit freundlichen Grüßen\nAnn Lee\nExample Ltd\n\nThis mail is confidential.",
        f"{OWN}\n\nBest regards,\nThe caretaker\nExample Ltd\n\nBen wrote:\n> Rent?",
        f"{OWN}\n--\nFacilities",
        f"{OWN}[cid:image.png]\n\nMit Gruß\ni. A. Ann Lee\nExample GmbH",
        f"{OWN}\n\nAnn Lee | Caretaker\n+47 123",
        f"{OWN}\n\nSent from my iPhone",
    ],
)
def test_a_mail_loses_its_quotes_and_its_signature(read, body):
    assert read("a.eml", mail(body, "Re: AW: Boiler")) == f"Boiler\n\n{OWN}"


@pytest.mark.parametrize(
    "body",
    [
        "Hi Ben,\n\nthe boiler leaks",
        "We need:\npipes,\nvalves,\nsolder",
        "The boiler leaks.\nHowever,\nthe pump works. Please check it.",
        "The boiler leaks.\n---\nThe pump works.",
        "Hi Ben\n\nI cannot charge my iPhone",
        "Hello\n\nDear Ben,\nthe boiler leaks",
        "Name:\nAnn Lee\n\nProblem:\nThe boiler leaks.",
        "A tenant writes.\n\nAnn Lee\nThe boiler leaks again.",
        "Book this.\n\nFrom: Oslo\nTo: Rome\nDate: 3 May\n\nI need a seat.",
        f"It bounces. The headers are:\n\n{OUTLOOK}",
        "Steps\n--\nOpen the valve.\n\nResult\n--\nThe boiler leaks.",
        "The leak\nAnn Lee found a leak in the boiler room.",
    ],
)
def test_a_mail_keeps_its_own_words(read, body):
    assert read("a.eml", mail(body)) == f"Boiler\n\n{body}"


def test_a_postscript_and_a_forwarded_mail_are_kept(read):
    assert read("a.eml", mail(f"{OWN}\n\nAnn\n\nPS: Bring solder.")).endswith(
        f"{OWN}\n\nPS: Bring solder."
    )
    forwarded = mail(f"See below.\n\n---- Forwarded message ----\n{OUTLOOK}", "Fwd: Rent")
    assert read("b.eml", forwarded) == "Rent\n\nSee below.\n\nThe rent is due."
    danish = mail(f"Se.\n\n{OUTLOOK.replace('From', 'Fra')}", "[EKSTERN] VS: Rent")
    assert read("c.eml", danish) == "Rent\n\nSe.\n\nThe rent is due."
    logged = mail(f"{OWN}\n\nThanks,\nAnn\n\nLog:\nvalve stuck")
    assert read("d.eml", logged).endswith(f"{OWN}\n\nLog:\nvalve stuck")


def test_html_is_read_where_the_plain_text_is_a_stub(read):
    message = mail("Use an HTML viewer.")
    message.add_alternative(f"<p>{OWN}</p>", "html")
    assert read("a.eml", message) == f"Boiler\n\n{OWN}"


def test_all_the_shown_parts_of_a_mail_are_read(read):
    message = mail("Look:")
    message.add_attachment(b"GIF89a", "image", "gif", disposition="inline")
    message.add_attachment(OWN, disposition="inline")
    message.add_attachment(mail("The rent is due.", "Rent"))
    assert read("a.eml", message) == f"Boiler\n\nLook:\n\n{OWN}\n\nThe rent is due."


def with_attachment():
    message = mail(OWN)
    message.add_alternative(f"<p>{OWN}</p>", "html")
    message.add_attachment("The rent is due.", filename="rent.txt")
    return message


QUOTED = '<div class="gmail_attr">Ben wrote:</div><blockquote class="gmail_quote">Rent</blockquote>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.eml", lambda: mail(OWN, cte="quoted-printable")),
        ("a.eml", lambda: mail(OWN, cte="base64", charset="iso-8859-15")),
        ("a.eml", lambda: mail(OWN, cte="8bit", charset="cp850")),
        ("a.eml", lambda: mail(f"<div>{OWN}</div>{QUOTED}", subtype="html")),
        ("a.eml", lambda: bytes(mail(OWN, cte="8bit")).replace(b"utf-8", b"latin-1")),
        ("a.eml", lambda: bytes(mail(OWN, cte="8bit")).replace(b"\n", b"\r\n")),
        ("a.eml", lambda: bytes(mail(OWN, cte="8bit")).decode().encode("utf-16")),
        ("a.eml", lambda: bytes(mail(OWN, cte="8bit")).decode().encode("utf-8-sig")),
        ("a.eml", lambda: bytes(mail(OWN, cte="quoted-printable")).replace(b"\n", b"\r")),
        ("a.eml", lambda: bytes(mail(OWN, cte="quoted-printable")).replace(b"\n", b"  \n")),
        ("a.eml", with_attachment),
        ("1620036120.host", lambda: mail(OWN)),
        ("a.eml.gz", lambda: gzip.compress(bytes(mail(OWN)))),
        ("a.docx", lambda: word("Boiler", OWN)),
        ("download", lambda: word("Boiler", OWN)),
        ("A.PDF", lambda: pdf([(700, "Boiler", 16), (670, OWN)])),
        ("a.txt", lambda: pdf([(700, "Boiler", 16), (670, OWN)])),
        ("a.pdf.gz", lambda: gzip.compress(pdf([(700, "Boiler", 16), (670, OWN)]))),
    ],
)
def test_a_text_is_the_same_however_it_is_saved(read, name, content):
    assert read(name, content()) == f"Boiler\n\n{OWN}"


def test_a_mailbox_has_a_document_for_each_message(read):
    first, second = (
        bytes(mail("From here on,\nit leaks.", "Café")),
        bytes(mail("It works.", "Pump")),
    )
    messages = [first.replace(b"\nFrom here", b"\n>From here"), SEALED.encode(), second]
    box = b"".join(b"From ann@example.org Mon May  3 10:02:00 2021\n%s\n" % m for m in messages)
    *texts, error = read("Inbox", box).split("\n---\n")
    assert texts == ["Café\n\nFrom here on,\nit leaks.", "Pump\n\nIt works."]
    assert "message 2 is an encrypted mail" in error


@pytest.mark.parametrize(
    ("declaration", "text", "encoding"),
    [
        ('<meta charset="iso-8859-15">', "Le bœuf", "iso-8859-15"),
        ('<meta charset="iso-8859-15">', "Le bœuf", "utf-8"),
        ('<meta charset="utf-8">', "Le bœuf", "cp1252"),
        ('<meta http-equiv=content-type content="text/html; charset=latin1">', "L’été", "cp1252"),
        ('<?xml version="1.0" encoding="KOI8-R"?>', "Белый медведь", "koi8-r"),
        ("<meta charset=Shift_JIS>", "白熊は海氷の上で狩りをする", "shift_jis"),
    ],
)
def test_a_page_is_read_in_the_encoding_that_it_declares(read, declaration, text, encoding):
    assert read("a.html", f"{declaration}<p>{text}".encode(encoding), "fr") == text


def test_spans_point_into_the_text_that_is_given_with_them():
    content = pdf([(700, "Barn owls hunt. Barn owls nest in sheds.")])
    command = [sys.executable, "-m", "workbench", "extract", "-l", "en", "--format", "jsonl"]
    done = subprocess.run([*command, "--with-text"], input=content, capture_output=True, check=True)
    record = json.loads(done.stdout)
    assert record["text"] == "Barn owls hunt. Barn owls nest in sheds."
    assert {"text": "Barn owls", "spans": [[0, 9], [16, 25]]}.items() < record["keyphrases"][
        0
    ].items()


def test_documents_serve_as_a_corpus_an_index_and_gold(tmp_path, caplog):
    (folder := tmp_path / "in").mkdir()
    long = f"{FULL_LINE}."  # 17 words
    (folder / "a.pdf").write_bytes(pdf([(700 - 14 * line, long) for line in range(10)]))
    (folder / "b.docx").write_bytes(word(*[long] * 9))
    (folder / "c.eml").write_bytes(bytes(mail(f"{long}\n" * 8)))
    (folder / "d.pdf").write_bytes(pdf(scan))
    bench = Workbench()
    assert bench.build_reference(folder, "en", jobs=1)["words"] == 17 * (10 + 9 + 8) + 1
    assert "d.pdf is a scanned PDF" in caplog.text
    assert bench.build_index(folder, "en", jobs=1)[0]["articles"] == 3
    for name in "abc":
        (folder / f"{name}.key").write_text("water mill\nrye\n")
    assert bench.import_gold(folder, "en", "mills")["documents"] == 3
    assert all(long in document.text for document in bench.gold("mills").documents)


def test_threads_may_read_pdf_files_at_once(read):
    contents = [pdf(*[[(700, body)]] * 20) for body in BODIES]
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(read, [f"{number}.pdf" for number in range(4)], contents)
    assert [text.count(body) for text, body in zip(texts, BODIES, strict=True)] == [20] * 4


@pytest.mark.parametrize(("library", "name"), [("pypdfium2", "a.pdf"), ("docx", "a.docx")])
def test_without_the_extra_the_message_names_it(read, monkeypatch, library, name):
    monkeypatch.setitem(sys.modules, library, None)
    assert 'pip install ".[documents]"' in read(name, b"")
