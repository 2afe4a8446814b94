"""Targets on spawn points, which a timer brings back."""

from plumbing import Json

from .maths import TIME_SLACK


class Spawner:
    def __init__(self, rules: str, setup: Json) -> None:
        self.classic = rules == "classic"
        self.delay: float = setup["delay"]
        self.interval: float = setup["interval"]
        self.draws: list[int] = setup["draws"]
        self.occupancy: list[int] = [1] * setup["points"]
        self.inactive = 0
        self.time = 0.0
        self.firings = 0

    def step(self, step: Json) -> Json:
        for point in step["hit"]:
            if self.occupancy[point] > 0:
                self.occupancy[point] -= 1
                self.inactive += 1
        self.time += step["dt"]
        spawned = []
        while self.delay + self.firings * self.interval <= self.time * TIME_SLACK:
            if self.inactive > 0:
                spawned.append(self.spawn(self.draws[self.firings % len(self.draws)]))
            self.firings += 1
        return {"spawned": spawned, "occupancy": list(self.occupancy)}

    def spawn(self, draw: int) -> int:
        points = [point for point, count in enumerate(self.occupancy) if self.classic or count == 0]
        point = points[draw % len(points)]
        self.occupancy[point] += 1
        self.inactive -= 1
        return point
