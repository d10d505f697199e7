"""Checking a workflow when it is submitted or saved."""

from typing import Any
from uuid import UUID

from agents.workflow.delegates import AGENTS
from agents.workflow.patterns import Unrunnable
from agents.workflow.planning import check, make_plan, steps_of
from agents.workflow.state import Workflow
from datamill.models.workflows import Definition, SavedWorkflow, SaveWorkflow, WorkflowRequest
from store.database import Connection
from store.errors import Invalid
from store.saved import PROFILES, WORKFLOWS
from workers.granting import check_scopes


def workflow_input(connection: Connection, workspace_id: UUID, request: WorkflowRequest) -> dict[str, Any]:
    """The run's own copy of everything that the request names, which later edits cannot change."""
    given = request.definition
    title = given if isinstance(given, str) else None
    definition = _saved(connection, workspace_id, given) if isinstance(given, str) else given
    names = {step.agent_profile for step in steps_of(definition) if step.agent_profile}
    try:
        plan = make_plan(definition, request.variables, PROFILES.find(connection, workspace_id, names), title)
    except Unrunnable as fault:
        raise Invalid(str(fault)) from None
    check_scopes(request.scopes)
    plan.scopes = request.scopes
    _check_all_is_used(request, plan)
    return plan.model_dump(mode="json")


def save_workflow(connection: Connection, workspace_id: UUID, request: SaveWorkflow) -> SavedWorkflow:
    """Its profiles and variables are looked up each time that it is run."""
    try:
        check(request.definition)
    except Unrunnable as fault:
        raise Invalid(str(fault)) from None
    definition = request.definition.model_dump(by_alias=True, exclude_defaults=True)
    return WORKFLOWS.save(connection, workspace_id, request.name, {"definition": definition})


def _saved(connection: Connection, workspace_id: UUID, name: str) -> Definition:
    return Definition.model_validate(WORKFLOWS.named(connection, workspace_id, name).definition)


def _check_all_is_used(request: WorkflowRequest, plan: Workflow) -> None:
    if request.file_ids and not plan.reads_files:
        raise Invalid(
            "No step of this workflow reads files. "
            f"Set a step's assignedAgent to {' or '.join(AGENTS)}, or leave the files out."
        )
    if request.scopes and not any(step.agent and AGENTS[step.agent].has_tools for step in plan.steps):
        raise Invalid(
            "No step of this workflow is assigned to task, so none has tools. Leave the scopes out."
        )
    if request.budget.max_rounds and not (plan.repeat or plan.reads_files):
        raise Invalid("This workflow has no loop and no agent, so max_rounds limits nothing. Leave it out.")
    for step in plan.steps:
        if request.model and step.tier:
            raise Invalid(
                f"The profile of step {step.id!r} sets a model tier, which `model` would override. "
                "Leave out one of them."
            )
