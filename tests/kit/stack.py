"""The real service for tests: Postgres, Redis, gunicorn, Celery workers and the sandbox."""

import os
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import psycopg
from psycopg.rows import namedtuple_row

from agents.kinds import KINDS, load_plugins
from agents.machine import Limits
from cli.embedded.lock import lock
from cli.stack import SETTING_PREFIXES, Stack
from config.settings import Settings
from datamill import Client
from datamill.models.runs import Budget
from store import accounts, credentials, files, runs
from store.database import WebDatabase
from store.ids import new_id
from tests.kit import tools
from tests.kit.model_server import ModelServer
from tests.kit.waiting import until
from workers import changes
from workers.broker import Broker
from workers.desk import Desk

PLUGIN = "tests.kit.kinds"
LIMITS = Limits(max_rounds=10, max_steps=200, max_cost_usd=5, max_seconds=1800)
METRICS_TOKEN = "m" * 32
OTHER_ORIGIN = f"http://127.0.0.2:{20_000 + os.getpid() % 10_000}"
ISSUER = {
    "auth_issuer": "https://issuer.test/auth/v1",
    "auth_audience": "authenticated",
    "auth_secret": "s" * 64,
}
COMMAND = str(Path(sys.executable).with_name("datamill"))


def clean_environment(**variables):
    """This process's environment, less whatever would point Datamill at the developer's own servers."""
    ours = (*SETTING_PREFIXES, "DATABASE_URL", "REDIS_URL")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | variables


def command(*arguments, cwd, input=None, **variables):
    argv, environment = [COMMAND, *map(str, arguments)], clean_environment(**variables)
    return subprocess.run(argv, cwd=cwd, env=environment, input=input or "", capture_output=True, text=True)


def new_run(kind, given, budget=None):
    return changes.new_run(KINDS[kind], given, LIMITS, Budget(**budget or {}), None, 1)


class Service:
    def __init__(self, stack, model):
        load_plugins([PLUGIN])
        self.stack, self.model, self.url, self.home = stack, model, stack.url, stack.settings.home
        self.database = WebDatabase(stack.environment["DATABASE_URL"])
        self.broker = Broker(stack.environment["REDIS_URL"])
        self.redis = self.broker.redis

    def sql(self, statement, *parameters):
        """As the superuser, who sees every row."""
        url = self.stack.servers["postgres"].admin_url
        with psycopg.connect(
            url, options="-c search_path=datamill", row_factory=namedtuple_row
        ) as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def user(self):
        return User(self)

    def heal(self):
        """Start whatever a fault has ended."""
        for server in self.stack.servers.values():
            server.start()
        for child in self.stack.processes.values():
            child.start()
        until(self.stack.is_ready)

    def log(self, name):
        return (self.home / "logs" / f"{name}.log").read_text()


class User(Client):
    """A new account, with the SDK and raw HTTP."""

    def __init__(self, service):
        self.service, self.id, self.email = service, new_id(), f"{uuid.uuid4().hex}@example.com"
        with service.database.acting_as(self.id) as connection:
            accounts.add_user(connection, self.id, self.email, None)
            self.key = credentials.issue(connection, self.id, "key", "test").key
            self.workspace = accounts.get_workspace(connection, self.id, None).id
        super().__init__(service.url, self.key)
        self.headers = {"Authorization": f"Bearer {self.key}"}
        self.http = httpx2.Client(
            base_url=service.url, headers=self.headers, trust_env=False, verify=False, timeout=60
        )

    def put(self, name, content, **params):
        content = content.encode() if isinstance(content, str) else content
        answer = self.http.post(
            "/api/files", files={"files": (name, content)}, params=params
        ).raise_for_status()
        return answer.json()["files"][0]["id"]

    def start(self, kind, budget=None, edit=lambda run: None, **given):
        """Start a run of any registered kind, with the workspace's files."""
        return self.start_many(kind, [given], budget, edit)[0]

    def start_many(self, kind, inputs, budget=None, edit=lambda run: None):
        service, made = self.service, [new_run(kind, given, budget) for given in inputs]
        with Desk(
            service.stack.settings, service.database, service.broker, self.id
        ).transaction() as connection:
            contents = files.choose_files(connection, self.workspace, None)
            for run in made:
                edit(run)
                runs.add_root(connection, self.id, self.workspace, run)
                files.attach_files(connection, self.workspace, run.id, contents)
        return [run.id for run in made]

    def finish(self, run):
        return self.wait(getattr(run, "id", run))

    def events(self, run_id):
        return self.http.get(f"/api/runs/{run_id}/events").raise_for_status().json()["events"]

    def event_types(self, run_id):
        return [event["type"] for event in self.events(run_id)]


@contextmanager
def running_service(home, workers=1, **settings):
    """`settings` are named as in `Settings`."""
    with ExitStack() as running:
        model = running.enter_context(ModelServer())
        variables = {f"DATAMILL_{name.upper()}": str(value) for name, value in settings.items()}
        variables |= model.environment | {"DATAMILL_PLUGINS": f'["{PLUGIN}"]'}
        running.enter_context(lock(home))
        variables |= {"PYTHONPATH": tools.install(home / "tools"), "OUTBOX_FOLDER": str(home / "outbox")}
        own = Settings.model_construct(home=home, compute_slots=settings.get("compute_slots", 2 * workers))
        stack = running.enter_context(Stack(own, workers=workers, environment=variables).running())
        service = Service(stack, model)
        running.callback(service.database.close)
        yield service
