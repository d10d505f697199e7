"""From words with positions, out of a PDF or out of OCR, to the text and tables that a person sees."""
