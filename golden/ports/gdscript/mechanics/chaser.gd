# One agent of a chase.
extends Reference

const Facing = preload("facing.gd")
const Fields = preload("fields.gd")

var position: Vector3
var facing: Facing

var _classic: bool
var _data: Dictionary
var _velocity := Vector3.ZERO


func _init(rules: String, data: Dictionary) -> void:
	position = Fields.vector(data.position)
	facing = Facing.new(rules, data, data.turn_speed)
	_classic = rules == "classic"
	_data = data


func as_observer() -> Dictionary:
	var observer := _data.duplicate()
	observer.position = Fields.list(position)
	observer.forward = Fields.list(facing.forward())
	observer.area = "sphere"
	observer.offset = [0, 0, 0]
	observer.watching = true
	return observer


func stop() -> void:
	_velocity = Vector3.ZERO


func move(destination: Vector3, dt: float) -> void:
	var ahead := Plane(Vector3.UP, 0).project(destination - position)
	var speed: float = 0.0 if ahead.length() <= _data.stop_radius else _data.move_speed
	var blend: float = _data.smoothing if _classic else 1 - pow(1 - _data.smoothing, 60 * dt)
	_velocity = _velocity.linear_interpolate(ahead.normalized() * speed, blend)
	position += _velocity * dt
