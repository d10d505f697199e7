import base64
import struct
from email.message import EmailMessage

import pytest

from documents import load_table, load_text
from tests.documents.prose.making import compound, described, members, written


@pytest.fixture
def path(tmp_path):
    return tmp_path / "message.eml"


def letter(body="See attached.", subject="Übersicht"):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Zoë <zoe@example.com>", "sam@example.com", subject
    message.set_content(body)
    return message


def properties(header, values):
    """The streams of one object in an Outlook file."""
    streams, table = {}, bytes(header)
    for key, value in values.items():
        kind = {str: 0x1F, bytes: 0x102, int: 3}[type(value)]
        if kind != 3:
            streams[f"__substg1.0_{key:04X}{kind:04X}"] = value.encode("utf-16-le") if kind == 0x1F else value
        table += struct.pack("<HHIQ", kind, key, 6, value if kind == 3 else len(value))
    return {"__properties_version1.0": table, **streams}


def test_headers_body_and_attachments_are_all_kept(path):
    message = letter()
    for name, data in (("März.csv", b"a\r\n1\r\n"), ("März.csv", b"a\n2\n"), ("../up.csv", b"\xff\x00")):
        message.add_attachment(data, "text", "csv", filename=name)
    message.add_attachment(b"%PDF", "application", "pdf")
    text = load_text(written(path, bytes(message)))
    assert text.startswith("From: Zoë <zoe@example.com>\nTo: sam@example.com\nSubject: Übersicht\n")
    assert text.endswith("See attached.")
    assert members(path) == {
        "März.csv": b"a\r\n1\r\n",
        "März (2).csv": b"a\n2\n",
        ".._up.csv": b"\xff\x00",
        "attachment.pdf": b"%PDF",
    }


def test_the_richest_wording_is_read_once_with_its_tables_and_pictures(path):
    message = letter("Your client shows no HTML")
    message.add_alternative("<table><tr><th>Item<th>Sum<tr><td>Desk<td>90<tr><td>Lamp<td>9</table>", "html")
    message.get_payload()[1].add_related(b"picture", "image", "png")
    assert "no HTML" not in load_text(written(path, bytes(message)))
    assert load_table(path)["Sum"].tolist() == [90, 9]
    assert members(path) == {"attachment.png": b"picture"}


def test_text_after_an_attachment_is_read(path):
    message = letter("Before")
    message.add_attachment(b"x", "image", "png", filename="a.png", disposition="inline")
    message.add_attachment("After", disposition="inline")
    assert load_text(written(path, bytes(message))).endswith("Before\n\nAfter")


@pytest.mark.parametrize("is_encoded", [False, True])
def test_a_forwarded_message_is_a_member_that_reads_in_its_turn(path, is_encoded):
    inner, outer = letter("The price is 40 €.", "Offer"), letter()
    inner.add_attachment(b"1,2", "text", "csv", filename="offer.csv")
    if is_encoded:
        outer.add_attachment(bytes(inner), "message", "placeholder")
        assert base64.b64encode(bytes(inner))[:20] in bytes(outer)
    else:
        outer.add_attachment(inner)
    ((name, data),) = members(written(path, bytes(outer).replace(b"placeholder", b"rfc822"))).items()
    assert "The price is 40 €." in load_text(written(path.with_name(name), data))
    assert members(path.with_name(name)) == {"offer.csv": b"1,2"}


@pytest.mark.parametrize(
    ("charset", "encoding"), [("iso-8859-1", "cp1252"), ("us-ascii", "utf-8"), ("none", "utf-8")]
)
def test_a_misstated_charset_loses_nothing(path, charset, encoding):
    data = f"Subject: x\r\nContent-Type: text/plain; charset={charset}\r\n\r\nGröße: 5 €".encode(encoding)
    assert load_text(written(path, data)).endswith("Größe: 5 €")


def test_bad_mail_is_refused_with_its_cause(path):
    message = letter()
    message.add_attachment(bytes(3000), "text", "csv", filename="a.csv")
    assert "cut short" in described(written(path, bytes(message)[:-1000])).error
    assert "no mail headers" in described(written(path, "Just some notes")).error
    assert (
        "encrypted"
        in described(written(path, "From: a@b.c\nContent-Type: application/pkcs7-mime\n\nAAAA")).error
    )


def test_an_outlook_message_gives_its_people_body_and_attachments(tmp_path):
    tree = properties(
        32, {0x37: "Übersicht", 0x1000: "See attached.", 0xC1A: "Zoë", 0xC1F: "zoe@example.com"}
    )
    tree["__recip_version1.0_#00000000"] = properties(8, {0x3001: "Sam", 0x3003: "sam@example.com", 0xC15: 2})
    tree["__attach_version1.0_#00000000"] = properties(8, {0x3707: "sales.csv", 0x3701: b"a\n1\n", 0x3705: 1})
    tree["__attach_version1.0_#00000001"] = properties(8, {0x3001: "Older mail", 0x3705: 5})
    path = written(tmp_path / "message.msg", compound(tree))
    assert load_text(path).splitlines() == [
        'From: "Zoë" <zoe@example.com>',
        "Cc: Sam <sam@example.com>",
        "Subject: Übersicht",
        "Attachments: sales.csv",
        "",
        "See attached.",
    ]
    assert members(path) == {"sales.csv": b"a\n1\n"}
    assert "'Older mail' was not read" in described(path).warnings[0]
