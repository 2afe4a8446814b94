# Pooled bullets, which cast a ray over each step's flight.
extends Reference

const Fields = preload("fields.gd")
const Obstacles = preload("obstacles.gd")

var _capacity: int
var _obstacles := Obstacles.new()
var _bullets := {}


class Bullet:
	var origin: Vector3
	var direction: Vector3
	var speed: float
	var reach: float
	var flown := 0.0

	func _init(shot: Dictionary) -> void:
		origin = Fields.vector(shot.position)
		direction = Fields.vector(shot.direction).normalized()
		speed = shot.speed
		reach = shot["range"]

	func position() -> Vector3:
		return origin + direction * min(flown, reach)


func _init(_rules: String, setup: Dictionary) -> void:
	_capacity = int(setup.capacity)
	_obstacles.update(setup)


func step(input: Dictionary) -> Dictionary:
	_obstacles.update(input)
	var result := {"dropped": [], "hits": [], "expired": [], "bullets": []}
	for shot in input.fire:
		if _bullets.size() < _capacity:
			_bullets[int(shot.id)] = Bullet.new(shot)
		else:
			result.dropped.append(int(shot.id))
	for id in _bullets.keys():
		var bullet: Bullet = _bullets[id]
		var from := bullet.position()
		bullet.flown += bullet.speed * input.dt
		var obstacle := _obstacles.first_hit(from, bullet.position())
		if obstacle != Obstacles.NONE:
			result.hits.append({"id": id, "obstacle": obstacle})
			_bullets.erase(id)
		elif bullet.flown > bullet.reach:
			result.expired.append(id)
			_bullets.erase(id)
		else:
			result.bullets.append({"id": id, "position": Fields.list(bullet.position())})
	return result
