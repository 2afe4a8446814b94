# Boxes on a tile map, in pixels with y down. A GDScript float is a double, which holds every
# 256th of a pixel exactly. A Vector2 does not, so none is used.
extends Reference

const GRAIN = 1.0 / 256
const LIMIT = 2000000.0
const FLAGS = {"x": ["left", "right"], "y": ["ceiling", "floor"]}

var _classic: bool
var _tile: float
var _map: Array
var _bodies := {}


func _init(rules: String, setup: Dictionary) -> void:
	_classic = rules == "classic"
	_tile = setup.tile
	_map = setup.map
	for body in setup.bodies:
		var height := 2 * _tile if body.big else _tile
		var id := int(body.id)
		_bodies[id] = {"id": id, "x": _snap(body.x), "y": _snap(body.y), "height": height}


func step(input: Dictionary) -> Dictionary:
	for edit in input.get("tiles", []):
		var row: String = _map[int(edit.row)]
		row[int(edit.column)] = edit.tile
		_map[int(edit.row)] = row
	for body in _bodies.values():
		for flag in FLAGS.x + FLAGS.y:
			body[flag] = false
	for move in input.moves:
		var body: Dictionary = _bodies[int(move.id)]
		if move.resize != "none":
			_resize(body, 2 * _tile if move.resize == "grow" else _tile)
		if _classic:
			_probe(body, _snap(move.dx), _snap(move.dy))
		else:
			var lands: bool = move.dy > 0 and not move.get("drop", false)
			_sweep(body, "x", _snap(move.dx), "#")
			_sweep(body, "y", _snap(move.dy), "#-" if lands else "#")
	return {"bodies": _bodies.values().duplicate(true)}


func _snap(pixels: float) -> float:
	return round(pixels / GRAIN) * GRAIN


func _line(p: float) -> int:
	return int(floor(p / _tile))


# The columns or rows that a span overlaps.
func _covered(start: float, size: float) -> Array:
	return range(_line(start), _line(start + size - GRAIN) + 1)


# Whether one of the tiles where these columns and rows meet is among `kinds`.
func _solid(columns: Array, rows: Array, kinds := "#") -> bool:
	for row in rows:
		for column in columns:
			var inside: bool = row >= 0 and row < _map.size() and column >= 0
			if inside and column < _map[row].length() and _map[row][column] in kinds:
				return true
	return false


# GDScript's own `clamp` would round to f32.
func _limited(p: float) -> float:
	return p if abs(p) <= LIMIT else sign(p) * LIMIT


func _resize(body: Dictionary, height: float) -> void:
	var y := _limited(body.y + body.height - height)
	var entered := range(_line(y), _line(body.y))
	if _classic or not _solid(_covered(body.x, _tile), entered):
		body.y = y
		body.height = height


func _column(p: float) -> int:
	return int(clamp(_line(p), 0, _map[0].length() - 1))


func _row(p: float) -> int:
	return int(clamp(_line(p), 0, _map.size() - 1))


func _gap(p: float, line: int) -> float:
	return abs(_tile - abs(p - line * _tile))


# The `classic` move, which looks only at where the body would land.
func _probe(body: Dictionary, dx: float, dy: float) -> void:
	if dx != 0:
		var rows := [_row(body.y), _row(body.y + body.height / 2 - 1), _row(body.y + body.height - 1)]
		var left := _column(body.x + dx)
		var right := _column(body.x + dx + _tile - 1)
		if _solid([right], rows):
			dx = _gap(body.x, right)
			body.right = true
		elif _solid([left], rows):
			dx = -_gap(body.x, left)
			body.left = true
		body.x = _limited(body.x + dx)

	var columns := [_column(body.x), _column(body.x + _tile - 1)]
	var above := _row(body.y + dy)
	var below := _row(body.y + dy + body.height - 1)
	if _solid(columns, [above]):
		dy = -_gap(body.y, above)
		body.ceiling = true
	if _solid(columns, [below]):
		dy = _gap(body.y + body.height - _tile, below)
		body["floor"] = true
	body.y = _limited(body.y + dy)


# The `corrected` move along one axis, through each line of tiles in its way.
func _sweep(body: Dictionary, axis: String, distance: float, kinds: String) -> void:
	var sideways := axis == "x"
	var size: float = _tile if sideways else body.height
	var across := _covered(body.y, body.height) if sideways else _covered(body.x, _tile)
	var onward := distance > 0
	var way := 1 if onward else -1
	var edge: float = body[axis] + size - GRAIN if onward else body[axis]
	for line in range(_line(edge) + way, _line(edge + distance) + way, way):
		if _solid([line], across, kinds) if sideways else _solid(across, [line], kinds):
			distance = (line * _tile - size if onward else (line + 1) * _tile) - body[axis]
			body[FLAGS[axis][int(onward)]] = true
			break
	body[axis] = _limited(body[axis] + distance)
