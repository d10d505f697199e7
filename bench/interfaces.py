"""Each feature through each interface, on a small and a large input: `python -m bench.interfaces`.

A figure is the whole wait of a user: a command's start and a page's drawing count. Each is taken three
times, and the longest twice.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import methodcaller
from pathlib import Path
from random import Random
from shutil import which
from typing import Any, Self
from uuid import UUID

from playwright.sync_api import Browser, sync_playwright

from bench.measuring import peak_megabytes, seconds, spread
from bench.scale import STEPS, with_history
from store import credentials
from store.blobs import Blobs
from tests.kit.analyst import SALES, Analyst
from tests.kit.stack import COMMAND, Service, User, clean_environment, command, running_service
from tests.kit.waiting import until

MANY = 10_000
ROUNDS, LONG_ROUNDS = 3, 2
BUTTONS = {"html": "HTML", "csv": "CSV", "xlsx": "Excel"}
# Playwright's own waits look again only every half second.
SEE = """([text, place]) => new Promise((seen, missed) => {
  setTimeout(missed, 300_000, new Error(`The page never showed: ${text}`));
  const look = () => document.querySelector("main")?.textContent.includes(text) && seen();
  new MutationObserver(look).observe(document, { childList: true, subtree: true });
  place ? (location.hash = place) : look();
})"""


class Way:
    """One user at one interface. It has a method for each feature that the interface offers."""

    def __init__(self, user: User, browser: Browser, folder: Path) -> None:
        self.user, self.browser, self.folder = user, browser, folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass


class Http(Way):
    def _get(self, path: str, **params: object) -> Any:
        return self.user.http.get(path, params=params).raise_for_status()

    def upload(self, path: Path) -> str:
        with ExitStack() as opened:
            if path.is_dir():
                parts = [("files", (each.name, each.read_bytes())) for each in path.iterdir()]
            else:
                parts = [("files", opened.enter_context(path.open("rb")))]
            return self.user.http.post("/api/files", files=parts, timeout=None).json()["files"][0]["id"]

    def describe(self, path: Path) -> None:
        file_id = self.upload(path)
        while not self._get(f"/api/files/{file_id}/description").json()["ready"]:
            time.sleep(0.02)

    def search_runs(self, word: str) -> None:
        assert self._get("/api/runs", search=word).json()["items"]

    def search_files(self, word: str) -> None:
        assert self._get("/api/files", search=word).json()["items"]

    def dashboard(self) -> None:
        self._get("/api/eval/summary")

    def export(self, run_id: UUID, format: str) -> None:
        self._get(f"/api/runs/{run_id}/export", format=format)


class Sdk(Way):
    def start(self) -> None:
        program = "from datamill import Client; next(Client().runs())"
        subprocess.run([sys.executable, "-c", program], env=clean_environment(**named(self.user)), check=True)

    def upload(self, path: Path) -> None:
        self.user.upload(path)

    def describe(self, path: Path) -> None:
        self.user.describe(self.user.upload(path)[0].id)

    def search_runs(self, word: str) -> None:
        assert list(self.user.runs(search=word))

    def search_files(self, word: str) -> None:
        assert list(self.user.files(search=word))

    def dashboard(self) -> None:
        self.user.summary()

    def export(self, run_id: UUID, format: str) -> None:
        self.user.export(run_id, self.folder / f"export.{format}")


class Command(Way):
    def _call(self, *arguments: object, input: str = "") -> None:
        ended = command(*arguments, cwd=self.folder, input=input, **named(self.user))
        assert ended.returncode == 0, ended.stderr

    def help(self) -> None:
        self._call("--help")

    def start(self) -> None:
        self._call("runs")

    def upload(self, path: Path) -> None:
        """No command only uploads. This one also starts a run, and does not wait for it."""
        self._call("script", "-", path, "--detach", input="pass")

    def describe(self, path: Path) -> None:
        self._call("describe", path)

    def search_runs(self, word: str) -> None:
        self._call("runs", "--search", word)

    def export(self, run_id: UUID, format: str) -> None:
        self._call("export", run_id, f"export.{format}")


class Console(Way):
    def __enter__(self) -> Self:
        service = self.user.service
        with service.database.acting_as(self.user.id) as connection:
            link = credentials.issue(connection, self.user.id, "link").key
        self._page = self.browser.new_page(base_url=service.url, reduced_motion="reduce")
        self._page.set_default_timeout(300_000)
        self._page.goto(f"/#link={link}")
        self._see("New run")
        self._page.context.new_cdp_session(self._page).send("Network.clearBrowserCache")
        return self

    def __exit__(self, *_: object) -> None:
        self._page.close()

    def _see(self, text: str, place: str | None = None) -> None:
        self._page.evaluate(SEE, [text, place])

    def start(self) -> None:
        self._page.goto("/?anew#/runs", wait_until="commit")
        self._see("$0")

    def upload(self, path: Path) -> None:
        self._see("No files yet", "/files")
        chooser = "[webkitdirectory]" if path.is_dir() else "[type=file]:not([webkitdirectory])"
        self._page.locator(chooser).set_input_files(path)
        self._see("Uploaded")

    def describe(self, path: Path) -> None:
        self.upload(path)
        self._see(" rows")

    def search_runs(self, word: str) -> None:
        self._see(word, f"/runs?search={word}")

    def search_files(self, word: str) -> None:
        self._see(word, f"/files?search={word}")

    def dashboard(self) -> None:
        self._see("Outcomes", "/evaluation")

    def export(self, run_id: UUID, format: str) -> None:
        self._see("Export", f"/runs/{run_id}")
        with self._page.expect_download() as download:
            self._page.locator(".choices button", has_text=BUTTONS[format]).dispatch_event("click")
        download.value.path()


def named(user: User) -> dict[str, str]:
    return {"DATAMILL_URL": user.service.url, "DATAMILL_TOKEN": user.key}


WAYS = {"HTTP": Http, "SDK": Sdk, "Command": Command, "Console": Console}


def row(title: str, measures: Mapping[type[Way], Callable[[], float]], rounds: int) -> None:
    """The interfaces take turns, so that a slow minute falls on all alike."""
    turns = [{way: measure() for way, measure in measures.items()} for _ in range(rounds)]
    cells = [spread([turn[way] for turn in turns], 3) if way in measures else "" for way in WAYS.values()]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


class Bench:
    def __init__(self, service: Service, browser: Browser, folder: Path) -> None:
        self.service, self._browser, self._folder = service, browser, folder

    def time(self, title: str, user: User | None, feature: str, *given: object, rounds: int = ROUNDS) -> None:
        """With no user, each measurement gets a new one, for whom nothing is stored or read yet."""

        def measure(way: type[Way]) -> float:
            with self._user(user) as someone, way(someone, self._browser, self._folder) as opened:
                return seconds(methodcaller(feature, *given), opened)

        row(title, {way: partial(measure, way) for way in WAYS.values() if hasattr(way, feature)}, rounds)

    @contextmanager
    def _user(self, given: User | None) -> Iterator[User]:
        yield (user := given or self.service.user())
        if not given:  # So that reading what was uploaded does not slow the next measurement.
            user.http.delete(f"/api/workspaces/{user.workspace}/files").raise_for_status()
            for run in user.runs():
                user.http.post(f"/api/runs/{run.id}/cancel")  # Refused if it has ended.
                user.finish(run)
            self._wait_for_readers()
            Blobs(self.service.home).remove_workspace(user.workspace)

    def _wait_for_readers(self) -> None:
        until(lambda: not self.service.redis.keys("datamill:compute*"))
        claimed = "SELECT 1 FROM readings WHERE description IS NULL AND due_at > now()"
        until(lambda: not self.service.sql(claimed))


def write_inputs(folder: Path) -> tuple[Path, Path, Path, Path]:
    small, table, large, notes = (folder / name for name in ("sales.csv", "table.csv", "large.bin", "notes"))
    small.write_text(SALES)
    chance = Random(1)
    rows = (f"{number},Shop {chance.randrange(90)},{chance.random() * 900:.2f}\n" for number in range(10**6))
    table.write_text("order,shop,amount\n" + "".join(rows))
    with large.open("wb") as file:
        file.writelines(os.urandom(10**6) for _ in range(1000))
    notes.mkdir()
    for number in range(MANY):
        (notes / f"note-{number}.txt").write_text(f"Note {number}. " * 200)
    os.sync()
    return small, table, large, notes


def sending(bench: Bench, small: Path, table: Path, large: Path, notes: Path) -> None:
    bench.time("Upload a small file", None, "upload", small)
    bench.time("Upload 1 GB", None, "upload", large, rounds=LONG_ROUNDS)
    bench.time(f"Upload {MANY:,} files of 2 kB", None, "upload", notes, rounds=LONG_ROUNDS)
    bench.time("Upload and describe a table of 3 rows", None, "describe", small)
    bench.time("The same, of 1,000,000 rows", None, "describe", table)


def looking(bench: Bench, small: Path, notes: Path) -> None:
    """A search is for the one that is listed last, so it reads them all."""
    service = bench.service
    few, (many, _) = service.user(), with_history(service, MANY * STEPS)
    oldest = "SELECT id FROM runs WHERE user_id = %s ORDER BY id LIMIT 1"
    service.sql(f"UPDATE runs SET title = 'The total?' WHERE id = ({oldest})", many.id)
    batch = many.finish(many.batch({"type": "parse"}, many.upload(notes)))
    many.upload(small)
    service.model.respond = Analyst()
    analysis = few.finish(few.ask("The total?", few.upload(small)))

    bench.time("`datamill --help`", few, "help")
    for size, user in {"1": few, f"{MANY:,}": many}.items():
        bench.time(f"From nothing loaded to the list of runs, among {size}", user, "start")
        bench.time(f"Search runs, among {size}", user, "search_runs", "total")
        bench.time(f"Search files, among {size}", user, "search_files", "sales")
        bench.time(f"Dashboard, of {size}", user, "dashboard")
    bench.time("Export an analysis as HTML", few, "export", analysis.id, "html")
    for format in ("csv", "xlsx"):
        title = f"Export a batch of {MANY:,} files as {format.upper()}"
        bench.time(title, many, "export", batch.id, format, rounds=LONG_ROUNDS)


def up(home: Path) -> float:
    started, environment = time.perf_counter(), clean_environment(DATAMILL_HOME=str(home))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([COMMAND, "up", "--port", "0"], cwd=home, env=environment, **pipes) as process:
        assert b"is running" in process.stdout.readline()
        taken = time.perf_counter() - started
        process.send_signal(signal.SIGINT)
    return taken


def main() -> None:
    print(f"| Median seconds (least–most) | {' | '.join(WAYS)} |\n|---|{'---|' * len(WAYS)}")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder, home = Path(name), Path(name, "home")
        small, table, large, notes = write_inputs(folder)
        browser = playwright.chromium.launch(executable_path=which("chromium"))
        with browser, running_service(home) as service:
            bench = Bench(service, browser, folder)
            with peak_megabytes(service) as peaks:
                sending(bench, small, table, large, notes)
            looking(bench, small, notes)
        new_home = lambda: up(Path(tempfile.mkdtemp(dir=folder)))  # noqa: E731
        row("`datamill up` to ready, in a new home", {Command: new_home}, ROUNDS)
        row("The same, in the home that holds all of the above", {Command: partial(up, home)}, ROUNDS)
    print(f"\nDuring the uploads, the web process took at most {peaks['web']:.0f} MB.")


if __name__ == "__main__":
    main()
