"""Sentence vectors from a local ONNX model, which is fetched and loaded when first needed."""

import hashlib
import logging
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"  # One row of length 1 for each text.
Embed: TypeAlias = Callable[[Sequence[str]], Vectors]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
TEXT_TOKENS = 256  # What the default model reads of a text.
BATCH_TOKENS = 1024
CONNECT_SECONDS = 3
RETRY_SECONDS = 900

log = logging.getLogger(__name__)


class NoEmbeddings(Exception):
    """The model cannot be had."""


class Embedder:
    def __init__(self, model: str, cache: Path) -> None:
        """`model` is a Hugging Face repository, which is downloaded into `cache`, or a folder."""
        self._model = model
        self._cache = cache
        self._lock = threading.Lock()
        self._encoder: _Encoder | None = None
        self._failure = ""
        self._retry_at = 0.0

    def embed(self, texts: Sequence[str], folder: Path) -> Vectors:
        """Only texts whose vectors are not yet under `folder` reach the model."""
        import numpy as np

        encoder = self._loaded()
        kept = folder / encoder.fingerprint
        vectors = {text: _recall(_path(kept, text)) for text in set(texts)}
        missing = sorted(text for text, vector in vectors.items() if len(vector) != encoder.width * 4)
        for text, vector in encoder.encode(missing):
            vectors[text] = vector.tobytes()
            _keep(_path(kept, text), vectors[text])
        joined = b"".join(vectors[text] for text in texts)
        return np.frombuffer(joined, np.float32).reshape(len(texts), encoder.width)

    def _loaded(self) -> "_Encoder":
        with self._lock:
            if self._encoder is None and time.monotonic() >= self._retry_at:
                try:
                    self._encoder = _Encoder(self._fetch(WEIGHTS), self._fetch(TOKENIZER))
                except Exception as error:  # The hub, the runtime and the tokenizer share no base class.
                    self._retry_at = time.monotonic() + RETRY_SECONDS
                    self._failure = (
                        f"The embedding model {self._model} cannot be loaded ({str(error)[:300]}). Allow "
                        f"access to Hugging Face, or name a folder that holds {WEIGHTS} and {TOKENIZER}."
                    )
                    log.warning("%s Until then, search goes by words only.", self._failure)
            if self._encoder is None:
                raise NoEmbeddings(self._failure)
            return self._encoder

    def _fetch(self, name: str) -> Path:
        local = Path(self._model).expanduser()
        if local.is_absolute() or local.is_dir():
            return local / name
        import huggingface_hub as hub

        if isinstance(cached := hub.try_to_load_from_cache(self._model, name, self._cache), str):
            return Path(cached)
        # A download retries for minutes where there is no network. This request is made once.
        hub.get_hf_file_metadata(hub.hf_hub_url(self._model, name), timeout=CONNECT_SECONDS)
        log.info("Downloading %s of %s.", name, self._model)
        return Path(hub.hf_hub_download(self._model, name, cache_dir=self._cache))


class _Encoder:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        model = weights.read_bytes()
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # A compute slot is one core.
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer).compile()
        self._truncation = tokenizers.Truncation(TEXT_TOKENS)
        self.fingerprint = hashlib.sha256(model).hexdigest()[:16]
        self.width = self._run([self._tokens("width")]).shape[1]

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[str, Vectors]]:
        """Texts of one length run together, so that none is padded."""
        by_length: dict[int, list[tuple[str, list[int]]]] = {}
        for text in texts:
            tokens = self._tokens(text)
            by_length.setdefault(len(tokens), []).append((text, tokens))
        for length, alike in by_length.items():
            size = BATCH_TOKENS // length
            for start in range(0, len(alike), size):
                batch = dict(alike[start : start + size])
                yield from zip(batch, self._run(list(batch.values())), strict=True)

    def _tokens(self, text: str) -> list[int]:
        start = text[: TEXT_TOKENS * 16].encode(errors="replace").decode()
        return self._tokenizer.encode(start, padding=None, truncation=self._truncation).ids

    def _run(self, tokens: list[list[int]]) -> Vectors:
        import numpy as np

        ids = np.array(tokens, np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        wanted = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        means = self._session.run(None, wanted)[0].mean(axis=1)
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)


def _path(folder: Path, text: str) -> Path:
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return folder / digest[:2] / digest[2:]


def _recall(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _keep(path: Path, vector: bytes) -> None:
    with suppress(OSError):  # A full disk costs the next question time, and this one nothing.
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(uuid.uuid4().hex)
        draft.write_bytes(vector)
        draft.replace(path)
