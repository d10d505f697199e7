"""Brings a database's tables up to date."""

from sqlalchemy import NullPool, func, select, text

from store.database import SCHEMA, first_connection, is_migrated, open_engine

MIGRATION_LOCK = 0x64617461


def migrate(url: str) -> None:
    """Safe to call from several processes at once: the first migrates, and the others wait."""
    engine = open_engine(url, {"search_path": SCHEMA, "datamill.worker": "on"}, poolclass=NullPool)
    with first_connection(engine) as connection:
        connection.execute(select(func.pg_advisory_lock(MIGRATION_LOCK)))
        connection.commit()
        if is_migrated(connection):
            return
        # Alembic takes a while to import, and most starts have no use for it.
        from alembic import command
        from alembic.config import Config

        connection.execute(text(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}"))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "migrations:.")
        command.upgrade(config, "head")
        connection.commit()
