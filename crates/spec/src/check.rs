//! The checks behind every `validated` method. Shared with the engines; not a public interface.

use glam::{Quat, Vec3};

use crate::limits::{MAX_CAPACITY, MAX_DT, MAX_ID, MAX_MAGNITUDE, MIN_MAGNITUDE};
use crate::{Error, Id, Ray};

/// Replaces −0 and anything under 2⁻⁶⁰ in size with +0.
#[inline(always)]
pub fn flush(value: f32) -> f32 {
    if value.abs() < MIN_MAGNITUDE { 0.0 } else { value }
}

/// A number from `min` to `max`, flushed.
#[inline]
pub fn within(field: &'static str, value: f32, min: f32, max: f32) -> Result<f32, Error> {
    let flushed = flush(value);
    if (min..=max).contains(&flushed) { Ok(flushed) } else { Err(outside(field, value, min, max)) }
}

#[cold]
fn outside(field: &'static str, value: f32, min: f32, max: f32) -> Error {
    if !value.is_finite() {
        return Error::invalid(field, format!("must be a finite number, but is {value}"));
    }
    let [min, max, value] = [min, max, value].map(short);
    Error::invalid(field, format!("must be from {min} to {max}, but is {value}"))
}

fn short(value: f32) -> String {
    if value.abs() < 1e7 { format!("{value}") } else { format!("{value:e}") }
}

/// A number above 0 and at most `max`.
pub fn positive(field: &'static str, value: f32, max: f32) -> Result<f32, Error> {
    match within(field, value, 0.0, max) {
        Ok(value) if value > 0.0 => Ok(value),
        Err(error) if !value.is_finite() => Err(error),
        _ => {
            let [max, value] = [max, value].map(short);
            Err(Error::invalid(field, format!("must be above 0 and at most {max}, but is {value}")))
        }
    }
}

/// A coordinate or a yaw.
#[inline]
pub fn signed(field: &'static str, value: f32) -> Result<f32, Error> {
    within(field, value, -MAX_MAGNITUDE, MAX_MAGNITUDE)
}

/// A length, a speed or a duration.
#[inline]
pub fn length(field: &'static str, value: f32) -> Result<f32, Error> {
    within(field, value, 0.0, MAX_MAGNITUDE)
}

/// A point or an offset.
#[inline]
pub fn point(field: &'static str, value: Vec3) -> Result<Vec3, Error> {
    Ok(Vec3::new(signed(field, value.x)?, signed(field, value.y)?, signed(field, value.z)?))
}

/// Half the size of a box.
pub fn extents(field: &'static str, value: Vec3) -> Result<Vec3, Error> {
    Ok(Vec3::new(length(field, value.x)?, length(field, value.y)?, length(field, value.z)?))
}

/// A direction of any length but zero.
#[inline]
pub fn direction(field: &'static str, value: Vec3) -> Result<Vec3, Error> {
    match point(field, value)? {
        Vec3::ZERO => Err(Error::invalid(field, "must not be zero")),
        direction => Ok(direction),
    }
}

/// A quaternion of any length but zero.
pub fn rotation(field: &'static str, value: Quat) -> Result<Quat, Error> {
    let (axis, w) = (point(field, value.xyz())?, signed(field, value.w)?);
    if axis == Vec3::ZERO && w == 0.0 {
        return Err(Error::invalid(field, "must not be zero"));
    }
    Ok(Quat::from_xyzw(axis.x, axis.y, axis.z, w))
}

/// The length of a step.
#[inline]
pub fn dt(value: f32) -> Result<f32, Error> {
    within("dt", value, 0.0, MAX_DT)
}

/// An id that is to be stored.
#[inline]
pub fn id(id: Id) -> Result<Id, Error> {
    named_id("id", id)
}

/// An id in a field with another name.
#[inline]
pub fn named_id(field: &'static str, id: Id) -> Result<Id, Error> {
    if id > MAX_ID {
        return Err(Error::invalid(field, format!("must be at most {MAX_ID}, but is {id}")));
    }
    Ok(id)
}

/// The size of a pool, from `min` up.
pub fn capacity(field: &'static str, value: usize, min: usize) -> Result<usize, Error> {
    if !(min..=MAX_CAPACITY).contains(&value) {
        let problem = format!("must be from {min} to {MAX_CAPACITY}, but is {value}");
        return Err(Error::invalid(field, problem));
    }
    Ok(value)
}

/// One of a batch's slices, which needs an entry for each id.
#[inline]
pub fn same_length(field: &'static str, ids: usize, entries: usize) -> Result<(), Error> {
    if ids != entries {
        return Err(Error::invalid(field, format!("has {entries} entries for {ids} ids")));
    }
    Ok(())
}

/// Names the entry of a batch that an error is about.
#[cold]
fn at_place(place: usize, error: Error) -> Error {
    match error {
        Error::Invalid { field, problem } => {
            Error::invalid(field, format!("at place {place} {problem}"))
        }
        other => other,
    }
}

/// A batch of rays, and the room for their answers.
pub fn rays(rays: &[Ray], answers: usize) -> Result<(), Error> {
    if rays.len() != answers {
        return Err(Error::invalid(
            "out",
            format!("has {answers} entries for {} rays", rays.len()),
        ));
    }
    let check = |(place, ray): (usize, &Ray)| {
        ray.validated().map(drop).map_err(|error| at_place(place, error))
    };
    rays.iter().enumerate().try_for_each(check)
}

/// An index into `count` things.
pub fn index(field: &'static str, value: usize, count: usize) -> Result<usize, Error> {
    if value >= count {
        return Err(Error::invalid(field, format!("must be under {count}, but is {value}")));
    }
    Ok(value)
}
