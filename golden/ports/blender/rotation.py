"""Turning about Z to face a point, with quaternions."""

import math

from mathutils import Quaternion, Vector
from plumbing import Json


class Agent:
    def __init__(self, rules: str, data: Json) -> None:
        self.classic = rules == "classic"
        self.data = data
        self.rotation = Quaternion((0, 0, 1), data["yaw"])

    def turn_toward(self, way: Vector, dt: float) -> None:
        way.z = 0
        if way.length > 0:
            goal = way.to_track_quat("-Y", "Z")
            self.rotation = self.rotation.slerp(goal, self.share(goal, dt)).normalized()

    def share(self, goal: Quaternion, dt: float) -> float:
        rate: float = self.data.get("turn_rate", 0)
        speed: float = self.data["speed"]
        if rate > 0:
            angle: float = abs(self.rotation.rotation_difference(goal).to_euler().z)
            return 1 if angle <= rate * dt else rate * dt / angle
        if not self.data["smooth"]:
            return 1
        return min(1, speed * dt * 60) if self.classic else 1 - math.exp(-speed * dt)


class Rotation:
    def __init__(self, rules: str, setup: Json) -> None:
        self.agents = {data["id"]: Agent(rules, data) for data in setup["agents"]}

    def step(self, step: Json) -> Json:
        for aim in step["aims"]:
            way = Vector(aim["target"]) - Vector(aim["position"])
            self.agents[aim["id"]].turn_toward(way, step["dt"])
        yaws = {key: agent.rotation.to_euler().z for key, agent in self.agents.items()}
        return {"agents": [{"id": key, "yaw": yaw} for key, yaw in yaws.items()]}
