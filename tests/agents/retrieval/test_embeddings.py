import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pytest

from llm.embeddings import Embedder, NoEmbeddings


def kept(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_texts_of_like_meaning_get_near_vectors_of_length_one(embed):
    vectors = embed(["a puppy", "a young dog", "tax law", "", "long " * 5000, "broken \ud800"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert vectors[0] @ vectors[1] > 0.6 > 0.3 > vectors[0] @ vectors[2]


def test_a_text_is_embedded_once_for_each_folder(embedder, tmp_path):
    real = embedder.embed(["rent", "rent"], tmp_path / "ours")
    [path] = kept(tmp_path / "ours")
    path.write_bytes((-real[0]).tobytes())
    assert np.array_equal(embedder.embed(["rent"], tmp_path / "ours")[0], -real[0])
    assert np.array_equal(embedder.embed(["rent"], tmp_path / "theirs")[0], real[0])


def test_a_vector_cut_short_or_a_folder_that_cannot_be_written_changes_nothing(embedder, tmp_path):
    real = embedder.embed(["rent"], tmp_path)
    [path] = kept(tmp_path)
    path.write_bytes(path.read_bytes()[:100])
    assert np.array_equal(embedder.embed(["rent"], tmp_path), real)
    assert np.array_equal(embedder.embed(["rent"], path), real)


def test_threads_share_a_model_from_a_local_folder(embed, models, tmp_path):
    local = Embedder(str(next(models.glob("*/snapshots/*"))), tmp_path / "unused")
    texts = [f"text {number % 4}" for number in range(16)]
    with ThreadPoolExecutor(8) as threads:
        vectors = list(threads.map(lambda text: local.embed([text], tmp_path / "shared")[0], texts))
    assert np.array_equal(vectors, [embed([text])[0] for text in texts])
    assert len(kept(tmp_path / "shared")) == 4


def test_a_folder_without_a_model_is_named_in_the_error(tmp_path):
    with pytest.raises(NoEmbeddings, match=rf"{tmp_path}.*model_quantized\.onnx"):
        Embedder(str(tmp_path), tmp_path).embed(["rent"], tmp_path)


def test_a_hub_that_is_down_is_asked_once_and_a_downloaded_model_needs_none(embedder, models, tmp_path):
    requests = []

    class Down(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_error(503)

    script = f"""
from pathlib import Path
from llm.embeddings import DEFAULT_MODEL, Embedder, NoEmbeddings
folder = Path({str(tmp_path)!r})
fresh, ready = Embedder(DEFAULT_MODEL, folder), Embedder(DEFAULT_MODEL, Path({str(models)!r}))
for embedder in (fresh, fresh, ready):
    try:
        print(embedder.embed(["rent"], folder).shape)
    except NoEmbeddings:
        print("none")
"""
    with HTTPServer(("127.0.0.1", 0), Down) as hub:
        Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        env = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "no_proxy": "127.0.0.1"}
        output = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
        hub.shutdown()
    assert output.splitlines() == ["none", "none", "(1, 384)"]
    assert len(requests) == 1
