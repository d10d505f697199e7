"""Fetching packages from conda-forge, with progress."""

import asyncio
import sys
import time
from pathlib import Path

import rattler
from rattler.install import InstallerReporter
from rattler.networking.middleware import RetryMiddleware

from cli.embedded.errors import InstallFailed

CHANNEL = "conda-forge"
RETRIES = 3
REQUEST_SECONDS = 600  # The largest package, 15 MB, on a slow line.


class _Progress(InstallerReporter):
    """Plain lines, at most one a second, which read as well in a log as on a terminal."""

    def __init__(self, total_bytes: int) -> None:
        self._total_bytes = total_bytes
        self._received: dict[int, int] = {}
        self._shown_at = 0.0

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress
        if time.monotonic() - self._shown_at >= 1:
            self._show(sum(self._received.values()))

    def on_transaction_complete(self) -> None:
        self._show(self._total_bytes)

    def _show(self, received: int) -> None:
        self._shown_at = time.monotonic()
        print(f"  {received / 1e6:.0f} of {self._total_bytes / 1e6:.0f} MB", file=sys.stderr)


def download(specs: list[str], prefix: Path, scratch: Path) -> None:
    """Install the packages and what they need into prefix, keeping the downloads in scratch."""
    try:
        asyncio.run(_download(specs, prefix, scratch))
    except Exception as error:  # Rattler's errors share no narrower base.
        raise InstallFailed(
            f"Could not install Postgres and Redis from conda-forge: {str(error).strip()}\n"
            "The first start needs the network. Check the connection (behind a proxy, set HTTPS_PROXY and "
            "SSL_CERT_FILE), or set DATABASE_URL and REDIS_URL to servers of your own."
        ) from error


async def _download(specs: list[str], prefix: Path, scratch: Path) -> None:
    client = rattler.Client([RetryMiddleware(RETRIES)], timeout=REQUEST_SECONDS)
    records = await rattler.solve(
        [CHANNEL],
        specs,
        gateway=rattler.Gateway(cache_dir=scratch / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    total_bytes = sum(record.size or 0 for record in records)
    await rattler.install(
        records,
        prefix,
        cache_dir=scratch / "packages",
        client=client,
        show_progress=False,
        reporter=_Progress(total_bytes),  # type: ignore[abstract]  # The other hooks are optional.
    )
