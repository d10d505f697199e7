"""Servers that are not Datamill's own, as an operator would bring them."""

import os
import signal
import socket
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import boto3
import httpx2
import psycopg
import pytest
import trustme

from cli.embedded.download import download
from cli.embedded.programs import install
from cli.embedded.servers import Postgres
from tests.kit.model_server import ModelServer
from tests.kit.stack import clean_environment
from tests.kit.waiting import until

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(url, trust_env=False).is_success


@contextmanager
def process(*arguments, log, **options):
    with log.open("a") as output:
        started = subprocess.Popen(
            list(map(str, arguments)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield started
    finally:
        started.terminate()
        with suppress(subprocess.TimeoutExpired):
            started.wait(3)
        with suppress(ProcessLookupError):
            os.killpg(started.pid, signal.SIGKILL)
        started.wait()


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def new_database(running, tmp_path):
    postgres = running.enter_context(Postgres(tmp_path / "postgres"))

    def make():
        name = f"d{uuid.uuid4().hex}"
        with psycopg.connect(postgres.admin_url, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name} OWNER datamill")
        return postgres.url.replace("postgresql:", "postgres:") + f"&dbname={name}"

    return make


@pytest.fixture
def model(running):
    return running.enter_context(ModelServer())


@pytest.fixture
def environment(running, new_database, model, tmp_path):
    """With a `postgres://` URL, and Redis behind TLS."""
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        key := tmp_path / "redis.pem"
    )
    tls = ["--tls-port", port, "--tls-cert-file", key, "--tls-key-file", key, "--tls-auth-clients", "no"]
    redis = [install() / "bin" / "redis-server", "--bind", "127.0.0.1", "--port", 0, "--save", "", *tls]
    running.enter_context(process(*redis, "--requirepass", "word", log=tmp_path / "redis.log"))
    until(lambda: "Ready to accept" in (tmp_path / "redis.log").read_text())
    return clean_environment(
        **model.environment,
        DATABASE_URL=new_database(),
        REDIS_URL=f"rediss://:word@127.0.0.1:{port}/0?ssl_ca_certs={trusted}",
        DATAMILL_SECRET_KEY="k" * 32,
        DATAMILL_HOME=str(tmp_path / "home"),
        DATAMILL_EMBEDDING_MODEL="/nonexistent",
        PATH=os.pathsep.join([str(Path(sys.executable).parent), str(install() / "bin"), os.environ["PATH"]]),
    )


@pytest.fixture
def bucket(running, tmp_path):
    """SeaweedFS: the variables that lead to a bucket of it, and a way to list the bucket."""
    prefix = install().with_name("seaweedfs")
    if not (prefix / "bin" / "weed").exists():
        download(["seaweedfs"], prefix, tmp_path / "downloads")
    (data := tmp_path / "weed").mkdir()
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    options = [f"-{name}.port={port}" for name, port in ports.items()]
    options += [f"-{name}.port.grpc={free_port()}" for name in ports]
    options += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=64", "-volume.max=50"]
    options += ["-master.telemetry=false", "-volume.preStopSeconds=0", "-s3.port.iceberg=0"]
    variables = {"AWS_ACCESS_KEY_ID": "mill", "AWS_SECRET_ACCESS_KEY": "secret", "no_proxy": "127.0.0.1"}
    weed = [prefix / "bin" / "weed", "server", "-s3", f"-dir={data}", *options]
    server = running.enter_context(process(*weed, log=tmp_path / "weed.log", env=variables, cwd=data))
    address = f"http://127.0.0.1:{ports['s3']}"
    until(lambda: answers(f"{address}/healthz"), 90)
    store = boto3.client("s3", endpoint_url=address, aws_access_key_id="mill", aws_secret_access_key="secret")
    store.create_bucket(Bucket="blobs")
    server.variables = variables | {"AWS_ENDPOINT_URL": address, "DATAMILL_BLOB_URL": "s3://blobs/mill"}
    server.objects = lambda: [
        each["Key"] for each in store.list_objects_v2(Bucket="blobs").get("Contents", [])
    ]
    return server
