"""What stands between the finalizer's words and the mark `verified`."""

from collections.abc import Sequence

from agents.analysis import answers
from agents.analysis.roles import Draft
from agents.analysis.state import Analysis
from agents.clipping import as_json, clip
from agents.declared import written
from agents.figures import unsupported
from datamill.models.results import AnalysisResult

AS_DECLARED = "{result}"  # What the finalizer writes in place of copying a long list or table.
CANNOT_ANSWER = "The files cannot answer this."


def check(draft: Draft, state: Analysis, guidance: Sequence[str]) -> AnalysisResult:
    """An answer that the script did not give is replaced by what it did give, and is not verified."""
    wishes = "\n".join([state.question, state.guidelines or "", *guidance])
    result = state.attempt.as_result()
    result.answer, result.explanation, result.answerable = draft.answer, draft.explanation, state.answerable
    sources = [wishes, result.stdout, as_json(result.declared.value) if result.declared else ""]
    sources += [memory.text for memory in state.memories if memory.kind == "fact"]
    if state.answerable and result.declared:
        as_declared = written(result.declared, answers.asked_decimals(wishes))
        result.answer = as_declared if draft.answer == AS_DECLARED else draft.answer
        if not answers.agrees(result.answer, result.declared, wishes, [*sources, result.code]):
            result.doubts.append(
                f"The written answer {clip(result.answer, 200)!r} is not the script's result "
                f"{clip(as_declared, 200)!r} at the precision asked for."
            )
            result.answer = as_declared
    elif draft.answer in ("", AS_DECLARED) or unsupported(draft.answer, [wishes]):
        result.answer = CANNOT_ANSWER
    if invented := unsupported(_without_file_names(draft.explanation, result), sources, [result.code]):
        result.doubts.append(
            f"The explanation has figures from neither the output nor the question: {', '.join(invented)}."
        )
    result.verified = state.answerable and not result.doubts
    return result


def _without_file_names(explanation: str, result: AnalysisResult) -> str:
    """Their digits claim nothing, even outside backticks."""
    paths = [*result.files_read, *(artifact.name for artifact in result.artifacts)]
    names = {name for path in paths for name in (path, path.rpartition("/")[2])}
    for name in sorted(names, key=len, reverse=True):
        if any(map(str.isalpha, name)):
            explanation = explanation.replace(name, " ")
    return explanation
