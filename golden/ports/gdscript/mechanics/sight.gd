# What one observer makes of a target: its area, its line of sight and its cone.
extends Reference

const Fields = preload("fields.gd")
const Obstacles = preload("obstacles.gd")

var watching: bool

var _data: Dictionary
var _eye: Vector3
var _basis: Basis
var _offset: Vector3
var _axes_used := Vector3.ONE
var _looks_for: int
var _blocked_by: int


func _init(data: Dictionary) -> void:
	_data = data
	watching = data.watching
	if data.get("planar", false):
		_axes_used.y = 0
	_eye = Fields.vector(data.position)
	_offset = Fields.vector(data.offset) * _axes_used
	var forward := Fields.vector(data.forward) * _axes_used
	var vertical := forward.x == 0 and forward.z == 0
	_basis = Transform().looking_at(forward, Vector3.BACK if vertical else Vector3.UP).basis
	_looks_for = Fields.mask(data.get("looks_for", range(32)))
	_blocked_by = Fields.mask(data.get("blocked_by", range(32)))


# The way from the eye to a point, as this observer looks at it.
func toward(point: Vector3) -> Vector3:
	return (point - _eye) * _axes_used


func in_area(target: Dictionary, already_seen: bool) -> bool:
	if target.id == _data.id or (target.layers & _looks_for) == 0:
		return false
	var local: Vector3 = _basis.xform_inv(toward(target.position)) - _offset
	if already_seen and _within(local, "lose_range"):
		return true
	if _data.area == "sphere":
		return local.length() <= _data["range"]
	var half := Fields.vector(_data.half_extents)
	return AABB(-half, 2 * half).has_point(local)


# The share of a target's points that are visible, or 0 when too few are.
func detect(target: Dictionary, obstacles: Obstacles) -> float:
	if _within(toward(target.position), "close_radius"):
		return 1.0
	var bodies := [int(_data.id), target.id]
	var visible := 0.0
	for point in target.points:
		var way := toward(point)
		var in_cone: bool = rad2deg(way.angle_to(-_basis.z)) <= _data.fov / 2 or _data.fov == 360
		if in_cone and obstacles.first_hit(_eye, _eye + way, _blocked_by, bodies) == Obstacles.NONE:
			visible += 1
	# The array rounds the share to f32, which is what the threshold is.
	var share: float = PoolRealArray([visible / target.points.size()])[0]
	return share if share >= _data.get("threshold", 0) else 0.0


# Whether an optional radius is on, and reaches this far.
func _within(way: Vector3, radius: String) -> bool:
	return _data.get(radius, 0) > 0 and way.length() <= _data[radius]
