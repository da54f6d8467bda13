//! Serialises a vector of numbers as one run of little-endian bytes: `#[serde(with = "bulk")]`.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer, de::Error};
use serde_bytes::ByteBuf;

const _: () = assert!(cfg!(target_endian = "little"), "stored files are little-endian");

pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(values))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    let bytes = ByteBuf::deserialize(from)?;
    if bytes.len() % size_of::<T>() != 0 {
        return Err(D::Error::custom("a run of numbers is cut short"));
    }
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}
