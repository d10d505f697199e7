"""Joins what was found in the parts of a document. Rows are told apart by place, not by content."""

from collections import Counter
from collections.abc import Sequence

from agents.clipping import as_json
from agents.extraction.findings import Doubt, Findings, Node, Spot
from agents.extraction.locating import keys


def merge(parts: Sequence[Findings]) -> Findings:
    return Findings(
        root=_joined([part.root for part in parts]),
        shapes={line: shape for part in parts for line, shape in part.shapes.items()},
        used=sorted({line for part in parts for line in part.used}),
    )


def _joined(nodes: list[Node]) -> Node:
    if len(nodes) == 1:
        return nodes[0]
    doubt = next((node.doubt for node in nodes if node.doubt), None)
    if all(node.fields is not None for node in nodes):
        fields: dict[str, list[Node]] = {}
        for name, child in (each for node in nodes for each in (node.fields or {}).items()):
            fields.setdefault(name, []).append(child)
        return Node(fields={name: _joined(each) for name, each in fields.items()}, doubt=doubt)
    if all(node.rows is not None for node in nodes):
        return Node(rows=[_joined(same) for same in _matched(nodes)], doubt=doubt)
    return _agreed(nodes)


def _matched(arrays: list[Node]) -> list[list[Node]]:
    """Each row, as all the parts that saw it gave it."""
    rows: list[list[Node]] = []
    owners: dict[Spot, int] = {}
    for array in arrays:
        earlier = len(rows)
        for position, row in enumerate(array.rows or ()):
            spots = row.spots()
            shared = Counter(owners[spot] for spot in spots if owners.get(spot, earlier) < earlier)
            same = [
                at for at, count in shared.items() if 2 * count > min(len(spots), len(rows[at][0].spots()))
            ]
            if same:
                rows[max(same, key=shared.__getitem__)].append(row)
            elif rows and position == 0 and _only_continues(row):
                rows[-1].append(row)
            else:
                owners |= dict.fromkeys(spots, len(rows))
                rows.append([row])
    return rows


def _only_continues(row: Node) -> bool:
    """It has rows within it and nothing else, since its heading is in an earlier part."""
    return row.fields is not None and all(each.rows is not None for each in row.fields.values())


def _agreed(nodes: list[Node]) -> Node:
    best = min(nodes, key=lambda node: node.doubt is not None)
    if other := next((node for node in nodes if _gist(node) != _gist(best)), None):
        page = f" on page {other.evidence.page}" if other.evidence and other.evidence.page else ""
        message = f"Another part of the document gives {as_json(other.value):.200}{page}."
        return best.model_copy(update={"doubt": Doubt(code="conflict", message=message)})
    return best


def _gist(node: Node) -> object:
    return keys(node.value) if isinstance(node.value, str) else (node.value, node.rows is None)
