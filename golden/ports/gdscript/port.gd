# Every mechanic on Godot 3, in the `godot` frame: +Y is up, and a node faces -Z.
# The features are listed in tickproof.toml.
extends "plumbing.gd"


func _mechanics() -> Dictionary:
	return {
		"detection": preload("mechanics/detection.gd"),
		"rotation": preload("mechanics/rotation.gd"),
		"pool": preload("mechanics/pool.gd"),
		"spawner": preload("mechanics/spawner.gd"),
		"projectiles": preload("mechanics/projectiles.gd"),
		"collision": preload("mechanics/collision.gd"),
		"chase": preload("mechanics/chase.gd"),
	}
