"""The billed input of a 3-round analysis over many files: `DATAMILL_CORPUS=... python -m bench.cost`.

A simulation. The scripted server counts tokens by length and applies the provider's published cache rules.
"""

import os
import sys
from functools import partial
from pathlib import Path

from bench.measuring import own_service
from bench.peers import three_rounds
from tests.kit.model_rules import count_tokens

CACHE_WRITE, CACHE_READ = 1.25, 0.1  # Of the price of an input token.
READ = (
    "import glob\nsizes = [len(open(name, 'rb').read()) for name in glob.glob('**/*.csv', recursive=True)]\n"
)
SCRIPTS = [f"{READ}print(len(sizes))\n", f"{READ}print(sum(sizes))\n", f"{READ}result = max(sizes)\n"]


def main() -> None:
    if not (corpus := os.environ.get("DATAMILL_CORPUS")):
        print("Skipped: DATAMILL_CORPUS names no folder.", file=sys.stderr)
        return
    with own_service() as service:
        user, service.model.respond = service.user(), partial(three_rounds, scripts=SCRIPTS)
        files = user.upload(Path(corpus, "questions", "ftc"))
        run = user.finish(user.ask("Which state had the most reports of identity theft?"))
        assert (run.stop_reason, run.usage.rounds) == ("verified", 3), run
        every = sum(count_tokens(user.describe(file.id).text) for file in files)
        context = next(each for each in user.steps(run.id) if each.phase == "plan").state["context"]
        grouped = count_tokens(user.http.get(f"/api/runs/{run.id}/blobs/{context}").text)
        calls, used = len(service.model.calls), run.usage
    sent = used.input_tokens + used.cache_read_tokens + used.cache_write_tokens
    billed = used.input_tokens + CACHE_WRITE * used.cache_write_tokens + CACHE_READ * used.cache_read_tokens
    plain = sent + calls * (every - grouped)
    print(f"| {calls} calls over {len(files)} files | Billed input, in tokens | Saving |\n|---|---|---|")
    print(f"| Every description, uncached | {plain:,.0f} | |")
    print(f"| Grouped, uncached | {sent:,.0f} | {plain / sent:.1f}x from grouping |")
    savings = f"{sent / billed:.1f}x from caching, {plain / billed:.1f}x in all"
    print(f"| Grouped and cached | {billed:,.0f} | {savings} |")


if __name__ == "__main__":
    main()
