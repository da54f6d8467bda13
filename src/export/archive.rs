//! Zip files whose entries cannot escape their folder.

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::failed;
use crate::protocol::Failure;

/// The user's text as one harmless part of a path on any system.
///
/// ```
/// assert_eq!(tlcd::export::safe_name("../10A: maths"), "___10A_ maths");
/// ```
pub fn safe_name(text: &str) -> String {
    let keep = |c: char| if c.is_alphanumeric() || " -()（）".contains(c) { c } else { '_' };
    let name: String = text.chars().take(60).map(keep).collect();
    let name = name.trim();
    // Windows keeps these names for its devices.
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase();
    if name.is_empty() || ["con", "prn", "aux", "nul", "com", "lpt"].contains(&&*stem) {
        format!("_{name}")
    } else {
        name.to_owned()
    }
}

/// `wanted`, numbered if need be so that it differs from all that are `taken`, even in case.
pub fn unused(wanted: &str, taken: &mut Vec<String>) -> String {
    let numbered = (2..).map(|number| format!("{wanted} {number}"));
    let name = [wanted.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken.contains(&name.to_lowercase()))
        .unwrap_or_default();
    taken.push(name.to_lowercase());
    name
}

pub struct Archive {
    writer: ZipWriter<Cursor<Vec<u8>>>,
    folders: Vec<String>,
}

impl Default for Archive {
    fn default() -> Self {
        Self { writer: ZipWriter::new(Cursor::default()), folders: Vec::new() }
    }
}

impl Archive {
    pub fn unused_folder(&mut self, name: &str) -> String {
        unused(&safe_name(name), &mut self.folders)
    }

    pub fn add(&mut self, path: &str, bytes: &[u8]) -> Result<(), Failure> {
        self.start(path)?.write_all(bytes).map_err(failed)
    }

    /// Begins an entry, to be written bit by bit.
    pub fn start(&mut self, path: &str) -> Result<&mut impl Write, Failure> {
        let options =
            SimpleFileOptions::default().compression_method(CompressionMethod::Deflated).compression_level(Some(2));
        self.writer.start_file(path, options).map_err(failed)?;
        Ok(&mut self.writer)
    }

    pub fn finish(self) -> Result<Vec<u8>, Failure> {
        Ok(self.writer.finish().map_err(failed)?.into_inner())
    }
}
