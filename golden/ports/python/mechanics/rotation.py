"""Turning about Z to face a point."""

import math

from plumbing import Json

from .maths import Vector, f32, vector

PI_F32 = f32(math.pi)


def stored(yaw: float) -> float:
    if abs(yaw) > PI_F32:
        yaw = math.remainder(yaw, math.tau)
    yaw = f32(yaw)
    return PI_F32 if yaw == -PI_F32 else yaw


class Facing:
    """An agent's yaw and how it turns."""

    def __init__(self, rules: str, agent: Json, speed: float) -> None:
        self.classic = rules == "classic"
        self.yaw = stored(agent["yaw"])
        self.speed = speed
        self.smooth: bool = agent["smooth"]
        self.turn_rate: float = agent.get("turn_rate", 0)
        self.aligned_within: float = agent.get("aligned_within", -1)

    def forward(self) -> Vector:
        return (math.sin(self.yaw), -math.cos(self.yaw), 0.0)

    def turn_toward(self, position: Vector, target: Vector, dt: float) -> bool:
        """Turns for one step, and says whether the agent is then aligned."""
        dx, dy = target[0] - position[0], target[1] - position[1]
        if dx == 0 and dy == 0:
            return False
        fx, fy, _ = self.forward()
        angle = math.atan2(fx * dy - fy * dx, fx * dx + fy * dy)
        if angle < -math.pi + 1e-5:
            angle += math.tau
        turn = self.part_of(angle, dt)
        self.yaw = stored(self.yaw + turn)
        return abs(angle - turn) <= self.aligned_within

    def part_of(self, angle: float, dt: float) -> float:
        if self.turn_rate > 0:
            return max(-self.turn_rate * dt, min(self.turn_rate * dt, angle))
        if not self.smooth:
            return angle
        if self.classic:
            return angle * min(1, self.speed * dt * 60)
        return angle * (1 - math.exp(-self.speed * dt))


class Rotation:
    def __init__(self, rules: str, setup: Json) -> None:
        self.agents = {data["id"]: Facing(rules, data, data["speed"]) for data in setup["agents"]}

    def step(self, step: Json) -> Json:
        aligned = {}
        for aim in step["aims"]:
            aligned[aim["id"]] = self.agents[aim["id"]].turn_toward(
                vector(aim["position"]), vector(aim["target"]), step["dt"]
            )
        return {
            "agents": [
                {"id": key, "yaw": self.agents[key].yaw, "aligned": aligned.get(key, False)}
                for key in sorted(self.agents)
            ]
        }
