"""Scoring texts by the words that they share with a query."""

import logging
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import bm25s
import numpy as np
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS
from numpy.typing import NDArray

logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets its own level to DEBUG.

Scores = NDArray[np.float64]

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: a character counts as a word.
WORD = re.compile(rf"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z{UNSPACED}]+|[A-Z]+|\d+|[{UNSPACED}]")
ACCENTS = re.compile("[\u0300-\u036f]")
STOPWORDS = frozenset(STOPWORDS_EN_PLUS)


def split(text: str) -> list[str]:
    """`NetSales_2024.csv` gives Net, Sales, 2024 and csv."""
    plain = text if text.isascii() else ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return WORD.findall(plain)


class WordIndex:
    """BM25 over stems."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._stemmer = Stemmer.Stemmer("english", 0)  # Not to be shared between threads.
        self._stems: dict[str, int] = {}
        self._spellings: list[str] = []
        numbers = _Numbers(self)
        self._texts = [list(map(numbers.__getitem__, split(text))) for text in texts]
        self._bm25 = bm25s.BM25(csc_backend="scipy")
        if self._stems:
            self._bm25.index((self._texts, self._stems), create_empty_token=False, show_progress=False)

    def number(self, word: str) -> int:
        number = self._stems.setdefault(self._stem(word), len(self._stems))
        if number == len(self._spellings):
            self._spellings.append(word.casefold())
        return number

    def scores(self, words: Iterable[str]) -> Scores:
        numbers = sorted({self._stems[stem] for stem in map(self._stem, words) if stem in self._stems})
        if not numbers:
            return np.zeros(len(self._texts))
        return np.asarray(self._bm25.get_scores_from_ids(numbers), np.float64)

    def vocabulary(self, count: int) -> list[str]:
        """The most widespread of the words that can tell a few texts from the rest."""
        spread = Counter(chain.from_iterable(map(set, self._texts)))
        rare = (self._spellings[n] for n, texts in spread.most_common() if texts <= len(self._texts) / 5)
        return [word for word in rare if len(word) > 2 and word.isalpha() and word not in STOPWORDS][:count]

    def _stem(self, word: str) -> str:
        return str(self._stemmer.stemWord(word.casefold()))


class _Numbers(dict[str, int]):
    """Stems each spelling once."""

    def __init__(self, index: WordIndex) -> None:
        self._index = index

    def __missing__(self, word: str) -> int:
        self[word] = self._index.number(word)
        return self[word]


def keywords(query: str) -> list[str]:
    """Capitals keep a short word: `IT`, `US` and `OR` are names."""
    words = split(query)
    kept = (word for word in words if word.casefold() not in STOPWORDS or (word.isupper() and word != "I"))
    return list(dict.fromkeys(kept))


def stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(Stemmer.Stemmer("english", 0).stemWords([word.casefold() for word in words]))


def label_scores(words: Iterable[str], labels: Sequence[Sequence[str]]) -> Scores:
    """For each list of labels, the rarity of those that `words` spell out in full."""
    asked = stems(words)
    terms = {label: stems(keywords(label)) for label in set(chain.from_iterable(labels))}
    named = [{terms[label] for label in own if terms[label] and terms[label] <= asked} for own in labels]
    spread = Counter(chain.from_iterable(named))
    return np.array([math.fsum(math.log((len(labels) + 1) / spread[term]) for term in own) for own in named])
