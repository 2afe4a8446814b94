# Perception, then movement, then rotation.
extends Reference

const Chaser = preload("chaser.gd")
const Detection = preload("detection.gd")
const Fields = preload("fields.gd")

var _agents := {}
var _detection: Detection


func _init(rules: String, setup: Dictionary) -> void:
	for data in setup.agents:
		_agents[int(data.id)] = Chaser.new(rules, data)
	_detection = Detection.new("corrected", setup)


func step(input: Dictionary) -> Dictionary:
	var changes := {"remove": [], "observers": []}
	changes.targets = input.targets
	changes.obstacles = input.obstacles
	for id in input.remove:
		if not _agents.has(int(id)):
			changes.remove.append(id)
	for agent in _agents.values():
		changes.observers.append(agent.as_observer())
	var orders := {}
	for order in input.orders:
		orders[int(order.id)] = Fields.vector(order.destination)
	var agents := []
	for report in _detection.step(changes).observers:
		agents.append(_act(report.id, _nearest(report.id, report.seen), orders, input.dt))
	return {"agents": agents}


func _act(id: int, target: Dictionary, orders: Dictionary, dt: float) -> Dictionary:
	var agent: Chaser = _agents[id]
	var destination = orders.get(id, target.get("position"))
	if destination == null:
		agent.stop()
	else:
		agent.move(destination, dt)
	var aligned := not target.empty() and agent.facing.turn_toward(agent.position, target.position, dt)
	return {
		"id": id,
		"position": Fields.list(agent.position),
		"yaw": agent.facing.yaw,
		"chasing": target.get("id", -1),
		"aligned": aligned,
	}


# The nearest of the targets that an agent sees, or an empty dictionary.
func _nearest(agent: int, seen: Array) -> Dictionary:
	var nearest := {}
	var least := INF
	for id in seen:
		var target: Dictionary = _detection.targets[id]
		var distance: float = _detection.observers[agent].sight.toward(target.position).length()
		if distance < least or (distance == least and id < nearest.id):
			nearest = target
			least = distance
	return nearest
