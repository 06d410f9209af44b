"""PDF files, Word files and mails, as other libraries write them."""

import io
from email.message import EmailMessage

import docx
from reportlab.pdfgen.canvas import Canvas


def pdf(*pages, **options):
    """A page is a list of (points from the bottom, text) or (…, font size), or draws itself."""
    canvas = Canvas(file := io.BytesIO(), invariant=True, pageCompression=0, **options)
    for page in pages:
        for height, text, size in [] if callable(page) else ((*line, 11)[:3] for line in page):
            canvas.setFont("Helvetica", size)
            canvas.drawString(72, height, text)
        if callable(page):
            page(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(*paragraphs, edit=lambda document: None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    edit(document)
    document.save(file := io.BytesIO())
    return file.getvalue()


def mail(body, subject="Boiler", sender="Ann Lee <ann@example.org>", **options):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, subject
    message.set_content(body, **options)
    return message
