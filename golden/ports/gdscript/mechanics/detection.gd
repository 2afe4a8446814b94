# Who sees whom, from one pass to the next.
extends Reference

const Fields = preload("fields.gd")
const Obstacles = preload("obstacles.gd")
const Sight = preload("sight.gd")

var observers := {}
var targets := {}

var _classic: bool
var _obstacles := Obstacles.new()


func _init(rules: String, setup: Dictionary) -> void:
	_classic = rules == "classic"
	_update(setup)


func step(input: Dictionary) -> Dictionary:
	_update(input)
	var reports := []
	for id in observers:
		reports.append(_look(id, observers[id]))
	return {"observers": reports}


# JSON gives every number as a float, and the keys 1 and 1.0 differ, so ids are made ints.
func _update(changes: Dictionary) -> void:
	for id in changes.get("remove", []):
		observers.erase(int(id))
		targets.erase(int(id))
		for observer in observers.values():
			observer.detected.erase(int(id))
	for data in changes.get("observers", []):
		if not observers.has(int(data.id)):
			# `detected` holds the targets whose last signal was "detected", each with its share.
			observers[int(data.id)] = {"detected": {}, "seen": []}
		observers[int(data.id)].sight = Sight.new(data)
	for data in changes.targets:
		targets[int(data.id)] = _target(data)
	_obstacles.update(changes)


func _target(data: Dictionary) -> Dictionary:
	var position := Fields.vector(data.position)
	var samples: Array = data.get("samples", [])
	var points := [] if samples else [position]
	for start in range(0, samples.size(), 3):
		points.append(position + Fields.vector(samples, start))
	var layers := Fields.mask(data.get("layers", [0]))
	return {"id": int(data.id), "position": position, "points": points, "layers": layers}


func _look(id: int, observer: Dictionary) -> Dictionary:
	var detected: Dictionary = observer.detected
	var report := {"id": id, "in_area": [], "gained": [], "lost": [], "visible": []}
	for target in targets.values():
		if observer.sight.in_area(target, detected.has(target.id)):
			report.in_area.append(target.id)
	if not _classic:
		detected.clear()
	if observer.sight.watching:
		for target in report.in_area:
			detected[target] = observer.sight.detect(targets[target], _obstacles)
			if detected[target] == 0:
				detected.erase(target)

	for target in detected:
		report.visible.append({"id": target, "share": detected[target]})
		if not target in observer.seen:
			report.gained.append(target)
	for target in observer.seen:
		if not detected.has(target):
			report.lost.append(target)
	observer.seen = detected.keys()
	report.seen = observer.seen
	return report
