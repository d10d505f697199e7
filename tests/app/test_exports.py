"""An analysis as a file."""

import io
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

from bench.invoices import write_invoices
from tests.kit.analyst import TOTAL, Analyst, code, final
from tests.workers.test_batches import exported

CHART = (
    TOTAL + "import matplotlib.pyplot as plt\nplt.bar(sales.region, sales.amount)\nplt.savefig('chart.png')\n"
)
HOSTILE = "<script>alert(1)</script> ![x](https://example.com/x.png) [y](javascript:alert(1))"


@pytest.fixture
def run(user, model, sales):
    model.respond = Analyst(coder=code(CHART), finalizer=final(explanation=f"It is 300. {HOSTILE}"))
    return user.finish(user.ask(f"What is the total? {HOSTILE}"))


def test_the_page_stands_alone_and_text_stays_text(user, run):
    page = exported(user, run, "html").decode()
    assert all(part in page for part in ("<p>300</p>", "sales.amount.sum()", '<img src="data:image/png'))
    assert not any(part in page for part in ("<script", "<a ", 'src="http'))
    assert "```python" in exported(user, run, "md").decode()


def test_the_archive_has_what_its_notebook_needs_to_run(user, sales, run, tmp_path):
    user.delete_file(sales)
    zipfile.ZipFile(io.BytesIO(exported(user, run, "zip"))).extractall(tmp_path)
    assert (tmp_path / "artifacts" / "chart.png").read_bytes().startswith(b"\x89PNG")
    notebook = nbformat.reads(exported(user, run, "ipynb").decode(), 4)
    nbformat.validate(notebook)
    assert notebook == nbformat.read(tmp_path / "work" / "analysis.ipynb", 4)

    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "work"}}).execute()
    assert "300.0" in notebook.cells[-1].outputs[0].data["text/plain"]


def test_an_edited_script_runs_on_the_files_of_the_run(user, sales, run):
    user.http.delete(f"/api/workspaces/{user.workspace}/files").raise_for_status()
    assert list(user.files()) == []
    assert user.finish(user.script(TOTAL, files_of=run.id)).result["declared"]["value"] == 300
    assert [each.id for each in user.runs(search="TOTAL? what")] == [run.id]
    assert list(user.runs(search="%")) == []


def test_a_page_of_a_batchs_file_is_drawn_on_request(user, tmp_path):
    write_invoices(tmp_path, 1, seed=1)
    pages = f"/api/runs/{user.finish(user.batch({'type': 'parse'}, user.upload(tmp_path))).id}/items/1/pages"
    drawn = user.http.get(f"{pages}/1").raise_for_status()
    width, height = map(float, drawn.headers["Page-Size"].split())
    picture = Image.open(io.BytesIO(drawn.content))
    assert picture.width / picture.height == pytest.approx(width / height, rel=0.01)
    assert user.http.get(f"{pages}/2").status_code == 404


def test_an_unfinished_workflow_exports_the_steps_that_have_ended(user, model, tmp_path):
    model.respond = lambda _: "A first draft."
    steps = [
        {"id": name, "name": name, "prompt": "Go on.", "requiresApproval": name == "Send"}
        for name in ("Write", "Send")
    ]
    run = user.wait(user.workflow({"pattern": "checkpoint", "steps": steps}).id)
    exported = user.export(run.id, tmp_path / "run.md").read_text()
    assert (run.status, "## Write\n\nA first draft." in exported, "## Send" in exported) == (
        "needs_human",
        True,
        False,
    )
