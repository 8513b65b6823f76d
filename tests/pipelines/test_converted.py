"""PDF, Word, PowerPoint, EPUB and e-mail."""

import io
import json
import sys
from email.message import EmailMessage
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

STORY = "Marie Marsh opened a café. She bakes the bread at night."
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def archive(members):
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return data.getvalue()


def docx(style="Normal"):
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{name}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'
        for name, text in (("Heading1", "Bread"), (style, STORY))
    )
    named = f'<w:style w:type="paragraph" w:styleId="{style}"><w:name w:val="{style}"/></w:style>'
    parts = {"document": f"<w:body>{body}</w:body>", "styles": named}
    return archive(
        {f"word/{n}.xml": f'<w:{n} xmlns:w="{WORD}">{xml}</w:{n}>' for n, xml in parts.items()}
    )


def pptx(title="Bread", text=STORY):
    from pptx import Presentation

    slide = (deck := Presentation()).slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = title, text
    deck.save(data := io.BytesIO())
    return data.getvalue()


def epub(style="body", encoding="utf-8", more=None):
    package = '<dc:title>Bread</dc:title><item id="a" href="a.xhtml"/><itemref idref="a"/>'
    return archive(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
            "book.opf": f'<package xmlns:dc="dc">{package}</package>',
            "a.xhtml": f'<html><body><p class="{style}">{STORY}</p></body></html>'.encode(encoding),
        }
        | (more or {})
    )


def pdf(text=STORY):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    (figure := Figure()).text(0.05, 0.5, text, size=8)
    with rc_context({"pdf.use14corefonts": True}):
        figure.savefig(data := io.BytesIO(), format="pdf")
    return data.getvalue()


def eml(text=STORY, **how):
    (message := EmailMessage())["Subject"] = "Bread"
    message.set_content(text, **how)
    return message.as_bytes()


def lines(path):
    return list(map(json.loads, Path(path).read_text().splitlines()))


def test_each_kind_is_read_whatever_encoding_is_named(coref):
    Path("in/shop").mkdir(parents=True)
    for make in docx, eml, epub, pdf, pptx:
        Path(f"in/shop/a.{make.__name__}").write_bytes(make())
    outputs = "--chunks", "c.jsonl", "--texts", "out", "--min-confidence", 0
    done = coref("predict", "in", "--model", "fast", "--encoding", "utf-16", *outputs)
    assert done.status == 0, done.err
    chunks = {row["document"]: row for row in lines("c.jsonl") if STORY in row["text"]}
    titles = {name.removeprefix("shop/a."): row["title"] for name, row in chunks.items()}
    assert titles == dict.fromkeys(["docx", "eml", "epub", "pptx"], "Bread") | {"pdf": None}
    rewritten = STORY.replace("She", "Marie Marsh")
    assert Path("out/shop/a.docx.md").read_text() == f"# Bread\n\n{rewritten}"


@pytest.mark.parametrize(
    "data",
    [
        eml(charset="iso-8859-1", cte="quoted-printable"),
        eml(cte="base64"),
        eml(f"<p>{STORY}</p>", subtype="html"),
        b"Subject: Bread\nContent-Type: text/plain; charset=unknown-8bit\n\n" + STORY.encode(),
        b"\xef\xbb\xbfSubject: Bread\r\n\r\n" + STORY.encode(),
    ],
)
def test_a_message_gives_its_words_however_it_is_encoded(coref, data):
    Path("a.eml").write_bytes(data)
    row = json.loads(coref("predict", "a.eml", "--model", "fast", "--out", "-").out)
    assert (row["title"], row["sentences"][0][4]) == ("Bread", "café")


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: pdf(""), "has no text; if it is scanned"),
        ("a.docx", lambda: docx()[:-40], "damaged"),
        ("a.pptx", lambda: pptx("", ""), "has no text"),
        (
            "a.epub",
            lambda: epub(more={"META-INF/encryption.xml": '<a URI="a.xhtml"/>'}),
            "encrypted",
        ),
        ("a.epub", docx, "not a valid .epub file"),
        ("a.pptx", lambda: archive({"a.xml": bytes(40 << 20)}), "expands more than 250 times"),
        ("a.eml", lambda: b"Subject: x\n\ncaf\xe9", "--encoding"),
    ],
)
def test_a_faulty_one_is_rejected_alone(coref, name, make, cause):
    Path(name).write_bytes(make())
    Path("b.txt").write_text(STORY)
    assert coref("predict", name, "b.txt", "--model", "fast", "--out", "o.jsonl").status == 3
    (rejection,) = lines("o.jsonl.rejected.jsonl")
    assert rejection["path"] == name and cause in rejection["cause"]
    assert [row["id"] for row in lines("o.jsonl")] == ["b"]


def text_of(coref, name, data):
    Path(name).write_bytes(data)
    done = coref("predict", name, "--model", "fast", "--min-confidence", 0, "--out", "-")
    return json.loads(done.out)["resolved_text"]


@pytest.mark.parametrize("make", [docx, epub])
def test_a_paragraph_in_the_style_of_a_quotation_is_left_alone(coref, make):
    assert text_of(coref, f"a.{make.__name__}", make("Quote")).endswith(f"> {STORY}")


def test_a_book_in_utf_16_gives_the_same_text(coref):
    assert text_of(coref, "a.epub", epub(encoding="utf-16")) == text_of(coref, "b.epub", epub())


def test_each_bullet_is_a_paragraph(coref):
    text = text_of(coref, "a.pptx", pptx(text="Acme Robotics\nPriya Raman"))
    assert text.endswith("Acme Robotics\n\nPriya Raman")


def test_all_of_a_messages_body_is_read(coref):
    (parted := EmailMessage()).set_content("It begins.")
    parted.add_attachment(b"", "image", "png", disposition="inline")
    parted.add_attachment("It ends.", disposition="inline")
    assert text_of(coref, "a.eml", parted.as_bytes()).split() == ["It", "begins.", "It", "ends."]
    (blank := EmailMessage()).set_content(" ")
    blank.add_alternative("<p>It is here.</p>", subtype="html")
    assert "It is here." in text_of(coref, "b.eml", blank.as_bytes())


def test_without_the_extra_the_rejection_names_it(coref, monkeypatch):
    monkeypatch.setitem(sys.modules, "markitdown", None)
    Path("a.docx").write_bytes(docx())
    done = coref("predict", "a.docx", "--model", "fast", "--out", "-")
    assert done.status == 2 and "coref-beam[documents]" in done.err
