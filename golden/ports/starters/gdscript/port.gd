# A tickproof port for Godot 3. Add a mechanic, then run `tickproof check` in this folder.
#
# A mechanic is a script:
#
#     extends Reference
#     func _init(rules: String, setup: Dictionary) -> void: ...
#     func step(input: Dictionary) -> Dictionary: ...
#
# `tickproof export --name rotation/worked-example` shows what it is given, and
# `tickproof run --frame godot rotation/worked-example` shows what it should return.
extends "plumbing.gd"


func _mechanics() -> Dictionary:
	return {
		# "rotation": preload("rotation.gd"),
	}
