"""The console in Chromium, against the whole service.

One module, since Playwright keeps an event loop running in this thread for as long as it is open.
"""

import json
import re
import shutil
import threading
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from bench.invoices import reply_for, write_invoices
from datamill.models.runs import Budget
from store import credentials
from tests.agents.research.scripted import asks
from tests.kit.analyst import LOAD, SALES, TOTAL, Analyst, code, final, role_of, route, step, verdict
from tests.kit.model_server import Fail
from tests.kit.waiting import until
from tests.workers import test_research as research
from tests.workers import test_tasks as tasks
from tests.workers.test_analysis import CHART
from tests.workers.test_batches import SCHEMA_FILE

PATIENCE_MS = 30_000
HOSTILE = "<img src=x onerror=alert(1)><script>alert(1)</script>"
KEEP_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(url) { super(url); sockets.push(this); }
};
"""
SPOIL_TOKENS = """spoilt => {
  const tokens = JSON.parse(localStorage["datamill.tokens"]);
  localStorage["datamill.tokens"] = JSON.stringify({ ...tokens, ...spoilt });
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("There is no browser. Put `chromium` on PATH, or run `playwright install chromium`.")
        expect.set_options(timeout=PATIENCE_MS)
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def tab(browser, shared_service):
    """One for all tests, since opening a tab takes longer than most of them do."""
    context = browser.new_context(base_url=shared_service.url, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(KEEP_SOCKETS)
    page = context.new_page()
    page.goto("/")
    return page


@pytest.fixture
def visitor(tab, service):
    """The tab, signed out. An error in a script, or a breach of the policy, fails the test."""
    faults, context = [], tab.context

    def logged(message):
        # A refusal by the API is logged too, but is the console's to handle.
        refused = message.text.startswith("Failed to load resource") and "/api/" in message.location["url"]
        if message.type == "error" and not refused:
            faults.append(message.text)

    def raised(event):
        faults.append(event.error.stack)

    context.on("console", logged)
    context.on("weberror", raised)
    tab.set_viewport_size({"width": 1100, "height": 800})
    yield tab
    context.remove_listener("console", logged)
    context.remove_listener("weberror", raised)
    for other in context.pages[1:]:
        other.close()
    for routed in (tab, context):
        routed.unroute_all()
    tab.evaluate("import('/console/session.js').then(session => session.forgetTokens())")
    assert faults == []


@pytest.fixture
def link(service, user):
    with service.database.acting_as(user.id) as connection:
        return f"/#link={credentials.issue(connection, user.id, 'link').key}"


@pytest.fixture
def page(visitor, link):
    visitor.goto(link)
    expect(visitor.get_by_label("Question", exact=True)).to_be_visible()
    return visitor


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def visit(page, place):
    page.get_by_role("navigation").get_by_role("link", name=place).click()


def card(page, title):
    return page.locator(".card").filter(has=page.get_by_role("heading", name=title, exact=True))


def status(page):
    return page.locator(".heading").get_by_role("status")


def answer(page):
    return card(page, "Answer").locator(".answer")


def exported(page, label):
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        press(page, label)
    return download.value.path()


def held_at(role, respond):
    """A model that keeps one role's reply back until the gate is set."""
    gate = threading.Event()
    return gate, lambda call: (role_of(call.body_text) != role or gate.wait(60)) and respond(call)


def test_signing_up_out_and_in_with_keys_and_workspaces(visitor, user):
    def enter(password, action):
        visitor.get_by_label("E-mail").fill(f"new-{user.email}")
        visitor.get_by_label("Password").fill(password)
        press(visitor, action)

    def create(what, name):
        press(visitor, what)
        visitor.get_by_role("dialog").get_by_label("Name").fill(name)
        visitor.keyboard.press("Enter")

    visitor.goto("/#/settings")
    press(visitor, "Create an account")
    enter("long enough", "Create an account")
    create("New key", "laptop")
    bearer = {"Authorization": f"Bearer {visitor.locator('.secret').inner_text()}"}
    assert user.http.get("/api/account", headers=bearer).json()["email"] == f"new-{user.email}"
    visitor.keyboard.press("Escape")
    press(visitor, "Revoke laptop")
    press(visitor, "Revoke")
    expect(visitor.get_by_text("No keys yet")).to_be_visible()
    assert user.http.get("/api/account", headers=bearer).status_code == 401

    create("New workspace", "Audit")
    visit(visitor, "Library")
    visitor.get_by_label("A fact").fill("Years start in April.")
    press(visitor, "Add fact")
    expect(visitor.locator(".entry")).to_contain_text("Years start in April.")
    visitor.get_by_label("Workspace", exact=True).select_option(label="Audit")
    expect(visitor.get_by_text("Nothing is remembered yet")).to_be_visible()

    press(visitor, "Sign out")
    enter("not the one", "Sign in")
    expect(visitor.get_by_role("alert")).to_contain_text("password is wrong")
    enter("long enough", "Sign in")
    expect(visitor.get_by_text("Nothing is remembered yet")).to_be_visible()


def test_a_link_works_once_and_tabs_that_race_to_refresh_both_stay_signed_in(page, link):
    assert "link" not in page.url
    other = page.context.new_page()
    other.goto(link)
    expect(other.get_by_text("wrong, used or expired")).to_be_visible()
    expect(other.get_by_label("Question", exact=True)).to_be_visible()

    racing = []

    def release_together(held):
        racing.append(held)
        for each in racing if len(racing) == 2 else ():
            each.continue_()

    page.context.route("**/api/auth/refresh", release_together)
    for tab in (page, other):
        tab.evaluate(SPOIL_TOKENS, {"access_token": "expired"})
        visit(tab, "Files")
    for tab in (page, other):
        expect(tab.get_by_text("No files yet")).to_be_visible()
    assert racing[0].request.post_data == racing[1].request.post_data

    press(page, "Sign out")
    expect(other.get_by_label("Password")).to_be_visible()


def test_files_are_dropped_chosen_by_folder_previewed_and_deleted(page, user, tmp_path):
    (tmp_path / "2026" / "q1").mkdir(parents=True)
    (tmp_path / "2026" / "q1" / "sales.csv").write_text(SALES)
    (tmp_path / "2026" / "broken.pdf").write_text("%PDF-1.7 cut short")
    visit(page, "Files")
    expect(page.get_by_text("No files yet")).to_be_visible()
    page.locator("[webkitdirectory]").set_input_files(tmp_path / "2026")
    expect(page.locator(".entry", has_text="2026/broken.pdf")).to_contain_text("Unreadable")

    box = page.locator(".drop").bounding_box()
    dragged = {"items": [], "files": [str(tmp_path / "2026" / "q1")], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for moment in ("dragEnter", "dragOver", "drop"):
        at = {"type": moment, "x": box["x"] + 20, "y": box["y"] + 20, "data": dragged}
        devtools.send("Input.dispatchDragEvent", at)
    expect(page.locator(".entry")).to_have_count(3)
    page.get_by_label("Search").fill("q1 SALES")
    expect(page.locator(".entry")).to_have_count(2)
    page.get_by_role("link", name="q1/sales.csv", exact=True).click()
    expect(page.get_by_role("row").nth(2)).to_have_text("South80.25")

    press(page, "Delete")
    press(page.get_by_role("dialog"), "Delete")
    expect(page.locator(".entry")).to_have_count(2)
    press(page, "Clear all")
    press(page, "Delete all")
    expect(page.get_by_text("No files yet")).to_be_visible()
    assert list(user.files()) == []


def test_an_analysis_is_watched_through_a_reload_and_a_dropped_socket(page, user, model, sales):
    analyst = Analyst(
        planner=[step("Take the largest."), step("Sum the amounts.")],
        coder=[code(LOAD + "result = sales.amount.max()\n"), code(LOAD + "sales['price']\n")],
        debugger=code(CHART),
        verifier=[verdict("insufficient", "That is no sum."), verdict()],
        router=route("drop 1"),
    )
    gate, model.respond = held_at("router", analyst)
    page.get_by_label("Question", exact=True).fill("What is the total amount?")
    page.get_by_text("Model and budget").click()
    page.get_by_label("Cost limit").fill("2")
    press(page, "Start analysis")
    expect(card(page, "Round 1")).to_contain_text("That is no sum.")
    page.reload()
    expect(card(page, "Round 1")).to_contain_text("That is no sum.")
    expect(page.locator(".phases [aria-current]")).to_have_text("Route")
    expect(card(page, "Budget")).to_contain_text("of $2.00")

    until(lambda: page.evaluate("sockets[0]?.readyState === WebSocket.OPEN"))
    page.route("**/ticket", lambda asked: asked.abort())
    page.evaluate("sockets[0].close(4000)")
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    gate.set()
    run = user.finish(next(user.runs()))
    page.unroute("**/ticket")

    expect(page.locator(".steps li")).to_have_count(run.usage.steps)
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    expect(answer(page)).to_have_text("300")
    expect(page.locator(".plan s")).to_have_text("Take the largest.")
    expect(card(page, "Round 2")).to_contain_text("Failed with KeyError")
    expect(card(page, "Round 2").get_by_alt_text("sales.png")).to_have_js_property("naturalWidth", 640)
    assert "sales.amount.sum()" in exported(page, "Notebook").read_text()
    assert any(name.endswith("sales.png") for name in zipfile.ZipFile(exported(page, "ZIP")).namelist())

    page.get_by_role("link", name="Trace").click()
    expect(page.locator(".lane")).to_have_count(run.usage.steps)
    page.get_by_role("tab", name="Overview").click()
    expect(card(page, "Repairs by error type").get_by_role("listitem")).to_have_text("KeyError1")
    expect(card(page, "Model calls")).to_contain_text("debugger")


def test_a_run_is_paused_resumed_retried_forked_and_cancelled(page, user, model, sales):
    gate, model.respond = held_at("planner", Analyst(coder=[Fail(400), code(TOTAL)]))
    run = user.ask("What is the total amount?")
    until(lambda: model.calls)
    page.goto(f"/#/runs/{run.id}")
    with page.expect_response("**/pause"):
        press(page, "Pause")
    gate.set()
    press(page, "Resume")
    expect(status(page)).to_have_text("Failed")
    press(page, "Retry")
    expect(answer(page)).to_have_text("300")
    expect(card(page, "Round 1")).to_contain_text("It sums every row.")

    gate.clear()
    press(page, "Fork from step 2")
    page.get_by_label("Guidance").fill("Leave out the South.")
    press(page, "Fork")
    press(page, "Cancel")
    expect(status(page)).to_have_text("Cancelled")
    gate.set()
    fork = user.run(next(user.runs()).id)
    assert (fork.forked_from, fork.guidance) == (run.id, ["Leave out the South."])

    visit(page, "Runs")
    expect(page.locator(".entry")).to_have_count(2)
    page.get_by_label("Status").select_option("cancelled")
    expect(page.locator(".entry .badge")).to_have_text(["Cancelled"])
    page.get_by_label("Search").fill("margin")
    expect(page.get_by_text("No run matches")).to_be_visible()


def test_an_answer_leads_to_a_follow_up_an_edited_script_and_a_recipe(page, user, model, sales):
    model.respond = Analyst()
    run = user.ask("What is the total amount?")
    page.goto(f"/#/runs/{run.id}")
    press(page, "Save as recipe")
    page.get_by_label("Name").fill("Total")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_be_hidden()
    user.delete_file(sales)

    page.get_by_label("Ask a follow-up").fill("And again?")
    press(page, "Ask")
    expect(page.get_by_role("link", name="Follows a run")).to_have_attribute("href", f"#/runs/{run.id}")
    press(page, "Edit and run")
    page.get_by_label("Python").fill(LOAD + "result = len(sales)")
    press(page, "Run")
    expect(card(page, "Result")).to_contain_text("result = 3")

    user.put("sales.csv", SALES.replace("amount", "revenue"))
    visit(page, "Library")
    page.get_by_role("tab", name="Recipes").click()
    page.get_by_role("link", name="Run", exact=True).click()
    press(page, "Start script")
    expect(page.locator(".notice")).to_contain_text("lacks the column 'amount'")
    model.respond = Analyst(coder=code(TOTAL.replace("amount", "revenue")))
    press(page, "Repair")
    press(page, "Start the repair")
    expect(answer(page)).to_have_text("300")


def test_a_reports_citation_opens_its_evidence(page, model, sales):
    model.respond = research.Team([asks("Total?", "North?"), asks()], research.DRAFT.partition("\n")[0])
    page.get_by_role("radio", name="Research").check()
    expect(page.get_by_label("Refinements")).to_be_visible()
    page.get_by_label("Question", exact=True).fill("How are sales?")
    press(page, "Start research")
    expect(status(page)).to_have_text("Succeeded")
    expect(card(page, "Children").get_by_role("link")).to_have_text(["Total?", "North?"])
    press(page, "Evidence 2")
    expect(page.get_by_role("dialog")).to_contain_text("sales.region == 'North'")
    page.get_by_role("link", name="Open the analysis").click()
    expect(answer(page)).to_have_text("219.75")


def test_a_task_gets_the_scopes_that_were_ticked(page, model, sales):
    model.respond = tasks.Team(tasks.plan(tasks.call("sum", "run_python", code=TOTAL)))
    page.get_by_role("radio", name="Task").check()
    page.get_by_label("Objective").fill("Add up the sales.")
    page.get_by_label("Criteria").fill("It gives the total.")
    page.get_by_label("code:run").check()
    press(page, "Start task")
    expect(card(page, "Output")).to_contain_text("Done.")
    expect(card(page, "Round 1").locator("summary")).to_have_text("run_pythonsumSucceeded")


def test_the_inbox_approves_a_step_raises_a_limit_and_denies(page, user, model, sales):
    page.get_by_role("radio", name="Workflow").check()
    page.get_by_label("Variable: topic").fill("parking")
    press(page, "Start workflow")
    expect(status(page)).to_have_text("Needs you")
    assert "notice about parking" in model.calls[0].body_text
    workflow = next(user.runs())
    model.respond = Analyst()
    raised, denied = (user.finish(user.ask(name, budget=Budget(max_steps=4))) for name in ("One?", "Two?"))

    visit(page, "Inbox")
    expect(page.locator(".counter")).to_have_text("3")
    press(card(page, "Two?"), "Deny and cancel")
    press(card(page, "One?"), "Approve")
    expect(page.locator(".card")).to_have_count(1)
    assert [user.finish(run).status for run in (raised, denied)] == ["succeeded", "cancelled"]

    model.respond = lambda call: "Be **brief**." if "Keep it short." in call.body_text else "No note came."
    page.get_by_label("Note").fill("Keep it short.")
    press(page, "Approve")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    page.goto(f"/#/runs/{workflow.id}")
    expect(card(page, "Output").locator("strong")).to_have_text("brief")


def test_a_doubted_field_is_corrected_beside_its_box_on_the_page(page, user, model, tmp_path):
    (right,) = write_invoices(tmp_path, 1, seed=1).values()
    user.upload(tmp_path)
    model.respond = lambda call: reply_for(call.text).replace(f'"@value": {right["total"]}', '"@value": 1')
    page.get_by_role("radio", name="Batch").check()
    page.get_by_label("JSON Schema").fill("{")
    press(page, "Start batch")
    expect(page.get_by_role("alert")).to_contain_text("The schema is not valid JSON")
    page.get_by_label("JSON Schema").fill(SCHEMA_FILE.read_text())
    press(page, "Start batch")
    page.get_by_role("row").filter(has_text="Needs review").get_by_role("link").click()

    total = page.get_by_label("total", exact=True)
    expect(total).to_be_focused()
    expect(page.locator(".box")).to_be_visible()
    run = user.finish(next(user.runs()))
    left, top, *_ = next(user.items(run.id)).result["evidence"]["/total"]["box"]
    sheet, box = (page.locator(each).bounding_box() for each in (".sheet img", ".box"))
    points_a_pixel = 595.3 / sheet["width"]  # The page is A4.
    assert [(box[axis] - sheet[axis]) * points_a_pixel for axis in "xy"] == pytest.approx([left, top], abs=2)

    total.fill("a lot")
    press(page, "Accept and go on")
    expect(page.get_by_role("alert")).to_contain_text("total must be a number")
    total.fill(str(right["total"]))
    press(page, "Accept and go on")
    expect(page.get_by_role("row").last).to_contain_text("Reviewed")
    assert next(user.items(run.id)).review.corrections == {"/total": right["total"]}
    assert json.loads(exported(page, "JSON Lines").read_text())["data"]["total"] == right["total"]


def test_batches_run_on_picked_files_and_the_inbox_leads_to_a_doubted_answer(page, user, model):
    for name in ("north.csv", "sales.csv", "sales-old.csv"):
        user.put(name, SALES)

    def pick_and_start(*names):
        press(page, "Select")
        page.get_by_label("Filter by name").fill("SALES")
        page.keyboard.press("Enter")
        press(page, "Select matching")
        for name in names:
            page.get_by_role("checkbox", name=name).uncheck()
        press(page, "Use these")
        expect(page.get_by_text(f"{2 - len(names)} file")).to_be_visible()
        press(page, "Start batch")
        expect(status(page)).to_have_text("Succeeded")

    page.goto("/#/?kind=batch")
    page.get_by_label("Operation", exact=True).select_option("script")
    page.get_by_label("Python", exact=True).fill("import glob\nresult = len(glob.glob('*.csv')[0])")
    pick_and_start()
    expect(page.get_by_role("row")).to_contain_text(
        ["File", "sales-old.csvSucceeded13", "sales.csvSucceeded9"]
    )

    model.respond = Analyst(finalizer=final(answer="310"))
    page.goto("/#/?kind=batch")
    page.get_by_label("Operation", exact=True).select_option("ask")
    page.get_by_label("Question", exact=True).fill("What is the total amount?")
    pick_and_start("sales-old.csv")
    visit(page, "Inbox")
    page.get_by_role("link", name="Review 1 file").click()
    page.get_by_role("link", name="sales.csv", exact=True).click()
    page.get_by_label("answer", exact=True).fill("300")
    press(page, "Accept and go on")
    expect(page.get_by_role("row").last).to_contain_text("sales.csvReviewed300")
    visit(page, "Inbox")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_a_table_of_ten_thousand_rows_holds_only_those_in_view(page, service, user, sales):
    run = user.finish(user.batch({"type": "parse"}))
    copies = """
        INSERT INTO items (workspace_id, run_id, number, name, sha256, size, status, result)
        SELECT workspace_id, run_id, n, 'file-' || n, sha256, size,
            CASE WHEN mod(n, 10) = 3 THEN 'needs_review' ELSE status END, result
        FROM items, generate_series(2, 10000) n WHERE run_id = %s
    """
    service.sql(copies, run.id)
    asked = []
    page.on("request", lambda request: "/items" in request.url and asked.append(request.url))
    page.goto(f"/#/runs/{run.id}")
    table, rows = page.get_by_role("table"), page.get_by_role("row")
    expect(rows.nth(2)).to_contain_text("file-2")
    table.evaluate("table => table.scrollTop = table.scrollHeight")
    expect(rows.last).to_contain_text("file-10000")
    assert (rows.count() < 40, len(asked)) == (True, 2)

    page.get_by_label("Show").select_option("needs_review")
    expect(rows.nth(2)).to_contain_text("file-13")
    table.evaluate("table => table.scrollTop = table.scrollHeight")
    expect(rows.last).to_contain_text("file-9993")


def test_two_evaluations_are_compared(page, user):
    for name, right in {"before": "ab", "after": "bcd"}.items():
        same = {"run_id": None, "status": "succeeded", "expected": 1, "cost_usd": 0.5, "seconds": 1}
        scores = [
            same | {"id": case, "answer": int(case in right), "correct": case in right, "verified": True}
            for case in "abcd"
        ]
        body = {"name": name, "suite": "suite.jsonl", "scores": scores}
        user.http.post("/api/eval/evaluations", json=body).raise_for_status()
    visit(page, "Evaluation")
    page.get_by_role("tab", name="Known answers").click()
    compared = card(page, "Compare")
    expect(compared.get_by_role("row", name="Accuracy")).to_have_text("Accuracy50%75%+25%")
    expect(compared.get_by_role("row", name="Wrong but verified")).to_have_text("Wrong but verified21−1")
    expect(compared).to_contain_text(re.compile("Mended: 2cd.*Broken: 1a"))
    press(page.get_by_role("row", name="before suite"), "Cases")
    expect(page.get_by_role("dialog").get_by_role("row").nth(1)).to_have_text("c10WrongVerified")


def test_hostile_text_stays_text_and_fits_a_phone(page, service, user, model, sales):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    name = "<img src=x onerror=alert(1)>.csv"
    file_id = user.put(name, f"{HOSTILE},b\n{HOSTILE},1\n")
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(1)"/>'
    script = f"{TOTAL}print({HOSTILE!r})\nopen('a.svg', 'w').write({drawing!r})\n"
    script += f"open('a.html', 'w').write({HOSTILE!r})\n"
    prose = f"{HOSTILE} **bold** [go](javascript:alert()) ![far]({service.url}/pixel.png)"
    model.respond = Analyst(planner=step(HOSTILE), coder=code(script), finalizer=final(explanation=prose))
    run = user.finish(user.ask(HOSTILE + "x" * 200))

    for place in (f"files/{file_id}", "runs", "evaluation?tab=Trace", f"runs/{run.id}"):
        page.goto(f"/#/{place}")
        expect(page.locator("main")).to_contain_text(HOSTILE)
        assert page.locator("main script, main img[onerror]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 375, place

    shown = card(page, "Answer")
    expect(shown.locator(".prose strong")).to_have_text("bold")
    expect(shown.locator(".prose")).to_have_text(f"{HOSTILE} bold [go](javascript:alert()) far")
    expect(shown.get_by_alt_text("a.svg")).to_have_attribute("src", re.compile("^data:image/svg"))
    with page.expect_download() as download:
        shown.get_by_role("button", name="a.html").click()
    assert download.value.path().read_text() == HOSTILE
    assert [url for url in asked if url.endswith(("/x", "/pixel.png"))] == []


def test_a_page_that_cannot_load_says_so_and_tries_again(page):
    page.route("**/api/runs?*", lambda asked: asked.abort())
    visit(page, "Inbox")
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer")
    page.unroute("**/api/runs?*")
    press(page, "Try again")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
