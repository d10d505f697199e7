"""The registry's lines for documents: a lower-case suffix, and the module of this package that reads it."""

READERS: dict[str, str] = {
    ".pdf": "pdf",
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".avif"], "image"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".docx", ".docm", ".dotx"], "docx"),
    **dict.fromkeys([".pptx", ".pptm", ".ppsx"], "pptx"),
    ".eml": "mail",
    ".msg": "outlook",
    ".zip": "archive",
}
