"""Spending a budget that is too small for everything: manuals first, then files in order of relevance."""

from collections.abc import Mapping, Sequence

from agents.retrieval.blocks import block, cost, listing, shortened
from agents.retrieval.groups import group_block, grouped
from agents.retrieval.manuals import Manuals
from agents.retrieval.passages import Excerpts
from agents.retrieval.source import Source
from agents.retrieval.views import abridged, whole
from documents.excerpts import clip, counted
from documents.models import Page
from llm.embeddings import Embed

LEADERS = 3  # The best files, which are abridged rather than left out.
ABRIDGED_TOKENS = 500
MISSES = 30  # Once so many files have not fitted, the budget counts as spent.
NOTE_TOKENS = 80  # Enough to say that files were left out.
PASSAGE_TOKENS = 800  # The least that is worth keeping for a long document's passages.


class Packer:
    def __init__(
        self,
        question: str,
        ranked: Sequence[Source],
        texts: Mapping[str, list[Page]],
        manuals: Manuals,
        tokens: int,
    ) -> None:
        self._question = question
        self._texts = texts
        self._manuals = manuals
        self._readable = [source for source in ranked if not source.description.error]
        self._unreadable = [source for source in ranked if source.description.error]
        self._groups = {members[0].name: members for members in grouped(self._readable, manuals)}
        self._tokens = tokens
        self._room = tokens
        self._passage_room = 0
        self._blocks: dict[str, str] = {}
        self._long: dict[str, str] = {}  # The descriptions of documents that are shown by passage.

    def pack(self, embed: Embed | None) -> str:
        sure, possible = self._manuals.find([members[0] for members in self._groups.values()], self._texts)
        self._add_manuals(sure)
        errors = _errors(self._unreadable, max(self._room // 8, min(self._room - NOTE_TOKENS, 300)))
        self._room -= cost(errors)
        naming = min(max(self._room // 8, NOTE_TOKENS), cost(_left_out(self._readable, self._room)))
        self._room -= naming
        self._add_files([source.name for source in (*sure, *possible)])
        long = [self._groups[name][0] for name in self._long if not self._add_whole(name, self._room)]
        described = sum(cost(self._blocks[source.name]) for source in long)
        excerpts = Excerpts(self._question, long, embed)
        blocks = [text for name, text in self._blocks.items() if name not in {each.name for each in long}]
        blocks += [excerpts.blocks(self._long, described + self._passage_room + max(self._room, 0)), errors]
        shown = set(self.shown())
        others = [source for source in self._readable if source.name not in shown]
        return "".join([*blocks, _left_out(others, self._tokens - sum(map(cost, blocks)))])

    def shown(self) -> list[str]:
        """The files that head a block, the most relevant first, and then the rest of their groups."""
        groups = [members for name, members in self._groups.items() if name in self._blocks]
        return [members[0].name for members in groups] + [
            each.name for members in groups for each in members[1:]
        ]

    def _add_manuals(self, manuals: list[Source]) -> None:
        """One manual may take everything. Further ones leave room for the best other file."""
        names = [manual.name for manual in manuals]
        best = next((source for source in self._readable if source.name not in names), None)
        spared = min(cost(best.description.render(best.name)) + NOTE_TOKENS, self._tokens // 4) if best else 0
        for name in names:
            self._add_whole(name, self._room - NOTE_TOKENS - (spared if self._blocks else 0))

    def _add_files(self, manuals: list[str]) -> None:
        waiting = [name for name in self._groups if name not in self._blocks]
        leaders = waiting[:LEADERS]
        misses = 0
        for name in dict.fromkeys([*leaders, *manuals, *waiting]):
            if name in self._blocks:
                continue
            if name in leaders:
                added = self._add_leader(name, self._room if name == waiting[-1] else self._room * 2 // 3)
            else:
                added = self._add(name, self._room if name in manuals else min(self._room, self._tokens // 4))
            misses += not added
            if misses > MISSES:
                break

    def _add_leader(self, name: str, share: int) -> bool:
        """A description too large for its share is abridged, unless too little of it would be left."""
        if self._add(name, share) or (share < ABRIDGED_TOKENS and self._add(name, self._room)):
            return True
        return (share >= ABRIDGED_TOKENS or not self._blocks) and self._add_abridged(name, share)

    def _add(self, name: str, tokens: int) -> bool:
        description = self._groups[name][0].description
        return self._add_whole(name, tokens) or self._add_part(name, description.render(name), tokens)

    def _add_whole(self, name: str, tokens: int) -> bool:
        source = self._groups[name][0]
        return self._put(name, whole(source, self._manuals.dictionaries(source), tokens), tokens)

    def _add_abridged(self, name: str, tokens: int) -> bool:
        members = self._groups[name]
        share = tokens // 2 if members[1:] or self._texts[name] else tokens
        text = abridged(members[0], self._question, share)
        if self._add_part(name, text, tokens):
            return True
        # There is no room to speak for a group, so its best member stands alone and the rest are left out.
        if members[1:] and text:
            self._groups[name] = members[:1]
            return self._add_part(name, text, tokens)
        return False

    def _add_part(self, name: str, text: str | None, tokens: int) -> bool:
        if not text or not self._put(name, text, tokens):
            return False
        if self._texts[name]:
            wanted = PASSAGE_TOKENS if self._long else max(self._tokens // 4, PASSAGE_TOKENS)
            kept = min(wanted, self._room * 3 // 4)
            self._long[name] = text
            self._passage_room += kept
            self._room -= kept
        return True

    def _put(self, name: str, text: str | None, tokens: int) -> bool:
        if text is None:
            return False
        members = self._groups[name]
        if members[1:]:
            written = group_block(members, text, min(tokens, 2 * cost(text) + self._tokens // 4))
        else:
            written = block(name, text)
        if not written or cost(written) > tokens:
            return False
        self._room += cost(self._blocks.get(name, "")) - cost(written)
        self._blocks[name] = written
        return True


def _errors(sources: list[Source], tokens: int) -> str:
    def write(count: int) -> str:
        by_error: dict[str, list[str]] = {}
        for source in sources[:count]:
            by_error.setdefault(clip(source.description.error or "", 300), []).append(source.name)
        lines = [f"- {listing(names, len(names))}: {error}" for error, names in by_error.items()]
        more = [f"- … and {len(sources) - count} more"] * (count < len(sources))
        lead = f"{counted(len(sources), 'file')} could not be read:"
        return block("(unreadable files)", "\n".join([lead, *lines, *more]))

    return shortened(write, len(sources), tokens) if sources else ""


def _left_out(sources: list[Source], tokens: int) -> str:
    names = [source.name for source in sources]
    lead = f"No room to describe {counted(len(names), 'more file')}. A script can list and open any of them:"

    def write(count: int) -> str:
        return block("(other files)", f"{lead}\n{listing(names, count)}")

    return shortened(write, len(names), tokens) if names else ""
