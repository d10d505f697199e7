"""A suite of questions or documents with known answers: reading it, and running it."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, JsonValue, ValidationError, model_validator

from datamill import scoring
from datamill.errors import DatamillError
from datamill.models.base import Label, Prose, Request, faults
from datamill.models.evaluations import Score
from datamill.models.files import File
from datamill.models.runs import Run
from datamill.paths import named_files

if TYPE_CHECKING:
    from datamill.client import Client


class Case(Request):
    """Paths start from the suite's folder. `files_needed` is for scoring retrieval, and no run is told it."""

    id: Label = Field(coerce_numbers_to_str=True)
    folder: Path | None = None
    files: list[Path] = []
    files_needed: list[str] = []
    question: Prose | None = None
    guidelines: Prose | None = None
    answer: JsonValue = None
    answer_type: scoring.AnswerType | None = None
    tolerance: float | None = Field(default=None, ge=0)
    json_schema: Path | None = Field(default=None, alias="schema")
    locale: Label | None = None
    fields: dict[str, JsonValue] | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        asks = self.question and self.answer is not None and bool(self.folder) != bool(self.files)
        if bool(asks) == bool(self.json_schema and self.fields and len(self.files) == 1):
            raise ValueError(
                "give `question`, `answer` and `folder` or `files`; or `schema`, `fields` and one of `files`"
            )
        return self


def read_suite(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if not line.strip():
            continue
        try:
            case = Case.model_validate_json(line)
        except ValidationError as error:
            raise DatamillError(f"{path}, line {number}: {faults(error)}") from None
        if cases.setdefault(case.id, case) is not case:
            raise DatamillError(f"{path}, line {number}: the id {case.id} is used twice. Change one.")
    named = (each for case in cases.values() for each in (case.folder, case.json_schema, *case.files) if each)
    if missing := next((each for each in named if not (path.parent / each).exists()), None):
        raise DatamillError(f"{path} names {missing}, which is not in {path.parent}.")
    if not cases:
        raise DatamillError(f"{path} holds no case. Write one JSON object a line.")
    return list(cases.values())


def run_suite(
    client: "Client", path: Path, progress: Callable[[Score, int], object], **options: Any
) -> Iterator[Score]:
    """All cases run side by side, and with no memory, so that none learns from an earlier evaluation."""
    cases, uploaded, started = read_suite(path), dict[str, list[File]](), list[Run]()
    try:
        for case in cases:
            if (key := repr([case.folder, case.files])) not in uploaded:
                uploaded[key] = client.upload_as(_files(case, path.parent), resume=True)
            started.append(_start(client, case, path.parent, uploaded[key], options))
        for case in cases:
            run = client.wait(started[0].id)
            score = _score(client, case, run)
            if not run.finished_at:  # Nobody is there to answer it.
                client.cancel(run.id)
            del started[0]
            progress(score, len(cases))
            yield score
    finally:
        for run in started:
            if not client.run(run.id).finished_at:
                client.cancel(run.id)


def _files(case: Case, base: Path) -> dict[str, Path]:
    if not case.folder:
        return named_files([(base / each).absolute() for each in case.files])
    folder = (base / case.folder).resolve()
    return {path.relative_to(folder).as_posix(): path for path in named_files([folder]).values()}


def _start(client: "Client", case: Case, base: Path, files: list[File], options: dict[str, Any]) -> Run:
    if case.question:
        return client.ask(case.question, files, guidelines=case.guidelines, memory=False, **options)
    try:
        schema = json.loads((base / (case.json_schema or "")).read_bytes())
    except ValueError as error:
        raise DatamillError(f"{case.json_schema} is not JSON: {error}") from None
    return client.batch(
        {"type": "extract", "schema": schema, "locale": case.locale}, files, reuse=False, **options
    )


def _score(client: "Client", case: Case, run: Run) -> Score:
    answer: Any
    if case.question:
        answer, verified = (run.result or {}).get("answer"), run.stop_reason == "verified"
        kind = case.answer_type or scoring.answer_type_of(case.answer)
        correct = answer is not None and scoring.is_correct(answer, case.answer, kind, case.tolerance)
    else:
        item = next(client.items(run.id), None)
        answer, verified = item and item.data, bool(item and item.status == "succeeded")
        correct = scoring.has_fields(answer, case.fields)
    marks = {
        "expected": case.fields or case.answer,
        "answer": answer,
        "correct": correct,
        "verified": verified,
    }
    spent = {"cost_usd": run.usage.cost_usd, "seconds": run.usage.seconds}
    return Score.model_validate({"id": case.id, "run_id": run.id, "status": run.status} | marks | spent)
