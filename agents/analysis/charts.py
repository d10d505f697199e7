"""Which of a script's artifacts are charts that a model or a report can take."""

from collections.abc import Iterable

from datamill.models.results import Artifact

MAX_CHARTS = 4
MAX_CHART_BYTES = 3_500_000


def is_chart(artifact: Artifact) -> bool:
    return artifact.media_type in ("image/png", "image/jpeg") and artifact.size <= MAX_CHART_BYTES


def charts_in(artifacts: Iterable[Artifact]) -> list[Artifact]:
    return list(filter(is_chart, artifacts))[:MAX_CHARTS]
