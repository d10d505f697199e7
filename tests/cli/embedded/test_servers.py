import os
import pwd
import shutil
import signal
import subprocess
from glob import glob
from pathlib import Path

import psutil
import psycopg
import pytest
import redis

from cli.embedded.errors import ChildFailed, EmbeddedError, HomeInUse
from cli.embedded.servers import Postgres, Redis, servers
from tests.cli.embedded.watching import eventually, family, running, signal_all

AWKWARD = "my 'data', \"100%41\" $é漢" + "x" * 110
SUPERVISOR = """
    import pathlib, signal, sys
    from cli.embedded.servers import servers
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
    with servers(pathlib.Path(sys.argv[1])) as stack:
        print(stack.postgres.url)
        input()
"""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root changes account")


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def assert_whole(stack):
    assert sql(stack.postgres.url, "SELECT word FROM kept") == [("é",)]
    with redis.Redis.from_url(stack.redis.url) as client:
        assert client.ping()


def refuse(program, folder, monkeypatch):
    """Make a wrapper fail as it does in a container."""
    folder.mkdir(exist_ok=True)
    (folder / program).write_text(f"#!/bin/sh\necho {program}: Operation not permitted >&2; exit 1\n")
    (folder / program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


@pytest.fixture(scope="module")
def used_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("used") / AWKWARD
    with Postgres(home) as postgres:
        sql(postgres.url, "CREATE TABLE kept AS SELECT 'é' AS word")
    return home


@pytest.fixture
def stack(used_home):
    with servers(used_home) as stack:
        yield stack


def test_postgres_is_durable_and_the_same_on_every_machine(stack):
    expected = {"server_encoding": "UTF8", "TimeZone": "UTC", "fsync": "on", "max_connections": "200"}
    for name, value in {**expected, "jit": "off"}.items():
        assert sql(stack.postgres.url, f"SHOW {name}") == [(value,)]
    assert sql(stack.postgres.url, "SELECT upper('é'), to_tsvector('simple', 'É')") == [("É", "'é':1")]


def test_row_level_security_binds_the_owner_and_not_the_admin(stack):
    sql(stack.postgres.url, "CREATE TABLE hidden AS SELECT 1 AS n")
    sql(stack.postgres.url, "ALTER TABLE hidden ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    assert sql(stack.postgres.url, "SELECT n FROM hidden") == []
    assert sql(stack.postgres.admin_url, "SELECT n FROM hidden") == [(1,)]


def test_the_servers_listen_only_inside_the_private_home(stack, used_home):
    assert sql(stack.postgres.url, "SHOW listen_addresses") == [("",)]
    with redis.Redis.from_url(stack.redis.url) as client:
        assert client.config_get("port") == {"port": "0"}
    sockets = [path for path in used_home.rglob("*") if path.is_socket()]
    assert [path.stat().st_mode & 0o777 for path in [used_home, *sockets]] == [0o700] * 3


def test_a_client_ignores_the_users_own_postgres_port(stack, monkeypatch):
    monkeypatch.setenv("PGPORT", "6543")
    assert_whole(stack)


def test_stopping_leaves_no_process_though_clients_are_connected(used_home):
    with servers(used_home) as stack:
        client = psycopg.connect(stack.postgres.url)
        processes = family(stack.postgres.child.pid) + family(stack.redis.child.pid)
    client.close()
    assert not running(processes)
    assert (stack.postgres.child.returncode, stack.redis.child.returncode) == (0, 0)


def test_killed_servers_start_again_at_the_same_urls_and_only_postgres_remembers(stack):
    urls = stack.postgres.url, stack.redis.url
    with redis.Redis.from_url(stack.redis.url) as client:
        client.set("hint", 1)
        client.save()
        for server in (stack.postgres, stack.redis):
            server.child.kill()
            server.start()
        assert client.get("hint") is None
    assert (stack.postgres.url, stack.redis.url) == urls
    assert_whole(stack)


def test_a_second_start_in_one_home_is_refused_and_harms_nothing(stack, used_home):
    for kind in (Postgres, Redis):
        with pytest.raises(HomeInUse):
            kind(used_home).start()
    assert_whole(stack)


def test_a_copy_of_a_running_home_starts_beside_it(stack, used_home, tmp_path):
    sql(stack.postgres.admin_url, "CHECKPOINT")
    shutil.copytree(used_home, tmp_path / "copy", ignore=shutil.ignore_patterns("*.sock", ".s.PGSQL.5432"))
    with servers(tmp_path / "copy") as copy:  # Its pid files name the original's live processes.
        assert_whole(copy)
        sql(copy.postgres.url, "DROP TABLE kept")
        assert_whole(stack)


def test_ctrl_c_leaves_no_process(python, used_home):
    supervisor = python(SUPERVISOR, used_home, stderr=subprocess.DEVNULL)
    assert supervisor.stdout.readline()
    processes = family(supervisor.pid)
    os.killpg(supervisor.pid, signal.SIGINT)
    supervisor.wait()
    assert not running(processes)


@pytest.mark.parametrize("victims", ["supervisor", "everything", "all but a frozen backend"])
def test_a_start_follows_straight_on_a_sigkill(python, used_home, victims):
    supervisor = python(SUPERVISOR, used_home)
    with psycopg.connect(supervisor.stdout.readline().strip(), autocommit=True) as client:
        backend = psutil.Process(client.info.backend_pid)
        old = family(supervisor.pid)
        if victims != "supervisor":
            signal_all(old, signal.SIGSTOP)
            spared = None if victims == "everything" else backend
            signal_all([process for process in reversed(old) if process != spared], signal.SIGKILL)
        supervisor.kill()
        supervisor.wait()
        with servers(used_home) as stack:
            assert_whole(stack)
            eventually(lambda: not running(old))


def test_a_first_start_that_was_killed_half_way_recovers(python, tmp_path):
    def found(pattern):
        return glob(pattern, root_dir=tmp_path / "postgres")  # noqa: PTH207 (Path.glob fails on a rename)

    for sign in ("draft-*/global/pg_control", "draft-*/base/16*"):  # During initdb, then role creation.
        supervisor = python(SUPERVISOR, tmp_path)
        eventually(lambda sign=sign: found(sign) or found("data"))
        signal_all(family(supervisor.pid), signal.SIGKILL)
        supervisor.wait()
    with Postgres(tmp_path) as postgres:
        assert sql(postgres.url, "SELECT current_user, current_database()") == [("datamill", "datamill")]


@pytest.mark.parametrize(
    ("file", "error"), [("PG_VERSION", "holds data of Postgres 17"), ("notes", "not a whole Postgres")]
)
def test_foreign_data_is_refused_and_left_as_it_is(tmp_path, file, error):
    (data := tmp_path / "postgres" / "data").mkdir(parents=True)
    (data / file).write_text("17\n")
    with pytest.raises(EmbeddedError, match=error), servers(tmp_path):
        pass
    assert list(data.iterdir()) == [data / file]
    with Redis(tmp_path) as alone:  # The failed start has let go of its Redis.
        assert alone.child.alive


def test_a_server_that_cannot_start_says_why(tmp_path):
    (data := tmp_path / "postgres" / "data").mkdir(parents=True)
    (data / "PG_VERSION").write_text("18\n")
    with pytest.raises(ChildFailed, match=r"(?s)Postgres ended .*postgresql\.conf"):
        Postgres(tmp_path).start()


@as_root
def test_root_without_user_namespaces_runs_postgres_as_nobody(used_home, tmp_path, monkeypatch):
    nobody = pwd.getpwnam("nobody").pw_uid
    with monkeypatch.context() as container:
        refuse("unshare", tmp_path, container)
        with servers(used_home) as stack:
            assert_whole(stack)
            assert psutil.Process(stack.postgres.child.pid).uids() == (nobody,) * 3
            for way_in in (used_home / "postgres", Path(f"/proc/{stack.postgres.child.pid}/cwd")):
                other = subprocess.run(["ls", f"{way_in}/"], user=nobody, capture_output=True, env={})
                assert b"Permission denied" in other.stderr
    with servers(used_home) as stack:
        assert_whole(stack)


@as_root
def test_root_with_no_other_account_is_told_what_to_do(tmp_path, monkeypatch):
    for program in ("unshare", "setpriv"):
        refuse(program, tmp_path / "bin", monkeypatch)
    with pytest.raises(EmbeddedError, match=r"Operation not permitted.*ordinary user"):
        Postgres(tmp_path / "home").start()


@as_root
def test_root_does_not_take_over_another_users_data(tmp_path):
    (tmp_path / "postgres").mkdir()
    os.chown(tmp_path / "postgres", 1234, 1234)
    with pytest.raises(EmbeddedError, match="belongs to another user"):
        Postgres(tmp_path).start()
