//! Messages between the page and a worker: a small header, and a body that crosses in slices.

use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use super::{Failure, Outcome, Progress};
pub use crate::bulk::slices::Joiner;
use crate::{
    bulk::slices::{self, Slice, encode},
    exam::File,
};

#[derive(Debug, Serialize, Deserialize)]
pub enum Header {
    /// From a worker that has started: its build, or why it cannot work.
    Ready(Result<String, Failure>),
    /// The message has part of the body of a later one.
    Slice,
    /// From a worker that is ready for the next slice.
    Taken,
    /// To a worker. The body is a `Request`.
    Run,
    Progress(Progress),
    /// From a worker, with the size of its memory. The body is a `Result<Outcome, Failure>`, and
    /// the bytes of any file that it made come beside it.
    Done {
        memory: f64,
    },
    /// From a worker that has panicked, and is of no further use.
    Panicked(String),
}

/// A message to post, and the list of what to transfer with it.
pub struct Packed {
    pub data: Array,
    pub transfer: Array,
    pub is_last: bool,
}

impl Packed {
    fn new(header: &Header, Slice { stretches, outline }: Slice, file: Option<&Blob>) -> Self {
        let is_last = outline.is_some();
        let parts = [encode(header), stretches, outline.unwrap_or_default()].map(|bytes| Uint8Array::from(&bytes[..]));
        let data: Array = parts.iter().collect();
        data.push(&file.cloned().into());
        Self { data, transfer: parts.iter().map(Uint8Array::buffer).collect(), is_last }
    }

    pub fn signal(header: &Header) -> Self {
        Self::new(header, Slice { stretches: Vec::new(), outline: None }, None)
    }
}

/// The messages that carry a body. A `file` crosses as a handle, so the page never copies its bytes.
pub fn pack(header: &Header, body: &impl Serialize, file: Option<&Blob>) -> impl Iterator<Item = Packed> {
    slices::cut(body).map(move |slice| match slice.outline {
        Some(_) => Packed::new(header, slice, file),
        None => Packed::new(&Header::Slice, slice, None),
    })
}

pub struct Message {
    pub header: Header,
    pub file: Option<Blob>,
    stretches: Uint8Array,
    outline: Uint8Array,
}

impl Message {
    /// None for a message of another build.
    pub fn unpack(data: JsValue) -> Option<Self> {
        let parts: Array = data.dyn_into().ok()?;
        let bytes = |at| parts.get(at).dyn_into::<Uint8Array>().ok();
        Some(Self {
            header: postcard::from_bytes(&bytes(0)?.to_vec()).ok()?,
            stretches: bytes(1)?,
            outline: bytes(2)?,
            file: parts.get(3).dyn_into().ok(),
        })
    }

    pub fn add_to(&self, joiner: &mut Joiner) -> Result<(), Failure> {
        joiner.add(&self.stretches.to_vec()).map_err(|_| Failure::OtherBuild)
    }

    /// The body that this message ends, given its earlier slices.
    pub fn body<T: DeserializeOwned>(&self, mut joiner: Joiner) -> Result<T, Failure> {
        self.add_to(&mut joiner)?;
        joiner.finish(&self.outline.to_vec()).map_err(|_| Failure::OtherBuild)
    }
}

/// The file that a stage made, if it made one.
pub fn file_of(outcome: &mut Outcome) -> Option<&mut File> {
    match outcome {
        Outcome::Sample(file)
        | Outcome::Export(file)
        | Outcome::ExportComparison(file)
        | Outcome::ExportTags(file)
        | Outcome::Save(file) => Some(file),
        _ => None,
    }
}
