"""Generated PDF invoices with their right data, and a scripted stand-in for a model that reads them well."""

import json
import random
import re
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from reportlab.pdfgen.canvas import Canvas

FIELDS = ("invoice_number", "date", "due_date", "buyer", "net", "tax", "total")
GOODS = ("Copper pipe", "Café crème", "Desk lamp", "Paper A4", "Hex bolts M8", "Kühlmittel", "Office chair")
NAMES = ("Alder", "Brückner", "Corvin", "Dufrêne", "Eskola", "Fontana", "Grayling", "Hollis", "Ibarra")
TRADES = ("Supplies", "Logistics", "Werke", "Atelier", "Trading", "Foods")
ROWS_A_PAGE = 30


class Style(NamedTuple):
    labels: str  # Of the FIELDS.
    columns: str
    marks: str  # Between thousands, and before decimals.
    money: str
    currency: str
    date: str
    months: str = ""

    def figure(self, cents: int) -> str:
        return f"{cents / 100:,.2f}".translate(str.maketrans(",.", self.marks))

    def day(self, day: date) -> str:
        name = self.months.split()[day.month - 1] if self.months else ""
        return self.date.format(d=day.day, m=day.month, y=day.year, name=name)

    def read_day(self, text: str) -> str:
        pattern = re.sub(r"\{(\w+)[^}]*\}", r"(?P<\1>\\w+)", self.date)
        found = re.fullmatch(pattern, text).groupdict()
        month = self.months.split().index(found["name"]) + 1 if self.months else int(found["m"])
        return date(int(found["y"]), month, int(found["d"])).isoformat()


STYLES = (
    Style(
        "Invoice no.|Invoice date|Due date|Bill to|Subtotal|Sales tax|Total",
        "Description|Qty|Unit price|Amount",
        *(",.", "${}", "USD", "{m:02}/{d:02}/{y}"),
    ),
    Style(
        "Our reference|Issued|Pay by|Customer|Net amount|VAT|Gross amount",
        "Item|Units|Rate|Net",
        *(",.", "£{}", "GBP", "{d} {name} {y}", "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"),
    ),
    Style(
        "Rechnung Nr.|Rechnungsdatum|Fällig am|Kunde|Nettobetrag|Umsatzsteuer|Gesamtbetrag",
        "Bezeichnung|Menge|Einzelpreis|Betrag",
        *(".,", "{} €", "EUR", "{d:02}.{m:02}.{y}"),
    ),
    Style(
        "Facture n°|Date de facture|Échéance|Client|Total HT|TVA|Total TTC",
        "Désignation|Quantité|Prix unitaire|Montant",
        *(" ,", "{} €", "EUR", "{d} {name} {y}"),
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    ),
    Style(
        "Fattura n.|Data|Scadenza|Cliente|Imponibile|IVA|Totale",
        "Descrizione|Quantità|Prezzo|Importo",
        *("'.", "CHF {}", "CHF", "{y}-{m:02}-{d:02}"),
    ),
)


def write_invoices(folder: Path, count: int, seed: int, rows: int | None = None) -> dict[str, dict[str, Any]]:
    """The right data by file name. Each has one to eight lines, unless `rows` says how many."""
    folder.mkdir(parents=True, exist_ok=True)
    chance, written = random.Random(seed), {}
    for number in range(count):
        name, style = f"invoice-{number:05}.pdf", STYLES[number % len(STYLES)]
        written[name] = _invent(chance, f"R{seed}-{number:06}", style, rows or chance.randint(1, 8))
        _draw(folder / name, written[name], style, layout=number % 3)
    return written


def _invent(chance: random.Random, number: str, style: Style, rows: int) -> dict[str, Any]:
    issued = date(2024, 1, 1) + timedelta(chance.randrange(700))
    due = (issued + timedelta(45)).replace(day=28)  # A day past the 12th shows the order of day and month.
    bought = [(chance.choice(GOODS), chance.randint(1, 40), chance.randint(50, 90_000)) for _ in range(rows)]
    net = sum(quantity * price for _, quantity, price in bought)
    tax = net * chance.choice((7, 19, 20)) // 100
    seller, buyer = (f"{name} {chance.choice(TRADES)}" for name in chance.sample(NAMES, 2))
    lines = [
        {"description": good, "quantity": units, "unit_price": price / 100, "amount": units * price / 100}
        for good, units, price in bought
    ]
    return {
        **dict.fromkeys(("charges", "discount", "amount_due")),
        "type": "invoice",
        "invoice_number": number,
        "date": str(issued),
        "due_date": str(due),
        "seller": seller,
        "buyer": buyer,
        "currency": style.currency,
        "lines": lines,
        "net": net / 100,
        "tax": tax / 100,
        "total": (net + tax) / 100,
    }


def _draw(path: Path, data: dict[str, Any], style: Style, layout: int) -> None:
    """Layout 0 has labels beside their values, 1 has them above, and 2 has rules and the quantity first."""
    page, labels = Canvas(str(path), invariant=True), style.labels.split("|")
    page.setFont("Helvetica-Bold", 16)
    page.drawString(50, 790, data["seller"])
    page.setFont(font := ("Helvetica", "Times-Roman", "Courier")[layout], 10)
    heading = data["invoice_number"], *(style.day(date.fromisoformat(data[name])) for name in FIELDS[1:3])
    for place, (label, text) in enumerate(zip(labels, (*heading, data["buyer"]), strict=False)):
        x, y = (50 + 125 * place, 750) if layout == 1 else (50 + 130 * layout, 760 - 15 * place)
        page.drawString(x, y, label)
        page.drawString(*((x, y - 14) if layout == 1 else (x + 120, y)), text)
    y = _draw_lines(page, data["lines"], style, layout, font) - 15
    for place, (label, name) in enumerate(zip(labels[4:], FIELDS[4:], strict=True)):
        page.drawString(330, y - 15 * place, label)
        page.drawRightString(545, y - 15 * place, style.money.format(style.figure(round(data[name] * 100))))
    page.save()


def _draw_lines(page: Canvas, lines: list[dict[str, Any]], style: Style, layout: int, font: str) -> int:
    def row(y: int, description: str, *figures: str) -> int:
        page.drawString(130 if layout == 2 else 50, y, description)
        for x, figure in zip((100 if layout == 2 else 340, 445, 545), figures, strict=True):
            page.drawRightString(x, y, figure)
        if layout == 2:
            page.line(50, y - 5, 545, y - 5)
        return y - 17

    for start in range(0, len(lines), ROWS_A_PAGE):
        if start:
            page.showPage()
            page.setFont(font, 10)
        y = row(670, *style.columns.split("|"))
        for line in lines[start : start + ROWS_A_PAGE]:
            prices = (style.figure(round(line[name] * 100)) for name in ("unit_price", "amount"))
            y = row(y, line["description"], str(line["quantity"]), *prices)
    return y


def reply_for(prompt_text: str) -> str:
    """The right reply to a request about a generated invoice, or about a part of one."""
    shown = re.findall(r"^(\d+)\| *(.*)", prompt_text.rpartition("<document>")[2], re.MULTILINE)
    lines = [(int(number), re.split(" {2,}", text)) for number, text in shown]
    style = next(each for each in STYLES if each.labels.partition("|")[0] == lines[1][1][0])
    names = dict(zip(style.labels.split("|"), FIELDS, strict=True))
    reply = {"seller": _cited(1, lines[0][1][0], lines[0][1][0]), "lines": []}
    for position, (number, cells) in enumerate(lines):
        if all(cell in names for cell in cells):
            labelled = list(zip(cells, lines[position + 1][1], strict=True))
        else:
            labelled = [cells] if cells[0] in names else []
        for label, text in labelled:
            reply[names[label]] = _cited(number, f"{label} {text}", _value(names[label], text, style))
        if len(cells) == 4 and (goods := [cell for cell in cells if cell in GOODS]):
            quantity, price, amount = (cell for cell in cells if cell not in GOODS)
            row = {"description": goods[0], "quantity": int(quantity)}
            row |= {"unit_price": _amount(price), "amount": _amount(amount)}
            reply["lines"].append(_cited(number, " ".join(cells), row))
    reply["type"] = reply["invoice_number"] | {"@value": "invoice"}
    reply["currency"] = reply.get("total") and reply["total"] | {"@value": style.currency}
    return f"<data>{json.dumps(reply, ensure_ascii=False)}</data>"


def _cited(line: int, quote: str, value: Any) -> dict[str, Any]:
    return {"@line": line, "@quote": quote, "@value": value}


def _value(name: str, text: str, style: Style) -> str | float:
    return _amount(text) if name in FIELDS[4:] else style.read_day(text) if "date" in name else text


def _amount(text: str) -> float:
    return int(re.sub(r"\D", "", text)) / 100
