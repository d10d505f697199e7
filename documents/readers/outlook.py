"""Messages as Outlook saves them."""

from pathlib import Path

from oxmsg import Message

from documents.content import Content, Unreadable
from documents.readers.html import Flow
from documents.readers.mail import ENCRYPTED, letter

RECIPIENT_TYPE, SHORT_FILE_NAME, DISPLAY_NAME = 0x0C15, 0x3704, 0x3001  # Ids of properties.
ROLES = {1: "To", 2: "Cc", 3: "Bcc"}


def read(path: Path) -> Content:
    with path.open("rb") as file:
        message = Message.load(file)
    if message.message_class.upper() == "IPM.NOTE.SMIME":
        raise Unreadable(ENCRYPTED)
    attachments, unread = [], []
    for attachment in message.attachments:
        names = map(attachment.properties.str_prop_value, (SHORT_FILE_NAME, DISPLAY_NAME))
        name = attachment.file_name or next(filter(None, names), "attachment")
        if attachment.file_bytes is None:
            unread.append(f"The attached message, object or link {name!r} was not read. Save and upload it.")
        else:
            # A signed message keeps its whole MIME form as its one attachment.
            is_signed = attachment.mime_type == "multipart/signed"
            attachments.append(("signed.eml" if is_signed else name.rstrip("\0"), attachment.file_bytes))
    flow = Flow()
    body = flow.text(message.html_body or "") or (message.body or "").rstrip("\0")
    if not body:
        unread.append("The message has no body in plain text or HTML. If it shows one, save it as a PDF.")
    content = letter(flow, _headers(message), [body], attachments)
    content.warnings += unread
    return content


def _headers(message: Message) -> list[tuple[str, str]]:
    people: dict[str, list[str]] = {role: [] for role in ROLES.values()}
    for person in message.recipients:
        role = ROLES.get((person.properties.int_prop_value(RECIPIENT_TYPE) or 1) & 3, "To")
        people[role].append(f"{person.name} <{person.email_address}>".strip())
    headers = [
        ("From", message.sender or ""),
        *((role, ", ".join(names)) for role, names in people.items()),
        ("Date", str(message.sent_date or "")),
        ("Subject", message.subject),
    ]
    return [(name, value.replace("\0", "")) for name, value in headers]
