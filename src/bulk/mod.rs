//! Serialises a vector of numbers as one run of little-endian bytes: `#[serde(with = "bulk")]`.

#[cfg(any(feature = "browser", test))]
pub mod slices;

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer, de::Error};
use serde_bytes::ByteBuf;

const _: () = assert!(cfg!(target_endian = "little"), "stored files are little-endian");

pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    #[cfg(any(feature = "browser", test))]
    if let Some(number) = slices::set_aside(slices::Run::numbers(values)) {
        return serializer.serialize_u32(number);
    }
    serializer.serialize_bytes(bytemuck::cast_slice(values))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    #[cfg(any(feature = "browser", test))]
    if slices::is_joining() {
        return Ok(slices::take(u32::deserialize(from)?).numbers());
    }
    let bytes = ByteBuf::deserialize(from)?;
    if bytes.len() % size_of::<T>() != 0 {
        return Err(D::Error::custom("a run of numbers is cut short"));
    }
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}
