"""How the user's runs went, and saved evaluations."""

from uuid import UUID

from pydantic import Field

from app.context import transaction, user_id
from app.routes.files import Destination
from app.routes.workflows import SavedQuery
from app.routing import route
from datamill.models.base import Page
from datamill.models.evaluations import Comparison, Evaluation, SaveEvaluation, Summary, Trace
from store import accounts, insights, journal
from store.saved import EVALUATIONS


class SummaryQuery(Destination):
    runs: int = Field(default=200, ge=1, le=1000)


@route("GET", "/api/eval/summary")
def summarise_runs(query: SummaryQuery) -> Summary:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return insights.summarise(connection, workspace.id, query.runs)


@route("GET", "/api/eval/traces/<uuid:run_id>")
def trace_run(run_id: UUID) -> Trace:
    with transaction() as connection:
        journal.position(connection, run_id)
        return insights.trace(connection, run_id)


@route("POST", "/api/eval/evaluations")
def save_evaluation(body: SaveEvaluation) -> Evaluation:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), body.workspace_id)
        return EVALUATIONS.save(connection, workspace.id, body.name, body.body())


@route("GET", "/api/eval/evaluations")
def list_evaluations(query: SavedQuery) -> Page[Evaluation]:
    with transaction() as connection:
        workspace = accounts.get_workspace(connection, user_id(), query.workspace_id)
        return EVALUATIONS.list(connection, workspace.id, query.window, query.name)


@route("GET", "/api/eval/evaluations/<uuid:evaluation_id>/against/<uuid:baseline_id>")
def compare_evaluations(evaluation_id: UUID, baseline_id: UUID) -> Comparison:
    with transaction() as connection:
        return Comparison.of(*(EVALUATIONS.get(connection, each) for each in (baseline_id, evaluation_id)))


@route("DELETE", "/api/eval/evaluations/<uuid:evaluation_id>", 204)
def delete_evaluation(evaluation_id: UUID) -> None:
    with transaction() as connection:
        EVALUATIONS.delete(connection, evaluation_id)
