# An agent's yaw, and how it turns.
extends Reference

var yaw: float

var _classic: bool
var _data: Dictionary
var _speed: float


func _init(rules: String, data: Dictionary, speed: float) -> void:
	yaw = data.yaw
	_classic = rules == "classic"
	_data = data
	_speed = speed


func forward() -> Vector3:
	return Vector3.FORWARD.rotated(Vector3.UP, yaw)


# Turns for one step, and says whether the agent is then aligned.
func turn_toward(position: Vector3, target: Vector3, dt: float) -> bool:
	var way := Plane(Vector3.UP, 0).project(target - position)
	if way == Vector3.ZERO:
		return false
	var goal := Transform().looking_at(way, Vector3.UP).basis.get_euler().y
	var angle := wrapf(goal - yaw, -PI, PI)
	var rate: float = _data.get("turn_rate", 0)
	var turn := move_toward(0, angle, rate * dt) if rate > 0 else angle * _share(dt)
	yaw = wrapf(yaw + turn, -PI, PI)
	return abs(angle - turn) <= _data.get("aligned_within", -1)


func _share(dt: float) -> float:
	if not _data.smooth:
		return 1.0
	return min(1, _speed * dt * 60) if _classic else 1 - exp(-_speed * dt)
