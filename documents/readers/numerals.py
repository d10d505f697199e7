"""The numbers of list items, in the styles of HTML and of Word."""

ROMAN = {
    "m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40,
    "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1,
}  # fmt: skip


def numeral(number: int, style: str | None) -> str:
    if not 0 < number < 4000:
        return str(number)
    match style:
        case "A" | "upperLetter":
            return numeral(number, "a" if style == "A" else "lowerLetter").upper()
        case "a":  # z, aa, ab
            rest, last = divmod(number - 1, 26)
            return (numeral(rest, "a") if rest else "") + chr(ord("a") + last)
        case "lowerLetter":  # z, aa, bb
            rest, last = divmod(number - 1, 26)
            return chr(ord("a") + last) * (rest + 1)
        case "I" | "upperRoman":
            return numeral(number, "i").upper()
        case "i" | "lowerRoman":
            letters, worth = next(pair for pair in ROMAN.items() if pair[1] <= number)
            return letters + (numeral(number - worth, "i") if number > worth else "")
        case "decimalZero":
            return f"{number:02}"
    return str(number)
