"""Running a recipe: choosing the file for each input, and giving no result unless they all fit."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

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
    if result.declared and result.declared.type != recipe.result_type:
        bound.mismatches.append(f"The result is {result.declared.type}, and was {recipe.result_type}.")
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
    others = [name for name in files if name not in {*bound.names, *bound.names.values()}]
    if series:
        bound.names |= {name: name for name in others}
        if request.read is None:
            return bound
        found = [(_nearest(series, name, files), name) for name in others if name in request.read]
        bound.mismatches += _series_faults(series, found, files)
        pairs, others = pairs + found, [name for name in others if name not in request.read]
    # One that is left over may be this month's file, passed over for another because it does not fit.
    guessed = {shape.format for shape in request.inputs if shape.name not in request.chosen}
    left = [name for name in others if files[name].format in guessed or files[name].error]
    if left and guessed and not bound.mismatches:
        told = (
            f"The recipe would leave out {', '.join(left[:5])}. Give it only its own files, or use `inputs`."
        )
        shape = _nearest(request.inputs, left[0], files)
        bound.mismatches = [told, *shapes.mismatches(shape, left[0], files[left[0]])]
    bound.anomalies = [each for shape, name in pairs for each in shapes.anomalies(shape, name, files[name])]
    del bound.mismatches[MOST_FAULTS:], bound.anomalies[MOST_FAULTS:]
    return bound


def _choose(
    shape: InputShape, chosen: str | None, free: list[str], files: Mapping[str, Description]
) -> tuple[str | None, list[str]]:
    if chosen and chosen not in files:
        return None, [f"The run has no file {chosen}."]
    fitting = [name for name in free if not _distance(shape, name, files)]
    # Last month's file must not win by its name while this month's lies beside it.
    candidates = [chosen] if chosen else [shape.name] * (shape.name in files) + fitting
    if len(candidates) > 1:
        listed = ", ".join(candidates[:5])
        return None, [f"Several files could stand for {shape.name}: {listed}. Give one, or use `inputs`."]
    if not (name := min(candidates or free, key=lambda each: _distance(shape, each, files), default=None)):
        return None, [f"No file is left to stand for {shape.name}."]
    return name, shapes.mismatches(shape, name, files[name])


def _distance(shape: InputShape, name: str, files: Mapping[str, Description]) -> int:
    other_format = files[name].format != shape.format
    return len(shapes.mismatches(shape, name, files[name])) + 1000 * other_format


def _nearest(inputs: list[InputShape], name: str, files: Mapping[str, Description]) -> InputShape:
    """By name first, as a pattern picks them. A file that has lost a column might fit another input."""
    return max(
        inputs,
        key=lambda each: (SequenceMatcher(None, each.name, name).ratio(), -_distance(each, name, files)),
    )


def _series_faults(
    series: list[InputShape], found: list[tuple[InputShape, str]], files: Mapping[str, Description]
) -> Iterator[str]:
    for shape, name in found:
        yield from shapes.mismatches(shape, name, files[name])
    for shape in series:
        if not any(each is shape for each, _ in found):
            yield f"The script looks for files named like {shape.name}, and found none."
