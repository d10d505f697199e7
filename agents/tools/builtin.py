"""The tools that every installation has."""

import json
from dataclasses import replace

from pydantic import BaseModel, Field, JsonValue

from agents.effects import Effect, Perform, RunScript
from agents.memory.effects import Recall, Recalled, Remember
from agents.tools.registry import BadArguments, Tool, tool
from datamill.models.base import Code, Prose
from datamill.models.memories import FactText
from datamill.models.results import AnalysisResult, Recollection, ScriptResult


class Python(BaseModel):
    code: Code
    inputs: dict[str, JsonValue] = Field(default={}, description="The script has these as the dict `inputs`.")


class Excerpt(BaseModel):
    file: str
    page: int
    text: str


class Excerpts(BaseModel):
    excerpts: list[Excerpt]


class SearchPassages(Effect[Excerpts]):
    query: Prose
    count: int = Field(default=5, ge=1, le=10)


class ReadPages(Effect[Excerpts]):
    file: str
    pages: list[int] = Field(min_length=1, max_length=3, description="From 1.")


class Question(BaseModel):
    question: Prose
    guidelines: Prose | None = Field(default=None, description="Wishes about the answer's format.")


class Query(BaseModel):
    query: Prose


class NewFact(BaseModel):
    text: FactText


@tool(scope="code:run", idempotent=True, timeout_seconds=900)
def run_python(arguments: Python, perform: Perform) -> ScriptResult:
    """Run a script in a sandbox with no network, and with pandas, DuckDB, SciPy and matplotlib.

    The files lie in its working directory; read them with `from documents import load_table, load_text`.
    Assign what it finds to `result`, which comes back as `declared.value`: a number, text or list as it is,
    and a dict or a DataFrame as `{columns, rows}`. Files that it writes go to the user.
    """
    given = f"inputs = __import__('json').loads({json.dumps(arguments.inputs)!r})\n"
    result = perform(RunScript(code=(given if arguments.inputs else "") + arguments.code))
    if result.error:
        raise BadArguments(result.error.traceback or f"{result.error.type}: {result.error.message}")
    return result


@tool(scope="files:read", idempotent=True, timeout_seconds=300)
def search_documents(arguments: SearchPassages, perform: Perform) -> Excerpts:
    """Find the passages of the documents that are nearest to a query, in words and in meaning."""
    return perform(arguments)


@tool(scope="files:read", idempotent=True)
def read_pages(arguments: ReadPages, perform: Perform) -> Excerpts:
    """Read whole pages of one document."""
    return perform(arguments)


@tool(scope="memory:read", idempotent=True, timeout_seconds=300)
def recall(arguments: Query, perform: Perform) -> Recalled:
    """Look up saved facts, and past runs with their outcomes. A past answer says nothing of today's files."""
    return perform(Recall(query=arguments.query))


@tool(scope="memory:write", idempotent=True)
def remember(arguments: NewFact, perform: Perform) -> Recollection:
    """Save a lasting fact or definition for later runs, in one sentence that starts with its subject."""
    return perform(Remember(text=arguments.text))


analysis = Tool(
    name="analysis",
    description="Answer one factual question about the files, with a script that is run and verified. "
    "It is shown the results of the nodes that it comes after.",
    scope="code:run",
    arguments=Question,
    result=AnalysisResult,
    kind="analysis",
    timeout_seconds=1800,
    cost_usd=0.4,
)

# These fail by what a workspace holds, and one workspace must not put them to rest for all.
TOOLS = [
    replace(each, has_breaker=False)
    for each in (run_python, analysis, search_documents, read_pages, recall, remember)
]
