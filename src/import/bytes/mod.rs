//! Finds the tables in a file's bytes, whatever the file is called.

mod text;
mod workbook;

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{Fault, Grid};
use crate::exam::{Cause, Limit, limits};

/// Takes a file's name, a worksheet's name and the table.
type Visitor<'a> = &'a mut dyn FnMut(&str, &str, Result<Grid, Fault>);

const ZIP: &[u8] = b"PK\x03\x04";
/// The container of `.xls` files.
const OLE: &[u8] = b"\xd0\xcf\x11\xe0";

fn damaged(error: impl std::fmt::Display) -> Cause {
    Cause::Damaged { detail: error.to_string().chars().take(200).collect() }
}

pub fn each_grid(name: &str, bytes: &[u8], visit: Visitor<'_>) {
    let mut allowance = limits::UNPACKED_BYTES;
    open(name, bytes, true, &mut allowance, visit);
}

/// `allowance` is what may still be unpacked, here and in whatever is inside.
fn open(name: &str, bytes: &[u8], outermost: bool, allowance: &mut u64, visit: Visitor<'_>) {
    let mut tables = || -> Result<(), Cause> {
        if bytes.len() as u64 > limits::FILE_BYTES {
            return Err(Cause::TooLarge(Limit::FileBytes));
        }
        if bytes.starts_with(OLE) {
            return workbook::each_grid(name, bytes, visit);
        }
        if !bytes.starts_with(ZIP) {
            return text::grid(bytes).map(|grid| visit(name, "", grid));
        }
        let mut archive = checked(bytes, allowance)?;
        let has = |entry: &str| archive.index_for_name(entry).is_some();
        if has("xl/workbook.xml") || has("xl/workbook.bin") || has("content.xml") && infer::odf::is_ods(bytes) {
            return workbook::each_grid(name, bytes, visit);
        }
        if has("[Content_Types].xml") || has("content.xml") || has("Index/Document.iwa") || !outermost {
            return Err(Cause::NotATable { kind: name.rsplit('.').next().unwrap_or_default().to_owned() });
        }
        let mut found = false;
        for entry in 0..archive.len() {
            let (inner, bytes) = unpack(&mut archive, entry)?;
            let hidden = |part: &str| {
                part.starts_with(['.', '~']) || matches!(part, "" | "__MACOSX" | "Thumbs.db" | "desktop.ini")
            };
            if !inner.split('/').any(hidden) {
                found = true;
                open(&format!("{name}/{inner}"), &bytes, false, allowance, visit);
            }
        }
        if found { Ok(()) } else { Err(Cause::Empty) }
    };
    if let Err(cause) = tables() {
        visit(name, "", Err(cause.into()));
    }
}

/// Opens a zip whose directory promises no more than the limits allow.
fn checked<'a>(bytes: &'a [u8], allowance: &mut u64) -> Result<ZipArchive<Cursor<&'a [u8]>>, Cause> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.len() as u64 > limits::TABLES {
        return Err(Cause::TooLarge(Limit::Tables));
    }
    let mut total = 0_u64;
    for entry in 0..archive.len() {
        total = total.saturating_add(archive.by_index_raw(entry).map_err(damaged)?.size());
    }
    *allowance = allowance.checked_sub(total).ok_or(Cause::TooLarge(Limit::UnpackedBytes))?;
    Ok(archive)
}

fn unpack(archive: &mut ZipArchive<Cursor<&[u8]>>, entry: usize) -> Result<(String, Vec<u8>), Cause> {
    let entry = archive.by_index(entry).map_err(damaged)?;
    let (name, size, mut bytes) = (text::decode(entry.name_raw()).into_owned(), entry.size(), Vec::new());
    // One byte more than promised makes the reader reach the end and compare checksums.
    entry.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 == size {
        Ok((name, bytes))
    } else {
        Err(damaged(format!("{name} is not the size that it claims")))
    }
}

/// A zip's entries, within the limits.
pub fn unzip(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>, Cause> {
    let mut archive = checked(bytes, &mut limits::UNPACKED_BYTES.clone())?;
    (0..archive.len()).map(|entry| unpack(&mut archive, entry)).collect()
}
