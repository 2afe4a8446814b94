# Between the lists of a request and Godot's own types.


static func vector(list: Array, start := 0) -> Vector3:
	return Vector3(list[start], list[start + 1], list[start + 2])


static func list(v: Vector3) -> Array:
	return [v.x, v.y, v.z]


static func mask(layers: Array) -> int:
	var bits := 0
	for layer in layers:
		bits |= 1 << int(layer)
	return bits
