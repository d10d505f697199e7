from functools import partial
from itertools import count

import pytest

from agents.retrieval.selection import Source
from documents.bundle import Bundle
from documents.content import Content
from documents.describing import describe
from documents.models import Page
from documents.packing import pack
from documents.reading import read_to
from llm.embeddings import DEFAULT_MODEL, Embedder, NoEmbeddings


@pytest.fixture
def bundles(tmp_path):
    return (tmp_path / f"bundle-{number}" for number in count())


@pytest.fixture
def saved(tmp_path, bundles):
    """Saves a file, and reads it as an upload is read."""

    def save(name, content):
        bundle = next(bundles)
        path = bundle.with_suffix("." + name.rpartition(".")[2])
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        read_to(str(path), str(bundle))
        with Bundle(bundle) as opened:
            return Source(name, opened.description, bundle)

    return save


@pytest.fixture
def printed(bundles):
    """A document with these pages."""

    def make(name, texts):
        content = Content("pdf", pages=[Page(number=at, text=text) for at, text in enumerate(texts, 1)])
        description, bundle = describe(content, [], 0), next(bundles)
        pack(str(bundle), description, content, [])
        return Source(name, description, bundle)

    return make


@pytest.fixture(scope="session")
def models(pytestconfig):
    return pytestconfig.cache.mkdir("embedding-models")


@pytest.fixture(scope="session")
def embedder(models):
    embedder = Embedder(DEFAULT_MODEL, models)
    try:
        embedder.embed([], models)
    except NoEmbeddings as error:
        pytest.skip(str(error))
    return embedder


@pytest.fixture
def embed(embedder, tmp_path):
    return partial(embedder.embed, folder=tmp_path / "vectors")
