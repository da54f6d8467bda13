//! Messages between the page and a worker: a small header, and a body that is transferred.

use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use super::{Failure, Progress};

#[derive(Debug, Serialize, Deserialize)]
pub enum Header {
    /// From a worker that has started: its build, or why it cannot work.
    Ready(Result<String, Failure>),
    /// To a worker. The body is a `Request`.
    Run,
    Progress(Progress),
    /// From a worker, with the size of its memory. The body is a `Result<Outcome, Failure>`.
    Done {
        memory: f64,
    },
    /// From a worker that has panicked, and is of no further use.
    Panicked(String),
}

/// A message, and the list of what to transfer with it. A `file` crosses as a handle, so the page
/// never copies its bytes.
pub fn pack(header: &Header, body: &impl Serialize, file: Option<&Blob>) -> (JsValue, Array) {
    let header = serde_wasm_bindgen::to_value(header).expect("headers are plain data");
    // Sized first, because a growing buffer would hold the memory of three.
    let size = postcard::experimental::serialized_size(body).expect("bodies are plain data");
    let bytes = postcard::to_extend(body, Vec::with_capacity(size)).expect("bodies are plain data");
    let body = Uint8Array::from(&bytes[..]);
    (Array::of3(&header, &body, &file.cloned().into()).into(), Array::of1(&body.buffer()))
}

pub struct Message {
    pub header: Header,
    pub file: Option<Blob>,
    body: Uint8Array,
}

impl Message {
    /// None for a message of another build.
    pub fn unpack(data: JsValue) -> Option<Self> {
        let parts: Array = data.dyn_into().ok()?;
        Some(Self {
            header: serde_wasm_bindgen::from_value(parts.get(0)).ok()?,
            body: parts.get(1).dyn_into().ok()?,
            file: parts.get(2).dyn_into().ok(),
        })
    }

    pub fn body<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        postcard::from_bytes(&self.body.to_vec()).map_err(|_| Failure::OtherBuild)
    }
}
