"""The embedded Postgres. Whoever can reach its socket is trusted, and only the home's owner can."""

import os
import shutil
from pathlib import Path
from signal import SIGINT

from cli.embedded.account import Account, postgres_account
from cli.embedded.errors import EmbeddedError
from cli.embedded.process import Child
from cli.embedded.programs import POSTGRES_MAJOR
from cli.embedded.server import Server

PORT = 5432  # Only names the socket; given so that a client's PGPORT cannot mislead it.
SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "unix_socket_directories": "..",  # From the data folder, so the home's path may be of any length.
    "unix_socket_permissions": "0700",
    "max_connections": 200,
    "fsync": "on",
    "jit": "off",
    "timezone": "UTC",
    "log_timezone": "UTC",
    "log_checkpoints": "off",
    "dynamic_shared_memory_type": "mmap",  # In the home: /dev/shm is small in containers and keeps litter.
}
INITDB_OPTIONS = [
    *("--username=postgres", "--auth-local=trust", "--auth-host=reject", "--no-instructions"),
    *("--encoding=UTF8", "--locale=C.UTF-8"),
    "--locale-provider=builtin",  # An upgrade of the system's libc cannot reorder indexes.
    "--set=dynamic_shared_memory_type=mmap",
    "--no-sync",
]


class Postgres(Server):
    name = "Postgres"
    program = "postgres"
    stop_signal = SIGINT  # The fast shutdown; SIGTERM would wait for every client to leave.

    @property
    def url(self) -> str:
        """The `datamill` database, as its owner: an ordinary role that row-level security binds."""
        return self._url_for("datamill")

    @property
    def admin_url(self) -> str:
        """The same database, as the superuser."""
        return self._url_for("postgres")

    def _url_for(self, role: str) -> str:
        return f"postgresql://{role}@/datamill?host={self._socket_folder}&port={PORT}"

    @property
    def _data(self) -> Path:
        return self.folder / "data"

    def _prepare(self, program: Path) -> list[str | Path]:
        account = postgres_account(program, self.home)
        account.take(self.folder)
        if not self._data.exists():
            self._create(program, account)
        self._check_version()
        self._data.chmod(0o700)  # Postgres refuses the looser mode that a restored copy often has.
        # Postgres would believe these if their process id has since been given to something else.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        (self.folder / f".s.PGSQL.{PORT}.lock").unlink(missing_ok=True)
        settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
        return [*account.wrapper, program, "-D", self._data, f"--cluster_name={self._tag}", *settings]

    def _create(self, program: Path, account: Account) -> None:
        """Build the data folder under another name, so that it exists either whole or not at all."""
        for abandoned in self.folder.glob("draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = f"draft-{os.urandom(4).hex()}"  # A killed start's initdb may still be writing to its own.
        initdb = program.with_name("initdb")
        self._run(account, initdb, "-D", draft, *INITDB_OPTIONS)
        self._run(
            account,
            *(program, "--single", "-D", draft, "--exit_on_error=on", "--fsync=off", "postgres"),
            stdin=Path(__file__).with_name("database.sql"),
        )
        self._run(account, initdb, "-D", draft, "--sync-only")
        (self.folder / draft).rename(self._data)
        folder = os.open(self.folder, os.O_RDONLY)
        os.fsync(folder)  # Or a power cut could turn live data back into a draft, which we would delete.
        os.close(folder)

    def _run(self, account: Account, *argv: str | Path, stdin: Path = Path(os.devnull)) -> None:
        command = [*account.wrapper, *argv]
        Child("Postgres set-up", command, self.child.env, self.child.log, cwd=self.folder, stdin=stdin).run()

    def _check_version(self) -> None:
        version = self._data / "PG_VERSION"
        if not version.exists():
            raise EmbeddedError(
                f"{self._data} is not a whole Postgres data folder: it has no PG_VERSION. "
                "Restore it from a backup, or move it away to start with an empty database."
            )
        if (major := version.read_text().strip()) != POSTGRES_MAJOR:
            raise EmbeddedError(
                f"{self._data} holds data of Postgres {major}, and Datamill runs Postgres {POSTGRES_MAJOR}. "
                "Convert it with pg_upgrade, serve it yourself and set DATABASE_URL, "
                "or set DATAMILL_HOME to another folder."
            )

    def _answers(self) -> bool:
        """The pid file's last line is the server's status, which pg_ctl waits on too."""
        try:
            lines = (self._data / "postmaster.pid").read_bytes().split()
        except FileNotFoundError:
            return False
        return lines[-1:] == [b"ready"] and self.child.alive
