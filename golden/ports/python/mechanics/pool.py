"""A fixed set of objects, taken lowest slot first."""

import heapq
from collections import Counter

from plumbing import Json


class Pool:
    def __init__(self, rules: str, setup: Json) -> None:
        self.classic = rules == "classic"
        #: A heap, so that the lowest slot comes first.
        self.inactive = list(range(setup["capacity"]))
        self.ticket_in_slot: dict[int, int] = {}
        self.generations = Counter[int]()
        #: The slot and generation that each ticket was given.
        self.handles: dict[int, tuple[int, int]] = {}

    def step(self, step: Json) -> Json:
        operation = self.acquire if step["op"] == "acquire" else self.release
        slot = operation(step["ticket"])
        return {
            "ok": slot is not None,
            "slot": -1 if slot is None else slot,
            "tickets": sorted(self.ticket_in_slot.values()),
        }

    def acquire(self, ticket: int) -> int | None:
        if not self.inactive:
            return None
        slot = heapq.heappop(self.inactive)
        self.ticket_in_slot[slot] = ticket
        self.handles[ticket] = (slot, self.generations[slot])
        return slot

    def release(self, ticket: int) -> int | None:
        if ticket not in self.handles:
            return None
        slot, generation = self.handles[ticket]
        if slot not in self.ticket_in_slot:
            return None
        if not self.classic and generation != self.generations[slot]:
            return None
        del self.ticket_in_slot[slot]
        self.generations[slot] += 1
        heapq.heappush(self.inactive, slot)
        return slot
