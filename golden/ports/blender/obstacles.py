"""Obstacles as BVH trees and spheres."""

from itertools import product

from mathutils import Quaternion, Vector, geometry
from mathutils.bvhtree import BVHTree
from plumbing import Json

BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


class Surface:
    def __init__(self, tree: BVHTree) -> None:
        self.tree = tree

    def blocks(self, start: Vector, end: Vector) -> bool:
        way = end - start
        location, _normal, _face, _distance = self.tree.ray_cast(start, way, way.length)
        return location is not None


class Sphere:
    def __init__(self, center: Vector, radius: float) -> None:
        self.center = center
        self.radius = radius

    def blocks(self, start: Vector, end: Vector) -> bool:
        # `intersect_line_sphere` squares the coordinates in f32, so give it small ones.
        start, end = start - self.center, end - self.center
        points = geometry.intersect_line_sphere(start, end, Vector(), self.radius)
        return any(point is not None for point in points)


def triples(flat: list[float]) -> list[list[float]]:
    return [flat[i : i + 3] for i in range(0, len(flat), 3)]


def build(data: Json) -> Surface | Sphere:
    match data["shape"]:
        case "box":
            x, y, z, w = data["rotation"]
            # mathutils puts w first.
            rotation = Quaternion((w, x, y, z)).normalized()
            offsets = product(*((-half, half) for half in data["half_extents"]))
            corners = [Vector(data["center"]) + rotation @ Vector(offset) for offset in offsets]
            return Surface(BVHTree.FromPolygons(corners, BOX_FACES))
        case "mesh":
            vertices, faces = triples(data["vertices"]), triples(data["indices"])
            return Surface(BVHTree.FromPolygons(vertices, faces, all_triangles=True))
        case "sphere":
            return Sphere(Vector(data["center"]), data["radius"])
    raise ValueError(f"no obstacle of shape {data['shape']}")
