import {
  BoxGeometry,
  BufferGeometry,
  DoubleSide,
  Float32BufferAttribute,
  Layers,
  Mesh,
  MeshBasicMaterial,
  Object3D,
  Raycaster,
  Sphere,
  Vector3,
} from "three";

// With the default material, a ray passes through back faces.
const MATERIAL = new MeshBasicMaterial({ side: DoubleSide });

export const ALL_LAYERS = layersOf([...Array(32).keys()]);

export function layersOf(list) {
  const layers = new Layers();
  layers.disableAll();
  for (const layer of list) layers.enable(layer);
  return layers;
}

/** A true sphere. The flat faces of a `SphereGeometry` lie too far inside it. */
class Ball extends Object3D {
  constructor(center, radius) {
    super();
    this.sphere = new Sphere(new Vector3(...center), radius);
  }

  raycast({ ray, far }, hits) {
    const distance = ray.intersectSphere(this.sphere, new Vector3())?.distanceTo(ray.origin);
    if (distance <= far) hits.push({ distance, object: this });
  }
}

function build(data) {
  switch (data.shape) {
    case "box": {
      const box = new Mesh(new BoxGeometry(...data.half_extents.map((half) => 2 * half)), MATERIAL);
      box.position.fromArray(data.center);
      box.quaternion.fromArray(data.rotation).normalize();
      // Nothing is rendered, so nothing else would do this.
      box.updateMatrixWorld();
      return box;
    }
    case "mesh": {
      const geometry = new BufferGeometry().setIndex(data.indices);
      geometry.setAttribute("position", new Float32BufferAttribute(data.vertices, 3));
      return new Mesh(geometry, MATERIAL);
    }
    case "sphere":
      return new Ball(data.center, data.radius);
    default:
      throw new Error(`no obstacle of shape ${data.shape}`);
  }
}

/** The obstacles of a case, and rays cast among them. */
export class Obstacles {
  #objects = new Map();
  #raycaster = new Raycaster();

  /** Applies the `remove` and `obstacles` of a setup or a step. */
  update({ remove = [], obstacles }) {
    for (const id of remove) this.#objects.delete(id);
    for (const data of obstacles) {
      const object = build(data);
      object.userData.id = data.id;
      object.layers = layersOf(data.layers ?? [0]);
      this.#objects.set(data.id, object);
    }
  }

  /** The id of the first obstacle within `distance` along a unit `direction`, if there is one. */
  firstHit(origin, direction, distance, layers = ALL_LAYERS, ignored = []) {
    this.#raycaster.set(origin, direction);
    this.#raycaster.far = distance;
    this.#raycaster.layers = layers;
    const hits = this.#raycaster.intersectObjects([...this.#objects.values()]);
    return hits.map((hit) => hit.object.userData.id).find((id) => !ignored.includes(id));
  }
}
