"""E-mail: the headers and body as text, and the attachments as members."""

import base64
import contextlib
import email
import io
import mimetypes
from collections.abc import Iterable, Iterator
from email import errors, policy
from email.message import EmailMessage
from functools import partial
from pathlib import Path
from typing import cast

from documents.content import Content, Unreadable
from documents.readers import members
from documents.readers.encoding import decode
from documents.readers.html import Flow

HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
BODIES = ("text/plain", "text/html")
ENCRYPTED = "The message is encrypted or sealed with S/MIME. Open it in a mail program and save it as a PDF."
SEALED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
TYPES = mimetypes.MimeTypes(filenames=())  # Python's own table, the same on every machine.
TYPES.add_type("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx")
TYPES.add_type("application/vnd.openxmlformats-officedocument.wordprocessingml.document", ".docx")
TYPES.add_type("application/vnd.openxmlformats-officedocument.presentationml.presentation", ".pptx")
CUT_SHORT = (
    errors.CloseBoundaryNotFoundDefect,
    errors.InvalidBase64LengthDefect,
    errors.MultipartInvariantViolationDefect,
)
AS_RECEIVED = policy.default.clone(refold_source="none", utf8=True)


def read(path: Path) -> Content:
    message = email.message_from_bytes(
        path.read_bytes().removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default
    )
    headers = [(name, str(value)) for name in HEADERS for value in message.get_all(name, [])]
    if not headers and "Content-Type" not in message:
        raise Unreadable("It has no mail headers. Save the message again as .eml.")
    if message.get_content_type() in SEALED:
        raise Unreadable(ENCRYPTED)
    flow = Flow()
    bodies, attachments = [], []
    for part in _parts(message):
        if not _is_body(part):
            attachments.append((_name(part), _bytes(part)))
        else:
            bodies.append(flow.text(_text(part)) if part.get_content_subtype() == "html" else _text(part))
    if any(isinstance(defect, CUT_SHORT) for part in message.walk() for defect in part.defects):
        raise Unreadable("The message is corrupt or cut short. Save it again.")
    return letter(flow, headers, bodies, attachments)


def letter(
    flow: Flow, headers: Iterable[tuple[str, str]], bodies: list[str], attachments: list[tuple[str, bytes]]
) -> Content:
    files = [
        (name.replace("/", "_").replace("\\", "_"), partial(io.BytesIO, data)) for name, data in attachments
    ]
    found, warnings = members.named(files)
    listed = ("Attachments", ", ".join(member.name for member in found))
    head = "\n".join(f"{name}: {value}" for name, value in (*headers, listed) if value)
    text = "\n\n".join(filter(None, [head, *(body.replace("\r\n", "\n").strip() for body in bodies)]))
    content = flow.content("email", text)
    content.members, content.warnings = found, warnings
    return content


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """The leaves that a mail program shows. A forwarded message is one leaf."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    leaves = [list(_parts(cast(EmailMessage, each))) for each in part.iter_parts()]
    if part.get_content_subtype() == "alternative":
        # The last wording is the richest, but an attachment may sit in any of them.
        worded = [each for each in leaves if any(_is_body(leaf) and _bytes(leaf).strip() for leaf in each)]
        leaves = [[leaf for leaf in each if each in worded[-1:] or not _is_body(leaf)] for each in leaves]
    for each in leaves:
        yield from each


def _is_body(part: EmailMessage) -> bool:
    return part.get_content_type() in BODIES and not part.is_attachment() and not part.get_filename()


def _text(part: EmailMessage) -> str:
    data, charset = _bytes(part), part.get_content_charset("ascii")
    # Senders leave the charset out, or misstate it.
    with contextlib.suppress(LookupError, UnicodeDecodeError):
        return data.decode("cp1252" if charset == "iso-8859-1" else charset)
    return decode(data)


def _bytes(part: EmailMessage) -> bytes:
    if not part.is_multipart():
        return cast(bytes, part.get_payload(decode=True))
    data = b"".join(
        cast(EmailMessage, inner).as_bytes(policy=AS_RECEIVED)
        for inner in cast(list[object], part.get_payload())
    )
    # The standard forbids encoding a forwarded message, but it is done, and Python then leaves it encoded.
    return base64.b64decode(data) if part.get("Content-Transfer-Encoding", "").lower() == "base64" else data


def _name(part: EmailMessage) -> str:
    name = part.get_filename() or "attachment"
    if part.get_content_type() in ("message/rfc822", "message/global"):
        return name if name.lower().endswith(".eml") else f"{name}.eml"
    is_typed = part.get_content_type() != "application/octet-stream" and not Path(name).suffix[1:].isalnum()
    return name + ((is_typed and TYPES.guess_extension(part.get_content_type())) or "")
