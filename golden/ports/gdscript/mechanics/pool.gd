# A fixed set of objects, taken lowest slot first.
extends Reference

const INACTIVE = -1

var _classic: bool
var _tickets := []  # By slot
var _generations := []  # By slot
var _handles := {}  # By ticket


func _init(rules: String, setup: Dictionary) -> void:
	_classic = rules == "classic"
	for _slot in int(setup.capacity):
		_tickets.append(INACTIVE)
		_generations.append(0)


func step(input: Dictionary) -> Dictionary:
	var ticket := int(input.ticket)
	var slot := _acquire(ticket) if input.op == "acquire" else _release(ticket)
	var active := []
	for carried in _tickets:
		if carried != INACTIVE:
			active.append(carried)
	return {"ok": slot >= 0, "slot": slot, "tickets": active}


func _acquire(ticket: int) -> int:
	var slot := _tickets.find(INACTIVE)
	if slot >= 0:
		_tickets[slot] = ticket
		_handles[ticket] = {"slot": slot, "generation": _generations[slot]}
	return slot


func _release(ticket: int) -> int:
	if not _handles.has(ticket):
		return -1
	var slot: int = _handles[ticket].slot
	var stale: bool = _handles[ticket].generation != _generations[slot]
	if _tickets[slot] == INACTIVE or (stale and not _classic):
		return -1
	_tickets[slot] = INACTIVE
	_generations[slot] += 1
	return slot
