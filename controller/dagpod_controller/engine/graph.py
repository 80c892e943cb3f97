"""Names and edges, and nothing about what the names stand for."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

Edges = Mapping[str, Sequence[str]]
"""For each name, its neighbours in one direction."""


def find_cycle(parents: Edges) -> list[str] | None:
    """A path, from upstream to downstream, that ends where it starts."""
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        return list(error.args[1])
    return None


def topological_order(parents: Edges) -> list[str]:
    """Every name after its parents, and names of one depth in their given order."""
    depth: dict[str, int] = {}
    for name in TopologicalSorter(parents).static_order():
        depth[name] = 1 + max((depth[parent] for parent in parents[name]), default=0)
    return sorted(parents, key=depth.__getitem__)


def reverse(edges: Edges) -> dict[str, list[str]]:
    reversed_edges: dict[str, list[str]] = {name: [] for name in edges}
    for name, neighbours in edges.items():
        for neighbour in neighbours:
            reversed_edges[neighbour].append(name)
    return reversed_edges


def reachable(edges: Edges, starts: Iterable[str]) -> set[str]:
    """The starts, and all that the edges lead to from them."""
    found = set(starts)
    frontier = list(found)
    while frontier:
        for neighbour in edges[frontier.pop()]:
            if neighbour not in found:
                found.add(neighbour)
                frontier.append(neighbour)
    return found
