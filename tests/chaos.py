"""Puts runs through random faults, then checks what must hold from the database and the model's log.

python -m tests.chaos [--runs 1000] [--faults 100] [--seed 1]
"""

import argparse
import re
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from datamill import Client
from tests.kit.analyst import SALES, TOTAL, code, final, role_of, step, verdict
from tests.kit.faults import FAULTS
from tests.kit.model_server import Delay
from tests.kit.stack import running_service
from tests.kit.waiting import until

LEASE_SECONDS = 4
REPLIES = {"planner": step(), "coder": code(TOTAL), "verifier": verdict(), "finalizer": final()}
WATCHED_EVERY = 10


def respond(call, random):
    text = call.body_text
    return Delay(random.uniform(0, 0.6), REPLIES[role_of(text)] if text.startswith("Role:") else text)


def start_run(user, number):
    """The run, and what its result must hold."""
    name = f"run{number}"
    if number % 4 == 0:
        return user.ask(f"What is the total for {name}?").id, {"answer": "300", "verified": True}
    if number % 4 == 1:
        return user.script(f"import time\ntime.sleep(0.1)\nprint({name!r})").id, {"stdout": f"{name}\n"}
    if number % 4 == 2:
        return user.start("chat", name=name, turns=5), {"replies": [f"{name} turn {n}" for n in range(1, 6)]}
    children = [{"kind": "chat", "input": {"name": f"{name}.{n}"}} for n in range(3)]
    ended = [["succeeded", {"replies": [f"{name}.{n} turn 1"]}] for n in range(3)]
    return user.start("tree", children=children), {"children": ended}


def shake(service, runs, faults, seed, tell=lambda _: None):
    """The counts. Each fault strikes while a fresh share of the runs is in flight."""
    random, users = Random(seed), [service.user() for _ in range(3)]
    service.model.respond = partial(respond, random=Random(seed))
    for user in users:
        user.put("sales.csv", SALES)
    expected, watched = {}, {}
    with ThreadPoolExecutor(runs // WATCHED_EVERY + 1) as watchers:
        for index, fault in enumerate(faults, 1):
            while len(expected) < runs * index // len(faults):
                user = users[len(expected) % len(users)]
                run_id, expected[run_id] = start_run(user, len(expected))
                if len(expected) % WATCHED_EVERY == 0:
                    client = Client(service.url, user.key, patience=300)
                    client.run(run_id)
                    watched[run_id] = watchers.submit(list, client.watch(run_id))
            time.sleep(random.uniform(0, 0.4))
            ((open_runs,),) = service.sql("SELECT count(*) FROM runs WHERE schedule <> 'done'")
            tell(f"fault {index}/{len(faults)}: {fault.__name__}, with {open_runs} runs open")
            fault(service, random)
            service.heal()
        until(lambda: service.heal() or not service.sql("SELECT 1 FROM runs WHERE finished_at IS NULL"), 170)
        seen = {run_id: watcher.result(60) for run_id, watcher in watched.items()}
    return count(service, [user.id for user in users], expected, seen)


def count(service, user_ids, expected, seen):
    """What happened, and how often each invariant was broken."""
    runs = {row.id: row for row in service.sql("SELECT * FROM runs WHERE user_id = ANY(%s)", user_ids)}
    events, steps = defaultdict(list), defaultdict(list)
    for row in service.sql("SELECT * FROM events WHERE run_id = ANY(%s) ORDER BY seq", list(runs)):
        events[row.run_id].append(row)
    for row in service.sql("SELECT * FROM steps WHERE run_id = ANY(%s) ORDER BY number", list(runs)):
        steps[row.run_id].append(row)

    committed_at, asked = {}, Counter()
    for run_id in runs:
        ends = {event.data["number"]: event.at for event in events[run_id] if event.type == "step.finished"}
        for each in steps[run_id]:
            for call in (call for call in each.calls if call["effect"] == "AskModel"):
                committed_at[call["request"]["body"]] = ends[each.number].timestamp()
                asked[call["request"]["body"]] += 1
    calls = [call for call in service.model.calls if re.search(r"run\d", call.body_text)]

    def money_is_off(run):
        own = sum(each.spending["cost_usd"] for each in steps[run.id])
        below = sum(float(child.cost_usd - child.forfeited_usd) for child in children[run.id])
        return run.open_usd != 0 or abs(float(run.cost_usd - run.forfeited_usd) - own - below) > 1e-6

    children = defaultdict(list)
    for run in runs.values():
        children[run.parent_id].append(run)
    broken = {
        "runs lost, stuck or wrong": sum(
            run_id not in runs
            or runs[run_id].status != "succeeded"
            or any(runs[run_id].result[name] != value for name, value in result.items())
            for run_id, result in expected.items()
        ),
        "steps committed twice": sum(times > 1 for times in asked.values()),
        "model calls for a step already committed": sum(
            call.started > committed_at.get(call.body_text, 0) for call in calls
        ),
        "runs with a missing or doubled event": sum(
            not _whole(run, events[run.id], steps[run.id]) for run in runs.values()
        ),
        "watchers that saw other events": sum(
            [(each.seq, each.type, each.data) for each in got]
            != [(each.seq, each.type, each.data) for each in events[run_id]]
            for run_id, got in seen.items()
        ),
        "runs whose money does not add up": sum(map(money_is_off, runs.values())),
    }
    happened = {
        "runs accepted": len(expected),
        "runs, children included": len(runs),
        "steps": sum(map(len, steps.values())),
        "events": sum(map(len, events.values())),
        "model calls": len(calls),
        "model calls repeated, their step being uncommitted": len(calls) - len(asked),
        "runs watched": len(seen),
    }
    return happened, broken


def _whole(run, events, steps):
    return (
        [event.seq for event in events] == list(range(1, run.last_seq + 1))
        and [event.data["number"] for event in events if event.type == "step.finished"]
        == [each.number for each in steps]
        == list(range(1, run.steps + 1))
        and [event.seq for event in events if event.type == "run.finished"] == [run.last_seq]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in [("--runs", 1000), ("--faults", 100), ("--seed", 1)]:
        parser.add_argument(name, type=int, default=default)
    given = parser.parse_args()
    faults = [FAULTS[number % len(FAULTS)] for number in range(given.faults)]
    Random(given.seed).shuffle(faults)
    home = Path(tempfile.mkdtemp(prefix="datamill-chaos-"))
    print(f"Logs are in {home / 'logs'}")
    with running_service(home, workers=2, lease_seconds=LEASE_SECONDS) as service:
        happened, broken = shake(
            service, given.runs, faults, given.seed, lambda line: print(line, flush=True)
        )
    for counts in (Counter(fault.__name__ for fault in faults), happened, broken):
        print(*(f"{number:7,}  {name}" for name, number in counts.items()), "", sep="\n")
    if any(broken.values()):
        sys.exit("An invariant was broken. The home is kept.")
    shutil.rmtree(home)


if __name__ == "__main__":
    main()
