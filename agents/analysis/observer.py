"""The Observer: anomalies in a script's run that code can find."""

from typing import NamedTuple

from agents.analysis.literals import result_is_typed_in
from agents.analysis.state import Attempt
from agents.declared import items_of


class Anomaly(NamedTuple):
    """No answer is accepted while a `fatal` one stands, whatever the verifier says."""

    text: str
    fatal: bool = True


def observe(attempt: Attempt) -> list[Anomaly]:
    declared = attempt.output.declared
    found = [] if attempt.output.files_read else [Anomaly("The script read none of the input files.")]
    if not declared:
        return [*found, Anomaly("The script declared no result: it must assign the variable `result`.")]
    items = items_of(declared)
    if not items or items == [""]:
        found.append(
            Anomaly("The result is empty. Is that the true answer, or did a filter miss?", fatal=False)
        )
    elif all(item is None for item in items):
        found.append(Anomaly("The result is NaN or missing."))
    elif None in items:
        found.append(Anomaly("The result holds NaN or missing values.", fatal=False))
    if declared.truncated:
        found.append(Anomaly("The result is too large to keep. Write it to a file, and declare a summary."))
    if result_is_typed_in(attempt.code):
        found.append(Anomaly("The result is typed into the script, not computed from the files."))
    return found
