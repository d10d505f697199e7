"""Scripted replies for the roles of an analysis."""

import re
from collections import Counter

SALES = "region,amount\nNorth,120.5\nSouth,80.25\nNorth,99.25\n"
LOAD = "from documents import load_table\nsales = load_table('sales.csv')\n"
TOTAL = LOAD + "result = sales.amount.sum()\nprint('rows', len(sales), 'total', result)\n"


def step(text="Sum the amounts."):
    return f"<step>{text}</step>"


def code(script):
    return f"<code>\n{script}</code>"


def verdict(judgement="sufficient", reason="It sums every row."):
    return f"<reason>{reason}</reason><verdict>{judgement}</verdict>"


def route(decision="add"):
    return f"<route>{decision}</route>"


def final(answer="300", explanation="The 3 rows add up to 300."):
    return f"<answer>{answer}</answer><explanation>{explanation}</explanation>"


def role_of(text):
    return re.search(r"^Role: (\w+)$", text, re.MULTILINE)[1]


class Analyst:
    """Gives each role its replies in turn, and the last one from then on. By default it sums `SALES`."""

    def __init__(self, **replies):
        defaults = {
            "planner": step(),
            "coder": code(TOTAL),
            "debugger": code(TOTAL),
            "verifier": verdict(),
            "router": route(),
            "finalizer": final(),
        }
        self.replies = {
            role: given if isinstance(given, list) else [given]
            for role, given in (defaults | replies).items()
        }
        self.turns = Counter()
        self.asked = []

    def reply_to(self, text):
        role = role_of(text)
        self.asked.append((role, text))
        self.turns[role] += 1
        return self.replies[role][min(self.turns[role], len(self.replies[role])) - 1]

    def __call__(self, call):
        return self.reply_to(call.body_text)

    @property
    def roles(self):
        return [role for role, _ in self.asked]

    def prompts(self, role):
        return [text for asked, text in self.asked if asked == role]
