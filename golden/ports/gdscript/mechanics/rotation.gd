# Agents that turn about Y to face a point.
extends Reference

const Facing = preload("facing.gd")
const Fields = preload("fields.gd")

var _agents := {}


func _init(rules: String, setup: Dictionary) -> void:
	for data in setup.agents:
		_agents[int(data.id)] = Facing.new(rules, data, data.speed)


func step(input: Dictionary) -> Dictionary:
	var aligned := {}
	for aim in input.aims:
		aligned[int(aim.id)] = _agents[int(aim.id)].turn_toward(
			Fields.vector(aim.position), Fields.vector(aim.target), input.dt
		)
	var agents := []
	for id in _agents:
		agents.append({"id": id, "yaw": _agents[id].yaw, "aligned": aligned.get(id, false)})
	return {"agents": agents}
