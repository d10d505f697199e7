"""Postgres refuses to run as root, so root runs it as `nobody`."""

import os
import pwd
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cli.embedded.errors import EmbeddedError


@dataclass(frozen=True)
class Account:
    uid: int  # Who owns the files, as the rest of the machine sees it.
    wrapper: tuple[str, ...] = ()  # What goes before a command to run it in this account.

    def take(self, folder: Path) -> None:
        """Own the folder, which the previous start may have left to the other kind of account."""
        owner = folder.stat().st_uid
        if owner == self.uid:
            return
        if owner not in (0, _nobody().pw_uid):
            raise EmbeddedError(
                f"{folder} belongs to another user (uid {owner}). "
                "Run Datamill as that user, or set DATAMILL_HOME to another folder."
            )
        for path in [*folder.rglob("*"), folder]:  # The folder last: it says that the rest is done.
            os.chown(path, self.uid, os.getegid(), follow_symlinks=False)


def postgres_account(program: Path, home: Path) -> Account:
    """The first account that this machine allows and that can reach the program and the home."""
    if os.geteuid() != 0:
        return Account(os.geteuid())
    reach = ["test", "-x", str(program), "-a", "-x", str(home)]
    refusals = []
    for account in (_in_user_namespace(), _holding("dac_read_search"), _holding("dac_override")):
        # Through env, so that a missing wrapper is one more refusal.
        trial = subprocess.run(["env", *account.wrapper, *reach], capture_output=True, text=True)
        if trial.returncode == 0:
            return account
        refusals.append(trial.stderr.strip() or f"{account.wrapper[0]}: cannot reach {program} or {home}")
    raise EmbeddedError(
        f"Postgres does not run as root, and no other account could be used ({'; '.join(refusals)}). "
        "Run Datamill as an ordinary user, or set DATABASE_URL."
    )


def _in_user_namespace() -> Account:
    """Looks like `nobody` from inside and has no capability; its files stay root's."""
    return Account(0, ("unshare", "--user", f"--map-user={_nobody().pw_uid}"))


def _holding(capability: str) -> Account:
    """The real `nobody`, for containers that forbid user namespaces.

    It keeps one capability, to pass through root's private folders; Docker grants only dac_override. The
    home thus stays closed to other processes of `nobody`, which cannot trace one that holds more than they.
    """
    nobody = _nobody()
    wrapper = (
        *("setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"),
        *(f"--inh-caps=-all,+{capability}", f"--ambient-caps=+{capability}", "--no-new-privs"),
        "--securebits=+no_setuid_fixup",  # Or access(2) would ignore the capability.
        "--pdeathsig=keep",  # A change of credentials clears it.
    )
    return Account(nobody.pw_uid, wrapper)


def _nobody() -> pwd.struct_passwd:
    return pwd.getpwnam("nobody")
