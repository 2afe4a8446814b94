"""Who sees whom."""

import math

from mathutils import Vector
from obstacles import Sphere, Surface, build
from plumbing import Json


class Observer:
    def __init__(self, data: Json) -> None:
        self.data = data
        self.eye = Vector(data["position"])
        self.forward = Vector(data["forward"])
        self.to_local = self.forward.to_track_quat("-Y", "Z").inverted()

    def in_area(self, position: Vector) -> bool:
        local = self.to_local @ (position - self.eye) - Vector(self.data["offset"])
        if self.data["area"] == "sphere":
            return bool(local.length <= self.data["range"])
        return all(abs(x) <= half for x, half in zip(local, self.data["half_extents"], strict=True))

    def in_cone(self, position: Vector) -> bool:
        angle = self.forward.angle(position - self.eye, 0)
        return bool(math.degrees(angle) <= self.data["fov"] / 2 or self.data["fov"] == 360)


class Detection:
    def __init__(self, rules: str, setup: Json) -> None:
        self.classic = rules == "classic"
        self.observers: dict[int, Observer] = {}
        self.targets: dict[int, Vector] = {}
        self.obstacles: dict[int, Surface | Sphere] = {}
        #: For each observer, the targets whose last signal was "detected".
        self.detected: dict[int, set[int]] = {}
        self.seen: dict[int, set[int]] = {}
        self.put(setup)

    def step(self, step: Json) -> Json:
        for key in step["remove"]:
            for table in (self.observers, self.targets, self.obstacles, self.detected, self.seen):
                table.pop(key, None)
            for detected in self.detected.values():
                detected.discard(key)
        self.put(step)
        return {"observers": [self.look(key) for key in self.observers]}

    def put(self, changes: Json) -> None:
        self.observers.update((data["id"], Observer(data)) for data in changes["observers"])
        self.targets.update((data["id"], Vector(data["position"])) for data in changes["targets"])
        self.obstacles.update((data["id"], build(data)) for data in changes["obstacles"])

    def look(self, key: int) -> Json:
        observer = self.observers[key]
        in_area = {other for other, at in self.targets.items() if observer.in_area(at)} - {key}
        detected = self.detected.get(key, set()) if self.classic else set()
        if observer.data["watching"]:
            detected = detected - in_area | {other for other in in_area if self.sees(key, other)}
        before = self.seen.get(key, set())
        self.detected[key], self.seen[key] = detected, set(detected)
        return {
            "id": key,
            "in_area": list(in_area),
            "seen": list(detected),
            "gained": list(detected - before),
            "lost": list(before - detected),
        }

    def sees(self, key: int, target: int) -> bool:
        observer, position = self.observers[key], self.targets[target]
        return observer.in_cone(position) and not any(
            obstacle.blocks(observer.eye, position)
            for owner, obstacle in self.obstacles.items()
            if owner not in (key, target)
        )
