//! Whether, and where, a segment meets a capsule. A sphere is a capsule whose ends coincide.

use std::cmp::Ordering;

use glam::{DVec3, Vec3};

/// All points within `radius` of the axis from `a` to `b`.
#[derive(Clone, Copy, Debug)]
pub struct Capsule {
    /// One end of the axis.
    pub a: Vec3,
    /// The other end.
    pub b: Vec3,
    /// The radius.
    pub radius: f32,
}

impl Capsule {
    /// Whether the segment comes closer to the axis than the radius, with an end outside.
    pub fn blocks(&self, from: Vec3, to: Vec3) -> bool {
        let (p, q) = (from.as_dvec3(), to.as_dvec3());
        let (a, b, radius) = self.widened();
        match (compare(p, a, b, radius), compare(q, a, b, radius)) {
            (start, end) if from == to || (start.is_le() && end.is_le()) => false,
            (Ordering::Less, _) | (_, Ordering::Less) => true,
            _ => {
                compare(a, p, q, radius).is_lt()
                    || compare(b, p, q, radius).is_lt()
                    || nearest_to_line(q - p, a - p, b - a)
                        .is_some_and(|t| compare((q - p) * t, a - p, b - p, radius).is_lt())
            }
        }
    }

    /// How far along a segment that it [`blocks`](Self::blocks), 0 to 1, the way in and the way
    /// out are. An end that is strictly inside leaves one of them out.
    pub fn crossings(&self, from: Vec3, to: Vec3) -> [Option<f64>; 2] {
        let (p, q) = (from.as_dvec3(), to.as_dvec3());
        let (a, b, radius) = self.widened();
        let (path, axis, squared) = (q - p, b - a, radius * radius);

        let ends = [a, b].map(|center| roots(path, center - p, squared));
        // Crossing with the axis turns the cylinder's equation into a sphere's.
        let side = roots(path.cross(axis), (a - p).cross(axis), squared * axis.length_squared());
        let along_axis =
            |t: &f64| (0.0..=axis.length_squared()).contains(&(path * *t - (a - p)).dot(axis));
        let meetings = ends.into_iter().flatten().flatten();
        let meetings = meetings.chain(side.into_iter().flatten().filter(along_axis));
        let span = meetings.map(|t| (t, t)).reduce(|x, y| (x.0.min(y.0), x.1.max(y.1)));
        let (entry, exit) = span.unwrap_or_else(|| self.touch(p, path));

        [(p, entry, 0.0), (q, exit, 1.0)].map(|(end, t, at_end)| match compare(end, a, b, radius) {
            Ordering::Less => None,
            Ordering::Equal => Some(at_end),
            Ordering::Greater => Some(t.clamp(0.0, 1.0)),
        })
    }

    /// Where a path grazes the surface so finely that rounding lost both roots.
    #[cold]
    fn touch(&self, start: DVec3, path: DVec3) -> (f64, f64) {
        let (a, b, _) = self.widened();
        let (a, b) = (a - start, b - start);
        let project = |point: DVec3| (point.dot(path) / path.length_squared()).clamp(0.0, 1.0);
        let gap = |t: f64| {
            let along = ((path * t - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0);
            (path * t - if a == b { a } else { a + (b - a) * along }).length_squared()
        };
        let others =
            [project(a), project(b), 1.0].into_iter().chain(nearest_to_line(path, a, b - a));
        let nearest = others.fold(0.0, |best, t| if gap(t) < gap(best) { t } else { best });
        (nearest, nearest)
    }

    fn widened(&self) -> (DVec3, DVec3, f64) {
        (self.a.as_dvec3(), self.b.as_dvec3(), f64::from(self.radius))
    }
}

/// Compares a point's distance from a segment with `radius`. No division, so ties stay ties.
fn compare(point: DVec3, start: DVec3, end: DVec3, radius: f64) -> Ordering {
    let along = end - start;
    let (squared, limit) = if (point - start).dot(along) <= 0.0 {
        ((point - start).length_squared(), radius * radius)
    } else if (point - end).dot(along) >= 0.0 {
        ((point - end).length_squared(), radius * radius)
    } else {
        ((point - start).cross(along).length_squared(), radius * radius * along.length_squared())
    };
    squared.total_cmp(&limit)
}

/// The `t` in (0, 1) at which `path × t` is nearest to the line through `point` along `axis`.
fn nearest_to_line(path: DVec3, point: DVec3, axis: DVec3) -> Option<f64> {
    let normal = path.cross(axis);
    let t = point.cross(axis).dot(normal) / normal.length_squared();
    (t > 0.0 && t < 1.0).then_some(t)
}

/// The two `t` at which `|path × t − center|² = squared`.
fn roots(path: DVec3, center: DVec3, squared: f64) -> Option<[f64; 2]> {
    let scale = path.length_squared();
    let room = squared * scale - center.cross(path).length_squared();
    (scale > 0.0 && room >= 0.0).then(|| {
        let (middle, half) = (center.dot(path), room.sqrt());
        [(middle - half) / scale, (middle + half) / scale]
    })
}
