"""Accounts, for the operator. These commands go straight to the database."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from cli.connection import database_url, running_at
from cli.terminal import say

if TYPE_CHECKING:
    from store.accounts import User
    from store.database import Connection


@click.command()
@click.option("--link", is_flag=True, help="Print a new one-time link to the running console instead.")
def token(link: bool) -> None:
    """Print the local owner's API key."""
    from cli.embedded.lock import private_folder
    from cli.owner import owner_key, sign_in_link
    from config.settings import load_settings

    settings = load_settings()
    if link and not (address := settings.url or running_at(settings.home)):
        raise click.ClickException(
            "Datamill is not running. Start it with `datamill up`, which prints a link."
        )
    with database_url(settings) as url:
        key = owner_key(private_folder(settings.home), url)
        click.echo(f"{str(address).rstrip('/')}{sign_in_link(url, key)}" if link else key)


@click.group()
def users() -> None:
    """Add, list, key and disable accounts."""


@contextmanager
def _transaction() -> Iterator["Connection"]:
    from config.settings import load_settings
    from store.database import WorkerDatabase
    from store.errors import Conflict

    with database_url(load_settings()) as url, closing(WorkerDatabase(url)) as database:
        try:
            with database.transaction() as transaction:
                yield transaction
        except Conflict as conflict:
            raise click.ClickException(str(conflict)) from None


def _user(connection: "Connection", email: str) -> "User":
    from store.accounts import find_user

    if user := find_user(connection, email.strip().lower()):
        return user
    raise click.ClickException(
        f"There is no account for {email}. `datamill users list` shows those there are."
    )


def _credentials(email: str, with_password: bool) -> tuple[str, str | None]:
    """The address and a password's hash. The password is never an argument, which other users could see."""
    from app.passwords import hash_password
    from datamill.models.accounts import Login, Signup

    email = Login(email=email, password="").email
    if not with_password:
        return email, None
    if sys.stdin.isatty():
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    return email, hash_password(Signup(email=email, password=password).password)


@users.command()
@click.argument("email")
@click.option("--no-password", is_flag=True, help="An account that is used through API keys alone.")
def add(email: str, no_password: bool) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    from store.accounts import add_user
    from store.ids import new_id

    email, password_hash = _credentials(email, not no_password)
    with _transaction() as transaction:
        add_user(transaction, new_id(), email, password_hash)
    click.echo(f"Added {email}. `datamill users key {email}` makes an API key for it.", err=True)


@users.command()
@click.argument("email")
def password(email: str) -> None:
    """Set an account's password, which ends its sign-ins."""
    from store.accounts import set_password

    email, password_hash = _credentials(email, True)
    with _transaction() as transaction:
        set_password(transaction, _user(transaction, email).id, password_hash)


@users.command()
@click.argument("email")
@click.option("--name", default="From the command line", help="A label for the key.")
def key(email: str, name: str) -> None:
    """Make an API key for an account and print it. It cannot be shown again."""
    from store.credentials import issue

    with _transaction() as transaction:
        made = issue(transaction, _user(transaction, email).id, "key", name)
    click.echo(made.key)


def _set_disabled(email: str, disabled: bool) -> None:
    from store.accounts import set_disabled

    with _transaction() as transaction:
        set_disabled(transaction, _user(transaction, email).id, disabled)


@users.command()
@click.argument("email")
def disable(email: str) -> None:
    """Refuse an account's password, tokens and keys from now on. Its data stays."""
    _set_disabled(email, True)


@users.command()
@click.argument("email")
def enable(email: str) -> None:
    """Let a disabled account in again."""
    _set_disabled(email, False)


@users.command("list")
def list_accounts() -> None:
    """List the accounts."""
    from store.accounts import list_users

    with _transaction() as transaction:
        found = list_users(transaction)
    for user in found:
        say(f"{user.id}  {user.email}{'  (disabled)' if user.disabled else ''}")


COMMANDS = [token, users]
