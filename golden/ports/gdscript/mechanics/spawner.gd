# Targets on spawn points, which a timer brings back.
extends Reference

const TIME_SLACK = 1.0 + 1.0 / (1 << 23)

var _classic: bool
var _setup: Dictionary
var _occupancy := []
var _inactive := 0
var _time := 0.0
var _firings := 0


func _init(rules: String, setup: Dictionary) -> void:
	_classic = rules == "classic"
	_setup = setup
	for _point in int(setup.points):
		_occupancy.append(1)


func step(input: Dictionary) -> Dictionary:
	for point in input.hit:
		if _occupancy[int(point)] > 0:
			_occupancy[int(point)] -= 1
			_inactive += 1
	_time += input.dt
	var spawned := []
	while _setup.delay + _firings * _setup.interval <= _time * TIME_SLACK:
		if _inactive > 0:
			spawned.append(_spawn(int(_setup.draws[_firings % _setup.draws.size()])))
		_firings += 1
	return {"spawned": spawned, "occupancy": _occupancy.duplicate()}


func _spawn(draw: int) -> int:
	var points := []
	for point in _occupancy.size():
		if _classic or _occupancy[point] == 0:
			points.append(point)
	var chosen: int = points[draw % points.size()]
	_occupancy[chosen] += 1
	_inactive -= 1
	return chosen
