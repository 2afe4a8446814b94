"""Pooled bullets, swept along a path that is fixed when they are fired."""

from collections.abc import Iterable

from plumbing import Json

from .maths import Vector, add, length, normalize, rounded, scale, stored_position, sub, vector
from .obstacles import TIE, Obstacle, first_obstacle


class Bullet:
    def __init__(self, shot: Json) -> None:
        self.origin = vector(shot["position"])
        self.unit = normalize(vector(shot["direction"]))
        self.speed: float = shot["speed"]
        self.range: float = shot["range"]
        self.end = rounded(self.point_at(self.range))
        self.flown = 0.0

    def point_at(self, distance: float) -> Vector:
        return add(self.origin, scale(self.unit, distance))

    def fly(self, dt: float, obstacles: Iterable[Obstacle]) -> int | None:
        """Flies for one step, and returns the id of the obstacle that it hits."""
        before, self.flown = self.flown, self.flown + self.speed * dt
        path = length(sub(self.end, self.origin))
        return first_obstacle(
            (t * path, obstacle.id)
            for obstacle in obstacles
            for t in obstacle.shape.crossings(self.origin, self.end)
            if before <= t * path * TIE < self.flown
        )


class Projectiles:
    def __init__(self, _rules: str, setup: Json) -> None:
        self.capacity: int = setup["capacity"]
        self.obstacles = {data["id"]: Obstacle(data) for data in setup["obstacles"]}
        self.bullets: dict[int, Bullet] = {}

    def step(self, step: Json) -> Json:
        for key in step["remove"]:
            self.obstacles.pop(key, None)
        self.obstacles.update((data["id"], Obstacle(data)) for data in step["obstacles"])

        dropped = []
        for shot in step["fire"]:
            if len(self.bullets) < self.capacity:
                self.bullets[shot["id"]] = Bullet(shot)
            else:
                dropped.append(shot["id"])

        hits, expired, flying = [], [], []
        for key in sorted(self.bullets):
            bullet = self.bullets.pop(key)
            obstacle = bullet.fly(step["dt"], self.obstacles.values())
            if obstacle is not None:
                hits.append({"id": key, "obstacle": obstacle})
            elif bullet.flown > bullet.range:
                expired.append(key)
            else:
                self.bullets[key] = bullet
                position = stored_position(bullet.point_at(bullet.flown))
                flying.append({"id": key, "position": position})
        return {"dropped": sorted(dropped), "hits": hits, "expired": expired, "bullets": flying}
