//! The id list that comes with a batch of aims, moves or orders.

use std::collections::{BTreeMap, HashMap};

use tickproof_spec::{Error, Id};

/// Each id's place in the batch. Every id must be known, and listed once.
pub(crate) fn places<T>(ids: &[Id], known: &BTreeMap<Id, T>) -> Result<HashMap<Id, usize>, Error> {
    let mut places = HashMap::with_capacity(ids.len());
    for (place, &id) in ids.iter().enumerate() {
        if !known.contains_key(&id) {
            return Err(Error::UnknownId(id));
        }
        if places.insert(id, place).is_some() {
            return Err(Error::DuplicateId(id));
        }
    }
    Ok(places)
}
