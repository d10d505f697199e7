import textwrap
import time

import pytest

from sandbox import Sandbox
from sandbox.models import Limits


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """Like an editable install: a package, and a secret beside it."""
    root = tmp_path_factory.mktemp("check out")
    (root / "kit").mkdir()
    (root / "kit/__init__.py").write_text("")
    (root / "kit/preload.py").write_text("import os\nLOADED_BY = os.getpid()\n")
    (root / "kit/late.py").write_text("ANSWER = 42\n")
    (root / ".env").write_text("KEY=canary")
    (root / "private.py").write_text("KEY = 'canary'")
    return root


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch space")


@pytest.fixture(scope="session")
def sandbox(scratch, checkout):
    sandbox = Sandbox(scratch, ["kit"])
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(checkout)
        patch.setenv("OWNER_SECRET", "canary")
        sandbox.start()
    yield sandbox
    sandbox.close()


@pytest.fixture
def run(sandbox):
    def run(code, inputs=None, **limits):
        with sandbox.run(textwrap.dedent(code), inputs or {}, Limits(**limits)) as execution:
            return execution

    return run


@pytest.fixture
def value(run):
    def value(code, inputs=None, **limits):
        execution = run(code, inputs, **limits)
        assert execution.error is None, (execution.error, execution.stderr)
        return execution.result.value

    return value


@pytest.fixture
def blob(tmp_path):
    path = tmp_path / "9f86d081"
    path.write_text("kind,amount\na,1\nb,2\na,3\n")
    return path


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.01)
    return outcome
