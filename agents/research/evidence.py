"""Which figures a verified sub-question gives the writer leave to use."""

import re
import unicodedata

from agents.analysis.figures import Figure, Known, figures_in
from datamill.models.research import SubQuestion

YEAR = re.compile(r"(?<![0-9.,$€£¥])(?:19|20)[0-9]{2}(?:-[01][0-9](?:-[0-3][0-9])?)?(?![0-9%]|[.,][0-9])")
_AMOUNT = r"[$€£¥]?[0-9]+(?:[.,][0-9]+)*+%?+(?!\w| ?(?:thousand|[mb]illion))"
CONDITION = re.compile(
    rf"\b(?:top|bottom|first|last|next|above|below|over|under|than|least|most|within|per|between) {_AMOUNT}"
    rf"(?: and {_AMOUNT})?|(?<![\w.,])[0-9]+(?:-[a-z]+| or (?:more|fewer|less))",
    re.IGNORECASE,
)
# Counts up to ten are ordinary prose. Other figures in words would get past the check on digits.
SPELT = re.compile(
    r"\b(?:eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|(?:a|one|two|three|four|five|six|seven|eight|nine|ten) "
    r"(?:hundred|thousand|[mb]illion|per ?cent))\b"
)
UNITS = {-2: "%|per ?cent|pct", 3: "thousand", 6: "million", 9: "billion", 12: "trillion"}


class Evidence:
    def __init__(self, part: SubQuestion) -> None:
        self._part = part
        self._answer, self._explanation, self._output = (
            Known([plain(text)]) for text in (part.answer or "", part.explanation, part.stdout)
        )
        told = f"{part.question}\n{part.answer}\n{part.explanation}".lower()
        self._units = {scale for scale, name in UNITS.items() if re.search(name, told)}
        self.spelt = set(SPELT.findall((part.answer or "").lower()))
        self.conditions = years_in(part.question) | {
            each.lower() for each in CONDITION.findall(plain(part.question))
        }

    def gives(self, figure: Figure) -> bool:
        """A figure counts if it is in the answer, or in both the explanation and the output.

        The output alone is too weak, as a printed index holds every small number. The explanation alone may
        repeat a figure of the sub-question, which no script computed.
        """
        if figure.scale and figure.scale not in self._units:  # 300 is no ground for `300 million`.
            figure = Figure(figure.text, figure.value.scaleb(figure.scale), 0)
        return figure in self._answer or (figure in self._explanation and figure in self._output)

    def names(self, name: str) -> bool:
        """Whether it is a file or column of the script's, whose digits claim nothing."""
        places = self._part.code, *self._part.files_read
        return any(map(str.isalpha, name)) and any(name in place for place in places)


def ungiven(words: str, sources: list[Evidence], conditions: set[str]) -> list[str]:
    """The figures in `words` that no source gives. `conditions`, such as `top 5`, are no findings."""
    words = plain(words)
    for pattern in (CONDITION, YEAR):
        words = pattern.sub(lambda found: " " if found[0].lower() in conditions else found[0], words)
    digits = [each.text for each in figures_in(words) if not any(source.gives(each) for source in sources)]
    spelt = [each for each in SPELT.findall(words.lower()) if all(each not in s.spelt for s in sources)]
    return list(dict.fromkeys(digits + spelt))


def years_in(question: str) -> set[str]:
    """Its years, and its dates as in 2025-03-01."""
    return {form for date in YEAR.findall(plain(question)) for form in (date, date[:4])}


def plain(words: str) -> str:
    """Figures as a reader sees them: in any script's digits, and with nothing invisible inside."""
    if words.isascii():
        return words
    words = "".join(each for each in words if unicodedata.category(each) != "Cf")
    words = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), words)
    return re.sub(r"(?<=[^\W\d\x00-\u052f])(?=[0-9])", " ", words)  # Some scripts put no space before one.
