"""Effects on a workspace's memory."""

from typing import Any

from agents.clipping import clip
from agents.memory import relevance, shapes
from agents.memory.effects import (
    Episode,
    Experience,
    Kept,
    Recall,
    Recalled,
    RecallForFiles,
    Remember,
    RememberScript,
)
from datamill.models.memories import Memory
from datamill.models.results import Recollection
from datamill.models.runs import Run
from documents.models import Description
from store import files, memories, runs
from store.memories import NewMemory
from workers import inputs
from workers.effects.files import embedding_for, sources_in
from workers.effects.scope import Scope

FACTS, SCRIPTS, EPISODES = 12, 2, 3
OUTCOME_CHARACTERS = 400
MOST_NAMES = 20


def recall(effect: Recall, scope: Scope) -> Recalled:
    call, needles = scope.services.database.call, relevance.needles(effect.query)
    titles = call(memories.likely_runs, scope.run.workspace_id, needles)
    ids, alike = list(titles), relevance.similar(effect.query, list(titles.values()), embedding_for(scope))
    past = call(runs.find_runs, [ids[position] for position in alike[:EPISODES]])
    names = shapes.names_in({source.name: source.description for source in sources_in(scope)})
    facts = [Recollection(**dict(fact)) for fact in _facts(effect.query, names, scope)[:FACTS]]
    return Recalled(facts=facts, episodes=list(map(_episode, past)))


def recall_for_files(effect: RecallForFiles, scope: Scope) -> Experience:
    call, workspace_id = scope.services.database.call, scope.run.workspace_id
    if not call(memories.has_any, workspace_id):
        return Experience()
    described = {source.name: source.description for source in sources_in(scope)}
    present = set(map(shapes.shape_of, described.values()))
    scripts = call(memories.likely_scripts, workspace_id, relevance.needles(effect.question), present)
    alike = relevance.similar(effect.question, [each.text for each in scripts], embedding_for(scope))
    facts = _facts(effect.question, shapes.names_in(described), scope)
    return Experience(memories=[*facts[:FACTS], *(scripts[position] for position in alike[:SCRIPTS])])


def remember(effect: Remember, scope: Scope) -> Recollection:
    run, call = scope.run, scope.services.database.call
    # A task's fact may repeat what its files say, so it goes when one of them does.
    new = NewMemory("fact", effect.text, run.lineage[0], call(files.files_of_run, run.files_of))
    saved = call(memories.add, run.workspace_id, new)
    assert saved, "a fact needs none of its files"
    return Recollection(**dict(saved))


def remember_script(effect: RememberScript, scope: Scope) -> Kept:
    run, call = scope.run, scope.services.database.call
    if run.ancestors:
        return Kept(memory_id=None)
    contents = call(files.files_of_run, run.files_of)
    read = call(inputs.readings_of, run.workspace_id, contents, effect.files_read)
    forms = sorted({shapes.shape_of(Description(**reading.description)) for reading in read.values()})
    origins, names = inputs.origins(contents, effect.files_read), effect.files_read[:MOST_NAMES]
    new = NewMemory("script", effect.question, run.id, origins, effect.code, names, forms)
    saved = call(memories.add, run.workspace_id, new) if forms else None
    return Kept(memory_id=saved.id if saved else None)


def _facts(query: str, names: list[str], scope: Scope) -> list[Memory]:
    needles = relevance.needles(" ".join([query, *names]))
    facts = scope.services.database.call(memories.likely_facts, scope.run.workspace_id, needles)
    chosen = relevance.facts_for(query, [fact.text for fact in facts], names, embedding_for(scope))
    return [facts[position] for position in chosen]


def _episode(run: Run) -> Episode:
    texts = ((run.result or {}).get(name) for name in ("answer", "output", "report", "stdout"))
    outcome = run.error.message if run.error else str(next(filter(None, texts), ""))
    return Episode(**dict(run), run_id=run.id, outcome=clip(outcome, OUTCOME_CHARACTERS))


HANDLERS: dict[Any, Any] = {
    Recall: recall,
    RecallForFiles: recall_for_files,
    Remember: remember,
    RememberScript: remember_script,
}
