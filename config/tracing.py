"""OpenTelemetry spans. Unless an OTLP endpoint is set, nothing is imported and nothing is recorded."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_tracer: Any = None


def start_tracing(process: str) -> None:
    global _tracer
    if not any(os.environ.get(f"OTEL_EXPORTER_OTLP_{each}ENDPOINT") for each in ("", "TRACES_")):
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME", f"datamill-{process}")
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracer = provider.get_tracer("datamill")


@contextmanager
def span(name: str, parent: str | None = None) -> Iterator[dict[str, Any]]:
    """`parent` is a W3C traceparent. What is put in the dict becomes the span's attributes."""
    attributes: dict[str, Any] = {}
    if not _tracer:
        yield attributes
        return
    from opentelemetry.propagate import extract
    from opentelemetry.trace import StatusCode

    context = extract({"traceparent": parent}) if parent else None
    quiet = {"record_exception": False, "set_status_on_exception": False}  # A message may quote a file.
    with _tracer.start_as_current_span(name, context, **quiet) as current:
        try:
            yield attributes
        except Exception as error:
            current.set_status(StatusCode.ERROR, type(error).__name__)
            raise
        finally:
            current.set_attributes(attributes)


def traceparent() -> str | None:
    """Of the span in hand, for a run to keep, so that its steps join the request's trace."""
    carrier: dict[str, str] = {}
    if _tracer:
        from opentelemetry.propagate import inject

        inject(carrier)
    return carrier.get("traceparent")
