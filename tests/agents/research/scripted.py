"""Scripted replies for the generator and the writer, and sub-questions as they come back."""

from agents.research.state import Research
from datamill.models.research import SubQuestion
from datamill.models.results import Artifact

CHART = Artifact(name="sub-question-1/sales.png", size=3, sha256="a" * 64, media_type="image/png")


def asks(*questions):
    return f"<sub_questions>{''.join(f'<ask>{each}</ask>' for each in questions)}</sub_questions>"


def report(text):
    return f"<report>\n{text}\n</report>"


def verified(answer, question="How much?", **more):
    return {"question": question, "status": "verified", "answer": answer, **more}


def research(*parts, question="How are sales?"):
    numbered = [SubQuestion(number=number, **part) for number, part in enumerate(parts, 1)]
    return Research(question=question, sub_questions=numbered)
