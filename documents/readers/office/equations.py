"""Equations on one line. office-oxide runs their parts together, so that a half reads as 12."""

from lxml.etree import _Element as Element

from documents.readers.office.package import attribute, child, local

PATTERNS = {"num": "{}/", "den": "{}", "sup": "^{}", "sub": "_{}", "lim": "_{}", "deg": "[{}]"}


def flatten(tree: Element) -> None:
    for equation in tree.findall(".//{*}oMath"):
        text = _linear(equation)
        equation[:] = []
        child(equation, "r", "t").text = text


def _linear(element: Element) -> str:
    name = local(element)
    if name == "t":
        return element.text or ""
    parts = [_linear(each) for each in element if not local(each).endswith("Pr") and local(each) != "del"]
    text = "".join(parts)
    match name:
        case "d":
            opening, closing = _setting(element, "begChr", "("), _setting(element, "endChr", ")")
            return opening + _setting(element, "sepChr", "|").join(parts) + closing
        case "rad":
            return f"√{''.join(parts[:-1])}({''.join(parts[-1:])})"
        case "nary":
            return f"{_setting(element, 'chr', '∫')}{' '.join(filter(None, parts))}"
        case "f":
            return f"({text})"
        case "func":
            return " ".join(parts)
        case "mr":
            return ", ".join(parts)
        case "m" | "eqArr":
            return "; ".join(parts)
    return (
        PATTERNS[name].format(text if text.isalnum() else f"({text})") if text and name in PATTERNS else text
    )


def _setting(element: Element, name: str, default: str) -> str:
    value = attribute(element.find(f"{{*}}{local(element)}Pr/{{*}}{name}"))
    return default if value is None else value
