//! Messages between the page and a worker: a small header, and a body that is transferred.

use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use super::{Contents, Failure, Outcome, Progress, Project, Request};
use crate::{
    diagnosis::Diagnosed,
    exam::{File, Subject},
};

#[derive(Debug, Serialize, Deserialize)]
pub enum Header {
    /// From a worker that has started: its build, or why it cannot work.
    Ready(Result<String, Failure>),
    /// The body is a [`Piece`] of the request or outcome that follows.
    Piece,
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

/// One subject of a large message. Subjects cross one at a time, so that copying a district is
/// many short pauses for the page and not one long one.
#[derive(Serialize, Deserialize)]
pub enum Piece {
    Read(Subject),
    Diagnosed(Diagnosed),
}

/// Where a request or an outcome keeps its subjects.
#[derive(Default)]
pub struct Shelves<'a> {
    read: Option<&'a mut Vec<Subject>>,
    diagnosed: Option<&'a mut Vec<Diagnosed>>,
}

impl<'a> Shelves<'a> {
    fn of_project(Project { subjects, results, .. }: &'a mut Project) -> Self {
        Self { read: Some(subjects), diagnosed: results.as_mut().map(|results| &mut results.subjects) }
    }

    pub fn of_request(request: &'a mut Request) -> Self {
        match request {
            Request::Export(stage) => Self { read: None, diagnosed: Some(&mut stage.results.subjects) },
            Request::Save(stage) => Self::of_project(&mut stage.project),
            _ => Self::default(),
        }
    }

    pub fn of_outcome(outcome: &'a mut Outcome) -> Self {
        let Outcome::Read(contents) = outcome else { return Self::default() };
        if let Contents::Project(project) = &mut **contents { Self::of_project(project) } else { Self::default() }
    }

    pub fn take(self) -> Vec<Piece> {
        let read = self.read.into_iter().flat_map(std::mem::take).map(Piece::Read);
        read.chain(self.diagnosed.into_iter().flat_map(std::mem::take).map(Piece::Diagnosed)).collect()
    }

    pub fn put_back(mut self, pieces: Vec<Piece>) {
        for piece in pieces {
            match (piece, &mut self) {
                (Piece::Read(subject), Self { read: Some(shelf), .. }) => shelf.push(subject),
                (Piece::Diagnosed(subject), Self { diagnosed: Some(shelf), .. }) => shelf.push(subject),
                _ => {}
            }
        }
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
