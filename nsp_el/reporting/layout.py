"""Where to put a graph's labels, so that joined ones are close and no two overlap. Nothing is random."""

import math
from collections.abc import Sequence

import networkx
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_WIDEST = 1060  # pixels, as are the next two
_STEP = 12  # between the positions that a label can take
_GAP = 16  # between labels
_LEAST_ROOM = 330_000  # square pixels, so that a small graph is not cramped
# A label keeps the centre of another of its size out of four times its area. With that much, all fit.
_ROOM = 4
# Each round tries every so many free positions, from the nearest: first far and coarsely, then near.
_STRIDES = (19, 13, 7, 7, 3, 1)
_TRIED = 100
# What a move costs, beside 1 for each line that passes under a label.
_STRAYING, _LENGTH = 0.15, 0.4


def lay_out(sizes: Array, edges: Sequence[tuple[int, int]]) -> Array:
    """The centre of each label, given its width and height. Every label must have an edge.

    Kamada and Kawai's layout gives the overall shape. Each label takes the free position nearest to its place
    in that, and then moves about to keep lines short and from passing under labels.
    """
    room = max(_LEAST_ROOM, _ROOM * (sizes + _GAP).prod(1).sum())
    width = min(_WIDEST, math.sqrt(2 * room))
    area, ends, spacing = np.array([width, room / width]), np.array(edges), math.sqrt(room / len(sizes))
    shape = _shape(len(sizes), edges)
    wanted = sizes / 2 + (shape if area[0] > area[1] else shape[:, ::-1]) * (area - sizes)
    centres = np.full_like(wanted, -_WIDEST)  # out of the way until it is placed
    for node in np.argsort(-sizes[:, 0], kind="stable").tolist():  # wide labels are the hardest to fit
        centres[node] = _free(node, wanted[node], centres, sizes, area)[0]
    for stride in _STRIDES:
        for node in range(len(sizes)):
            tried = _free(node, centres[node], centres, sizes, area)[::stride][:_TRIED]
            straying = _STRAYING * (((tried - wanted[node]) / spacing) ** 2).sum(1)
            centres[node] = tried[np.argmin(straying + _clutter(node, tried, centres, sizes, ends, spacing))]
    return centres


def _shape(count: int, edges: Sequence[tuple[int, int]]) -> Array:
    """Positions from 0 to 1, spread out so that the crowded middle of the graph gets more room."""
    distances = networkx.floyd_warshall_numpy(networkx.Graph(edges), range(count))
    joined = np.isfinite(distances)
    distances[~joined] = distances[joined].max() / 2 + 1.5  # parts that no edge joins stay within sight
    table = {one: dict(enumerate(row)) for one, row in enumerate(distances)}
    points = np.array(list(networkx.kamada_kawai_layout(networkx.empty_graph(count), dist=table).values()))
    principal_axes = np.linalg.svd(points, full_matrices=False)[2]
    points = (points @ principal_axes.T).round(6)
    ranks = points.argsort(0, kind="stable").argsort(0) / (count - 1)
    spans = np.ptp(points, axis=0)
    return np.where(spans > 0.01, 0.7 * ranks + 0.3 * (points - points.min(0)) / np.maximum(spans, 0.01), 0.5)


def _free(node: int, near: Array, centres: Array, sizes: Array, area: Array) -> Array:
    """The positions at which the label is inside the area and clear of the others, the nearest first."""
    half = sizes[node] / 2
    is_free = np.zeros(np.floor((area - half) / _STEP).astype(int) + 1, bool)
    is_free[math.ceil(half[0] / _STEP) :, math.ceil(half[1] / _STEP) :] = True
    clearance = sizes / 2 + half + _GAP
    lows = np.floor((centres - clearance) / _STEP + 1).clip(0).astype(int).tolist()
    highs = np.ceil((centres + clearance) / _STEP).clip(0).astype(int).tolist()
    for other, ((left, top), (right, bottom)) in enumerate(zip(lows, highs, strict=True)):
        if other != node:
            is_free[left:right, top:bottom] = False
    free = np.argwhere(is_free).astype(np.float64) * _STEP
    return free[np.argsort((free[:, 0] - near[0]) ** 2 + (free[:, 1] - near[1]) ** 2, kind="stable")]


def _clutter(node: int, tried: Array, centres: Array, sizes: Array, ends: Array, spacing: float) -> Array:
    """What each position costs: the length of the label's lines, and the lines that pass under a label."""
    is_own = (ends == node).any(1)
    neighbours, foreign = ends[is_own].sum(1) - node, ends[~is_own]
    cost = _passes(centres[foreign[:, 0]], centres[foreign[:, 1]], tried[:, None], sizes[node]).sum(1) * 1.0
    for neighbour in neighbours:
        under = _passes(tried[:, None], centres[neighbour], centres, sizes)
        under[:, [node, neighbour]] = False
        cost += under.sum(1) + _LENGTH * np.linalg.norm(tried - centres[neighbour], axis=1) / spacing
    return cost


def _passes(start: Array, end: Array, centre: Array, size: Array) -> NDArray[np.bool_]:
    """Whether the line from `start` to `end` meets a box: no side of the box, nor the line, parts the two."""
    half_x, half_y = (size[..., axis] / 2 + 3 for axis in (0, 1))
    run_x, run_y = ((end - start)[..., axis] / 2 for axis in (0, 1))
    off_x, off_y = ((start + end)[..., axis] / 2 - centre[..., axis] for axis in (0, 1))
    return (
        (abs(off_x) <= half_x + abs(run_x))
        & (abs(off_y) <= half_y + abs(run_y))
        & (abs(off_x * run_y - off_y * run_x) <= half_x * abs(run_y) + half_y * abs(run_x))
    )
