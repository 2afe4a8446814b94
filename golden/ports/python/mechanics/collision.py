"""Boxes on a tile map. Every length here is an integer, in 256ths of a pixel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from plumbing import Json

PIXEL = 256
LIMIT = 2_000_000 * PIXEL
X, Y = 0, 1
#: For each axis, the sides of a body that lead when it moves back and forth along it.
SIDES = (("left", "right"), ("top", "bottom"))
SIDE_ORDER = SIDES[X] + SIDES[Y]


def fixed(pixels: float) -> int:
    """Rounds halves away from zero, where Python's `round` would go to the even number."""
    return int(math.copysign(math.floor(abs(pixels) * PIXEL + 0.5), pixels))


def clamped(coordinate: int) -> int:
    return max(-LIMIT, min(LIMIT, coordinate))


@dataclass
class Body:
    position: list[int]
    size: list[int]
    #: The sides that were stopped in this step, each with the tiles that stopped it.
    stopped: dict[str, list[tuple[int, int]]] = field(default_factory=dict)

    def shift(self, axis: int, distance: int) -> None:
        self.position[axis] = clamped(self.position[axis] + distance)

    def resized(self, width: int, height: int) -> "Body":
        """A copy, with the middle of its feet in the same place."""
        body = Body(list(self.position), [width, height])
        body.shift(X, math.trunc((self.size[X] - width) / 2))
        body.shift(Y, self.size[Y] - height)
        return body


class TileMap:
    def __init__(self, setup: Json) -> None:
        self.tile: int = setup["tile"] * PIXEL
        self.rows = [list(row) for row in setup["map"]]
        self.width, self.height = len(self.rows[0]), len(self.rows)
        self.solid_edges = frozenset[str](setup.get("solid_edges", []))

    def contains(self, column: int, row: int) -> bool:
        return 0 <= column < self.width and 0 <= row < self.height

    def at(self, column: int, row: int) -> str:
        if self.contains(column, row):
            return str(self.rows[row][column])
        beyond = {
            "left": column < 0,
            "right": column >= self.width,
            "top": row < 0,
            "bottom": row >= self.height,
        }
        return "#" if any(beyond[edge] for edge in self.solid_edges) else "."

    def covered(self, body: Body, axis: int) -> range:
        """The columns or the rows that a body overlaps."""
        start = body.position[axis]
        return range(start // self.tile, (start + body.size[axis] - 1) // self.tile + 1)

    def solids_under(self, body: Body) -> Iterator[tuple[int, int]]:
        tiles = product(self.covered(body, X), self.covered(body, Y))
        return (tile for tile in tiles if self.at(*tile) == "#")


def probe(tiles: TileMap, body: Body, dx: int, dy: int) -> None:
    """The `classic` move, which looks only at where the body would land."""
    tile, (x, y), height = tiles.tile, body.position, body.size[Y]

    def column(p: int) -> int:
        return max(0, min(tiles.width - 1, p // tile))

    def row(p: int) -> int:
        return max(0, min(tiles.height - 1, p // tile))

    def solid(columns: list[int], rows: list[int]) -> bool:
        return any(tiles.at(*place) == "#" for place in product(columns, rows))

    if dx != 0:
        rows = [row(y), row(y + height // 2 - PIXEL), row(y + height - PIXEL)]
        left, right = column(x + dx), column(x + dx + tile - PIXEL)
        if solid([right], rows):
            dx, body.stopped["right"] = abs(tile - abs(x - right * tile)), []
        elif solid([left], rows):
            dx, body.stopped["left"] = -abs(tile - abs(x - left * tile)), []
        body.shift(X, dx)

    columns = [column(body.position[X]), column(body.position[X] + tile - PIXEL)]
    above, below = row(y + dy), row(y + dy + height - PIXEL)
    if solid(columns, [above]):
        dy, body.stopped["top"] = -abs(tile - abs(y - above * tile)), []
    if solid(columns, [below]):
        dy, body.stopped["bottom"] = abs(tile - abs(y + height - tile - below * tile)), []
    body.shift(Y, dy)


def sweep(tiles: TileMap, body: Body, axis: int, distance: int, drop: bool) -> None:
    """The `corrected` move along one axis, through each line of tiles in its way."""
    tile, start, size = tiles.tile, body.position[axis], body.size[axis]
    along, across = tiles.covered(body, axis), tiles.covered(body, 1 - axis)
    onward = distance > 0
    if onward:
        lines = range(along.stop, (start + distance + size - 1) // tile + 1)
    else:
        lines = range(along.start - 1, (start + distance) // tile - 1, -1)
    solid = "#-" if axis == Y and onward and not drop else "#"
    for line in lines:
        places = [(line, other) if axis == X else (other, line) for other in across]
        struck = [place for place in places if tiles.at(*place) in solid]
        if struck:
            distance = (line * tile - size if onward else (line + 1) * tile) - start
            body.stopped[SIDES[axis][onward]] = struck
            break
    body.shift(axis, distance)


class Collision:
    def __init__(self, rules: str, setup: Json) -> None:
        self.classic = rules == "classic"
        self.tiles = TileMap(setup)
        self.bodies = {data["id"]: self.read_body(data) for data in setup["bodies"]}

    def read_body(self, data: Json) -> Body:
        tile = self.tiles.tile
        size = [tile, 2 * tile if data["big"] else tile]
        if "width" in data:
            size = [fixed(data["width"]), fixed(data["height"])]
        return Body([fixed(data["x"]), fixed(data["y"])], size)

    def step(self, step: Json) -> Json:
        for edit in step.get("tiles", []):
            self.tiles.rows[edit["row"]][edit["column"]] = edit["tile"]
        for body in self.bodies.values():
            body.stopped.clear()
        for move in step["moves"]:
            body = self.bodies[move["id"]] = self.resize(self.bodies[move["id"]], move)
            dx, dy, drop = fixed(move["dx"]), fixed(move["dy"]), move.get("drop", False)
            if self.classic:
                probe(self.tiles, body, dx, dy)
            else:
                sweep(self.tiles, body, X, dx, drop)
                sweep(self.tiles, body, Y, dy, drop)
        return {"bodies": [self.report(key) for key in sorted(self.bodies)]}

    def resize(self, body: Body, move: Json) -> Body:
        (width, height), tile = body.size, self.tiles.tile
        match move["resize"]:
            case "grow":
                resized = body.resized(width, max(height, 2 * tile))
            case "shrink":
                resized = body.resized(width, min(height, tile))
            case "to":
                resized = body.resized(fixed(move["width"]), fixed(move["height"]))
            case _:
                return body
        columns, rows = self.tiles.covered(body, X), self.tiles.covered(body, Y)
        fits = all(c in columns and r in rows for c, r in self.tiles.solids_under(resized))
        return resized if fits or self.classic else body

    def report(self, key: int) -> Json:
        body = self.bodies[key]
        return {
            "id": key,
            "x": body.position[X] / PIXEL,
            "y": body.position[Y] / PIXEL,
            "width": body.size[X] / PIXEL,
            "height": body.size[Y] / PIXEL,
            "left": "left" in body.stopped,
            "right": "right" in body.stopped,
            "floor": "bottom" in body.stopped,
            "ceiling": "top" in body.stopped,
            "struck": [
                {"side": side, "column": column, "row": row}
                for side in SIDE_ORDER
                for column, row in body.stopped.get(side, [])
                if self.tiles.contains(column, row)
            ],
        }
