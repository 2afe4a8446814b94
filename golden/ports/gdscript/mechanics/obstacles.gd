# The obstacles of a case, as static bodies in a physics space of their own.
extends Reference

const Fields = preload("fields.gd")
const NONE = -1
const ALL_LAYERS = 0xFFFFFFFF

var _space := PhysicsServer.space_create()
var _bodies := {}  # RIDs, by id
var _shapes := {}  # By id. A shape lives only while something holds it.


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for body in _bodies.values():
			PhysicsServer.free_rid(body)
		PhysicsServer.free_rid(_space)


# Applies the `remove` and `obstacles` of a setup or a step.
func update(changes: Dictionary) -> void:
	for id in changes.get("remove", []):
		_remove(int(id))
	for data in changes.obstacles:
		# A body that is moved gets there in the next physics frame. A new one is there at once.
		_remove(int(data.id))
		_add(data)


# The id of the first obstacle from one point to the other, or NONE.
func first_hit(from: Vector3, to: Vector3, mask := ALL_LAYERS, ignored := []) -> int:
	var exclude := []
	for id in ignored:
		if _bodies.has(id):
			exclude.append(_bodies[id])
	var hit := PhysicsServer.space_get_direct_state(_space).intersect_ray(from, to, exclude, mask)
	return _bodies.keys()[_bodies.values().find(hit.rid)] if hit else NONE


func _remove(id: int) -> void:
	if _bodies.has(id):
		PhysicsServer.free_rid(_bodies[id])
		_bodies.erase(id)
		_shapes.erase(id)


func _add(data: Dictionary) -> void:
	var shape := _shape(data)
	var body := PhysicsServer.body_create(PhysicsServer.BODY_MODE_STATIC)
	PhysicsServer.body_add_shape(body, shape.get_rid())
	PhysicsServer.body_set_state(body, PhysicsServer.BODY_STATE_TRANSFORM, _placement(data))
	PhysicsServer.body_set_collision_layer(body, Fields.mask(data.get("layers", [0])))
	PhysicsServer.body_set_space(body, _space)
	_bodies[int(data.id)] = body
	_shapes[int(data.id)] = shape


func _shape(data: Dictionary) -> Shape:
	var shape
	match data.shape:
		"box":
			shape = BoxShape.new()
			shape.extents = Fields.vector(data.half_extents)
		"sphere":
			shape = SphereShape.new()
			shape.radius = data.radius
		"capsule":
			shape = CapsuleShape.new()
			shape.radius = data.radius
			shape.height = Fields.vector(data.a).distance_to(Fields.vector(data.b))
		"mesh":
			var faces := PoolVector3Array()
			for index in data.indices:
				faces.append(Fields.vector(data.vertices, 3 * int(index)))
			shape = ConcavePolygonShape.new()
			shape.set_faces(faces)
	return shape


func _placement(data: Dictionary) -> Transform:
	match data.shape:
		"box":
			var q: Array = data.rotation
			var basis := Basis(Quat(q[0], q[1], q[2], q[3]).normalized())
			return Transform(basis, Fields.vector(data.center))
		"sphere":
			return Transform(Basis(), Fields.vector(data.center))
		"capsule":
			var a := Fields.vector(data.a)
			var b := Fields.vector(data.b)
			return Transform(_along(b - a), (a + b) / 2)
	return Transform()


# In Godot 3, a capsule lies along its own Z.
func _along(axis: Vector3) -> Basis:
	if axis == Vector3.ZERO:
		return Basis()
	var up := Vector3.RIGHT if axis.abs().max_axis() == Vector3.AXIS_Y else Vector3.UP
	return Transform().looking_at(axis, up).basis
