"""What stands between the finalizer's words and the mark `verified`."""

import re
from collections.abc import Sequence

from agents.analysis import answers, figures
from agents.analysis.roles import Draft
from agents.analysis.state import Analysis, Attempt
from agents.clipping import as_json, clip
from datamill.models.results import AnalysisResult

AS_DECLARED = "{result}"  # What the finalizer writes in place of copying a long list or table.
CANNOT_ANSWER = "The files cannot answer this."


def check(draft: Draft, state: Analysis, guidance: Sequence[str]) -> AnalysisResult:
    """An answer that the script did not give is replaced by what it did give, and is not verified."""
    wishes = "\n".join([state.question, state.guidelines or "", *guidance])
    result = state.attempt.as_result()
    result.answer, result.explanation, result.answerable = draft.answer, draft.explanation, state.answerable
    if state.answerable and result.declared:
        as_declared = answers.written(result.declared, answers.asked_decimals(wishes))
        result.answer = as_declared if draft.answer == AS_DECLARED else draft.answer
        if not answers.agrees(result.answer, result.declared, wishes):
            result.doubts.append(
                f"The written answer {clip(result.answer, 200)!r} is not the script's result "
                f"{clip(as_declared, 200)!r} at the precision asked for."
            )
            result.answer = as_declared
    elif draft.answer in ("", AS_DECLARED) or figures.unsupported(draft.answer, [wishes]):
        result.answer = CANNOT_ANSWER

    sources = [wishes, result.stdout, as_json(result.declared.value) if result.declared else ""]
    sources += [memory.text for memory in state.memories if memory.kind == "fact"]
    if invented := figures.unsupported(_claims(draft.explanation, state.attempt), sources):
        result.doubts.append(
            f"The explanation has figures from neither the output nor the question: {', '.join(invented)}."
        )
    result.verified = state.answerable and not result.doubts
    return result


def _claims(explanation: str, attempt: Attempt) -> str:
    """The explanation less the digits that claim nothing: list numbers, file names and quoted code."""
    paths = [*attempt.output.files_read, *(artifact.name for artifact in attempt.output.artifacts)]
    names = {name for path in paths for name in (path, path.rpartition("/")[2])}
    names |= {quoted for quoted in re.findall(r"`([^`\n]+)`", explanation) if quoted in attempt.code}
    for name in sorted(names, key=len, reverse=True):
        if any(map(str.isalpha, name)):
            explanation = explanation.replace(name, " ")
    return re.sub(r"(?m)^\s*[0-9]{1,2}[.)]\s", "", explanation)
