"""Short ways to write definitions. A step's prompt is "Do ID.", by which a fake model knows it."""

import re


def step(id, **fields):
    return {"id": id, "name": id.upper(), "prompt": f"Do {id}.", **fields}


def definition(pattern, *steps, **configs):
    return {
        "pattern": pattern,
        "steps": [step(each) if isinstance(each, str) else each for each in steps],
        **configs,
    }


def loop(iterations, only="a", **config):
    return definition("loop", only, loopConfig={"maxIterations": iterations, **config})


def parallel(*branches, **configs):
    ids = [each if isinstance(each, str) else each["id"] for each in branches]
    return definition("parallel", *branches, step("merge", dependsOn=ids), **configs)


def step_of(prompt):
    return re.search(r"Do (\w+)\.", prompt)[1]


def outputs_in(prompt):
    return re.findall(r"<output>\n(.*?)\n</output>", prompt, re.DOTALL)
