"""Workflow definitions, profiles, recipes and evaluations, kept by name in a workspace."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from uuid import UUID

from sqlalchemy import Connection, RowMapping, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from datamill.models.base import Page
from datamill.models.evaluations import Evaluation
from datamill.models.recipes import Recipe
from datamill.models.workflows import Profile, SavedItem, SavedWorkflow
from store.errors import Invalid, NotFound
from store.paging import Window, page
from store.tables import saved

Item = TypeVar("Item", bound=SavedItem)


@dataclass(frozen=True)
class Shelf(Generic[Item]):
    """The saved things of one kind. A row's `body` holds the fields that are the kind's own."""

    kind: str
    model: type[Item]

    def save(self, connection: Connection, workspace_id: UUID, name: str, body: dict[str, Any]) -> Item:
        """One that has this name is replaced, and keeps its id."""
        row = insert(saved).values(workspace_id=workspace_id, kind=self.kind, name=name, body=body)
        replacing = row.on_conflict_do_update(
            index_elements=["workspace_id", "kind", "name"],
            set_={"body": row.excluded.body, "updated_at": func.now()},
        )
        return self._item(connection.execute(replacing.returning(saved)).mappings().one())

    def get(self, connection: Connection, item_id: UUID) -> Item:
        row = connection.execute(select(saved).filter_by(id=item_id, kind=self.kind)).mappings().first()
        if not row:
            raise NotFound(self.kind)
        return self._item(row)

    def find(self, connection: Connection, workspace_id: UUID, names: Collection[str]) -> dict[str, Item]:
        if not names:
            return {}
        named = (
            select(saved).filter_by(workspace_id=workspace_id, kind=self.kind).where(saved.c.name.in_(names))
        )
        return {row["name"]: self._item(row) for row in connection.execute(named).mappings()}

    def named(self, connection: Connection, workspace_id: UUID, name: str) -> Item:
        if not (item := self.find(connection, workspace_id, [name]).get(name)):
            raise Invalid(
                f"No {self.kind} is saved as {name!r} in this workspace. Save it, or check the name."
            )
        return item

    def list(
        self, connection: Connection, workspace_id: UUID, window: Window, name: str | None
    ) -> Page[Item]:
        listed = select(saved).filter_by(workspace_id=workspace_id, kind=self.kind)
        rows, cursor = page(connection, listed.filter_by(name=name) if name else listed, saved.c.id, window)
        return Page(items=[self._item(row) for row in rows], next=cursor)

    def delete(self, connection: Connection, item_id: UUID) -> None:
        if not connection.execute(delete(saved).filter_by(id=item_id, kind=self.kind)).rowcount:
            raise NotFound(self.kind)

    def _item(self, row: RowMapping) -> Item:
        return self.model.model_validate({**row, **row["body"]})


WORKFLOWS = Shelf("workflow", SavedWorkflow)
PROFILES = Shelf("profile", Profile)
EVALUATIONS = Shelf("evaluation", Evaluation)
RECIPES = Shelf("recipe", Recipe)
