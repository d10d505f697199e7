"""Running a recipe: choosing the file for each input, and giving no result unless they all fit."""

from collections.abc import Iterator, Mapping

from pydantic import BaseModel

from agents.clipping import script_finished
from agents.effects import Effect, RunScript
from agents.machine import Ports
from agents.recipes import shapes
from datamill.models.recipes import InputShape, Procedure
from datamill.models.results import RecipeResult
from documents.models import Description

MOST_FAULTS = 20


class Binding(BaseModel):
    """`names` has the run's file for each name that the script will see."""

    names: dict[str, str] = {}
    mismatches: list[str] = []
    anomalies: list[str] = []


class BindRecipe(Effect[Binding]):
    """`chosen` has the files that the user named for some inputs. `read` is what the script then opened."""

    inputs: list[InputShape]
    chosen: dict[str, str]
    read: list[str] | None = None


def run(recipe: Procedure, chosen: dict[str, str], ports: Ports) -> RecipeResult:
    bound = ports.perform(BindRecipe(inputs=recipe.inputs, chosen=chosen))
    named = {each.name: bound.names[each.name] for each in recipe.inputs if each.name in bound.names}
    about = RecipeResult(recipe=recipe.name, inputs=named, mismatches=bound.mismatches)
    if bound.mismatches:
        return about
    result = ports.perform(RunScript(code=recipe.code, names=bound.names))
    if any(each.series for each in recipe.inputs):
        bound = ports.perform(BindRecipe(inputs=recipe.inputs, chosen=chosen, read=result.files_read))
        if bound.mismatches:
            return about.model_copy(update={"mismatches": bound.mismatches})
    ports.emit(script_finished(result))
    if not result.error and shapes.is_blank(result.declared) and not recipe.result_was_blank:
        bound.anomalies.append("The result is empty or zero. The script may filter by an earlier period.")
    return about.model_copy(update={**dict(result), "anomalies": bound.anomalies})


def bind(request: BindRecipe, files: Mapping[str, Description]) -> Binding:
    named, series = ([each for each in request.inputs if each.series is kind] for kind in (False, True))
    bound, pairs = Binding(), []
    spoken_for = {request.chosen.get(shape.name, shape.name) for shape in named}
    for shape in named:
        free = [name for name in files if name not in spoken_for and name not in bound.names.values()]
        name, faults = _choose(shape, request.chosen.get(shape.name), free, files)
        bound.mismatches += faults
        if name and not faults:
            bound.names[shape.name] = name
            pairs.append((shape, name))
    if series:
        others = [name for name in files if name not in {*bound.names, *bound.names.values()}]
        if request.read is not None:
            read = [name for name in others if name in request.read]
            pairs += [(min(series, key=lambda each: _distance(each, name, files)), name) for name in read]
            bound.mismatches += _series_faults(series, pairs, files)
        bound.names |= {name: name for name in others}
    bound.anomalies = [gap for shape, name in pairs for gap in shapes.new_gaps(shape, name, files[name])]
    del bound.mismatches[MOST_FAULTS:], bound.anomalies[MOST_FAULTS:]
    return bound


def _choose(
    shape: InputShape, chosen: str | None, free: list[str], files: Mapping[str, Description]
) -> tuple[str | None, list[str]]:
    if chosen:
        return chosen, shapes.mismatches(shape, chosen, files[chosen]) if chosen in files else [
            f"The run has no file {chosen}."
        ]
    fitting = [name for name in free if not _distance(shape, name, files)]
    # Last month's file must not win by its name while this month's lies beside it.
    candidates = [shape.name] * (shape.name in files) + fitting
    if len(candidates) > 1:
        listed = ", ".join(candidates[:5])
        return None, [
            f"Several files could stand for {shape.name}: {listed}. Give one, or name it in `inputs`."
        ]
    if not (name := min(candidates or free, key=lambda each: _distance(shape, each, files), default=None)):
        return None, [f"No file is left to stand for {shape.name}."]
    return name, shapes.mismatches(shape, name, files[name])


def _distance(shape: InputShape, name: str, files: Mapping[str, Description]) -> int:
    other_format = files[name].format != shape.format
    return len(shapes.mismatches(shape, name, files[name])) + 1000 * other_format


def _series_faults(
    series: list[InputShape], pairs: list[tuple[InputShape, str]], files: Mapping[str, Description]
) -> Iterator[str]:
    for shape, name in pairs:
        yield from shapes.mismatches(shape, name, files[name])
    if not any(shape.series for shape, _ in pairs):
        yield f"The script looks for files named like {series[0].name}, and found none."
