"""Which figures a verified sub-question gives the writer leave to use."""

import re

from agents.figures import Figure, Known, figures_in, is_name, plain, units_in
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


class Evidence:
    def __init__(self, part: SubQuestion) -> None:
        self._part = part
        self._answer, self._explanation, self._output = (
            Known([text]) for text in (part.answer or "", part.explanation, part.stdout)
        )
        self._units = units_in([part.question, part.answer or "", part.explanation])
        self.spelt = set(SPELT.findall((part.answer or "").lower()))
        self.conditions = years_in(part.question) | {
            each.lower() for each in CONDITION.findall(plain(part.question))
        }

    def gives(self, figure: Figure) -> bool:
        """A figure counts if it is in the answer, or in both the explanation and the output.

        The output alone is too weak, as a printed index holds every small number. The explanation alone may
        repeat a figure of the sub-question, which no script computed.
        """
        answer, explanation, output = (
            known.holds(figure, self._units) for known in (self._answer, self._explanation, self._output)
        )
        return answer or (explanation and output)

    def names(self, name: str) -> bool:
        return is_name(name, [self._part.code, *self._part.files_read])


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
