"""Deletes what has expired or is no longer used. It may take long, so it runs apart from the sweeper."""

from datetime import timedelta

from store import credentials, retention
from workers.services import Services

TIDY_SECONDS = 600


def tidy(services: Services) -> None:
    services.database.call(credentials.drop_expired)
    days = services.settings.retention_days
    while days and services.database.call(retention.expire, timedelta(days)):
        pass
    more = True
    while more:
        with services.database.transaction() as transaction:
            more = services.blobs.collect(transaction)
