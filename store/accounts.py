"""Users and their workspaces."""

from typing import NamedTuple
from uuid import UUID

from sqlalchemy import Connection, bindparam, delete, exists, select, update
from sqlalchemy.dialects.postgresql import insert

from datamill.models.accounts import Workspace
from datamill.models.base import Page
from store.errors import Conflict, NotFound
from store.paging import Window, page
from store.tables import credentials, runs, users, workspaces


class User(NamedTuple):
    id: UUID
    email: str
    password_hash: str | None
    disabled: bool


_USERS = select(*users.c[*User._fields])
_OWN = select(workspaces).filter_by(user_id=bindparam("user_id"))
_NAMED, _DEFAULT = _OWN.filter_by(id=bindparam("id")), _OWN.where(workspaces.c.is_default)


def add_user(connection: Connection, user_id: UUID, email: str, password_hash: str | None) -> None:
    row = insert(users).values(id=user_id, email=email, password_hash=password_hash)
    if not connection.scalar(row.on_conflict_do_nothing().returning(users.c.id)):
        raise Conflict(f"An account for {email} exists already. Sign in to it, or use another address.")
    connection.execute(insert(workspaces).values(user_id=user_id, name="Default", is_default=True))


def find_user(connection: Connection, email: str) -> User | None:
    row = connection.execute(_USERS.where(users.c.email == email)).first()
    return User(*row) if row else None


def get_user(connection: Connection, user_id: UUID) -> User:
    return User(*connection.execute(_USERS.where(users.c.id == user_id)).one())


def list_users(connection: Connection) -> list[User]:
    return [User(*row) for row in connection.execute(_USERS.order_by(users.c.email))]


def is_enabled(connection: Connection, user_id: UUID) -> bool:
    return bool(connection.scalar(select(~users.c.disabled).where(users.c.id == user_id)))


def set_disabled(connection: Connection, user_id: UUID, disabled: bool) -> None:
    connection.execute(update(users).where(users.c.id == user_id).values(disabled=disabled))


def set_password(connection: Connection, user_id: UUID, password_hash: str | None) -> None:
    """Also ends the sign-ins that were made with the old one."""
    connection.execute(update(users).where(users.c.id == user_id).values(password_hash=password_hash))
    connection.execute(delete(credentials).filter_by(user_id=user_id, kind="refresh"))


def add_workspace(connection: Connection, user_id: UUID, name: str) -> Workspace:
    row = insert(workspaces).values(user_id=user_id, name=name).returning(workspaces)
    return Workspace.model_validate(connection.execute(row).mappings().one())


def get_workspace(connection: Connection, user_id: UUID, workspace_id: UUID | None) -> Workspace:
    """The named workspace, or the user's default one."""
    which = _NAMED if workspace_id else _DEFAULT
    row = connection.execute(which, {"user_id": user_id, "id": workspace_id}).mappings().first()
    if not row:
        raise NotFound("workspace")
    return Workspace.model_validate(row)


def list_workspaces(connection: Connection, user_id: UUID, window: Window) -> Page[Workspace]:
    rows, cursor = page(connection, select(workspaces).filter_by(user_id=user_id), workspaces.c.id, window)
    return Page[Workspace](items=[Workspace.model_validate(row) for row in rows], next=cursor)


def delete_workspace(connection: Connection, user_id: UUID, workspace_id: UUID) -> None:
    # The lock holds back a new run until the workspace is gone.
    connection.execute(select(workspaces.c.id).filter_by(id=workspace_id).with_for_update())
    if get_workspace(connection, user_id, workspace_id).is_default:
        raise Conflict("The default workspace cannot be deleted. Delete its files and runs instead.")
    if connection.scalar(
        select(exists().where(runs.c.workspace_id == workspace_id, runs.c.schedule != "done"))
    ):
        raise Conflict("The workspace has runs that have not ended. Cancel them first.")
    connection.execute(delete(workspaces).filter_by(id=workspace_id))
