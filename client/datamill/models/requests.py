"""What `POST /api/runs` takes."""

from typing import Annotated

from pydantic import Field

from datamill.models.batches import BatchRequest
from datamill.models.research import ResearchRequest
from datamill.models.runs import AnalysisRequest, ScriptRequest
from datamill.models.tasks import TaskRequest
from datamill.models.workflows import WorkflowRequest

AnyRunRequest = Annotated[
    AnalysisRequest | ScriptRequest | ResearchRequest | TaskRequest | WorkflowRequest | BatchRequest,
    Field(discriminator="kind"),
]
