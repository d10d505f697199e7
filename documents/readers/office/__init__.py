"""DOCX and PPTX. office-oxide turns them into HTML, once what it would drop or misstate is spelled out."""
