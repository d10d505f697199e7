import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cli.embedded import download
from cli.embedded.errors import InstallFailed
from cli.embedded.programs import install
from cli.embedded.servers import servers
from tests.cli.embedded.watching import eventually

INSTALL = "import sys; from cli.embedded.programs import install; print(install(), 'rattler' in sys.modules)"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    return tmp_path / "my cache"


def test_installed_programs_are_found_without_rattler(python):
    prefix = install()
    assert python(INSTALL).communicate()[0] == f"{prefix} False\n"


def test_an_unreachable_channel_gives_the_next_step(cache, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setattr(download, "CHANNEL", f"http://127.0.0.1:{refusing.getsockname()[1]}/channel")
        monkeypatch.setattr(download, "RETRIES", 0)
        with pytest.raises(InstallFailed, match=r"needs the network.*DATABASE_URL"):
            install()


def test_an_unusable_cache_gives_the_next_step(cache):
    cache.touch()
    with pytest.raises(InstallFailed, match="Set XDG_CACHE_HOME"):
        install()


def test_a_cache_path_that_initdb_would_misread_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "US$ cache"))
    with pytest.raises(InstallFailed, match="Postgres cannot run from"):
        install()


def test_a_waiting_install_uses_what_the_first_one_made(cache, monkeypatch, capsys):
    downloads, finish = [], threading.Event()

    def held_download(specs, prefix, scratch):
        downloads.append(prefix)
        scratch.mkdir(parents=True)
        finish.wait(60)

    monkeypatch.setattr(download, "download", held_download)
    with ThreadPoolExecutor() as pool:
        installs = [pool.submit(install) for _ in range(2)]
        eventually(lambda: "Waiting for another" in capsys.readouterr().err)
        finish.set()
    assert [each.result() for each in installs] == downloads * 2


@pytest.mark.slow
def test_two_installs_at_once_mend_one_that_was_killed(cache, python, tmp_path):
    killed = python(INSTALL)
    eventually(lambda: any(cache.glob("datamill/*/lib")), seconds=170)
    killed.kill()
    installs = [python(INSTALL, stderr=subprocess.PIPE) for _ in range(2)]
    progress = "".join(each.communicate()[1] for each in installs)
    assert [each.returncode for each in installs] == [os.EX_OK] * 2
    assert progress.count("Installing") == 1
    assert " MB\n" in progress
    with servers(tmp_path / "home") as stack:
        assert stack.postgres.child.alive
