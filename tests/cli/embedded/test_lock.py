import os
import subprocess

import pytest

from cli.embedded.errors import EmbeddedError
from cli.embedded.lock import HomeInUse, lock


def test_a_home_has_one_holder_at_a_time(tmp_path):
    with lock(tmp_path), pytest.raises(HomeInUse, match=f"process {os.getpid()}"), lock(tmp_path):
        pass
    with lock(tmp_path):
        assert tmp_path.stat().st_mode & 0o777 == 0o700


def test_the_lock_ends_with_its_holder_though_children_live_on(python, tmp_path):
    holder = python(
        """
        import os, pathlib, subprocess, sys
        from cli.embedded.lock import lock
        with lock(pathlib.Path(sys.argv[1])):
            subprocess.Popen(["cat"], close_fds=False)
            if os.fork() == 0:
                print("forked")
            sys.stdin.read()
        """,
        tmp_path,
        stderr=subprocess.DEVNULL,
    )
    holder.stdout.readline()
    with pytest.raises(HomeInUse), lock(tmp_path):
        pass
    holder.kill()
    holder.wait()
    with lock(tmp_path):
        assert (tmp_path / "datamill.lock").read_text() == str(os.getpid())


def test_a_file_is_refused_as_a_home(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EmbeddedError, match="Set DATAMILL_HOME"), lock(tmp_path / "file"):
        pass


def test_a_folder_shared_by_all_users_is_refused_and_left_open(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(EmbeddedError, match="shared by all users"), lock(tmp_path):
        pass
    assert tmp_path.stat().st_mode & 0o7777 == 0o1777
