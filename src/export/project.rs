//! The project file: a line that gives its version, then a zip that holds the project as CBOR.
//! With a passphrase, all that is inside an age file. `docs/formats.md` has the details.

use std::io::{BufWriter, Cursor};

use age::{DecryptError, scrypt, secrecy::SecretString};
use zip::ZipArchive;

use super::{archive::Archive, failed};
use crate::{
    diagnosis::Diagnosed,
    exam::{File, Paper, limits},
    import::unzip,
    protocol::{Failure, Project},
};

const MARK: &[u8] = b"tlcd-project ";
const AGE_MARK: &[u8] = b"age-encryption.org/";
const VERSION: u32 = 1;
const ENTRY: &str = "project.cbor";
/// The logarithm of scrypt's cost, which takes 128 MiB. The library would time the machine instead.
const WORK_FACTOR: u8 = 17;
const MOST_WORK: u8 = 20;

pub fn is_project(bytes: &[u8]) -> bool {
    bytes.starts_with(MARK) || bytes.starts_with(AGE_MARK)
}

pub fn save(project: &Project, passphrase: Option<&str>) -> Result<File, Failure> {
    let mut archive = Archive::default();
    let mut entry = BufWriter::with_capacity(1 << 16, archive.start(ENTRY)?);
    ciborium::into_writer(project, &mut entry).map_err(failed)?;
    entry.into_inner().map_err(failed)?;
    let zip = archive.finish()?;
    let unpacked = ZipArchive::new(Cursor::new(&zip[..])).map_err(failed)?.decompressed_size();
    let mut bytes = [MARK, format!("{VERSION}\n").as_bytes(), &zip].concat();
    if let Some(passphrase) = passphrase {
        let mut recipient = scrypt::Recipient::new(SecretString::from(passphrase));
        recipient.set_work_factor(WORK_FACTOR);
        bytes = age::encrypt(&recipient, &bytes).map_err(failed)?;
    }
    // A file past the limits could never be opened.
    if bytes.len() as u64 > limits::FILE_BYTES || unpacked > Some(limits::UNPACKED_BYTES.into()) {
        return Err(Failure::TooLargeToSave);
    }
    Ok(File::new("project.tlcd", bytes))
}

pub fn open(bytes: &[u8], passphrase: Option<&str>) -> Result<Project, Failure> {
    if bytes.starts_with(AGE_MARK) {
        let mut identity = scrypt::Identity::new(SecretString::from(passphrase.ok_or(Failure::NeedsPassphrase)?));
        identity.set_max_work_factor(MOST_WORK);
        return match age::decrypt(&identity, bytes) {
            Ok(plain) => open(&plain, None),
            Err(DecryptError::DecryptionFailed | DecryptError::NoMatchingKeys) => Err(Failure::WrongPassphrase),
            Err(_) => Err(Failure::DamagedFile),
        };
    }
    let (version, zip) = split_version(bytes).ok_or(Failure::DamagedFile)?;
    if version > VERSION {
        return Err(Failure::NewerFile);
    }
    let entries = unzip(zip).map_err(|_| Failure::DamagedFile)?;
    let (_, cbor) = entries.iter().find(|(name, _)| name == ENTRY).ok_or(Failure::DamagedFile)?;
    ciborium::from_reader(&cbor[..]).ok().filter(is_whole).ok_or(Failure::DamagedFile)
}

fn split_version(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let rest = bytes.strip_prefix(MARK)?;
    let end = rest.iter().take(10).position(|&byte| byte == b'\n')?;
    Some((std::str::from_utf8(&rest[..end]).ok()?.parse().ok()?, &rest[end + 1..]))
}

/// Whether the parts agree in size. The zip's checksum has already ruled out accidents.
fn is_whole(project: &Project) -> bool {
    let fits = |paper: &Paper| paper.marks.fits(paper.students.len(), paper.questions.len());
    let agrees = |Diagnosed { paper, diagnosis }: &Diagnosed| {
        fits(paper)
            && diagnosis.standings.len() == paper.students.len()
            && diagnosis.estimates.len() == paper.students.len() * diagnosis.concepts.len()
            && diagnosis.questions.iter().all(|result| (result.place as usize) < paper.questions.len())
    };
    project.subjects.iter().all(|subject| fits(&subject.paper))
        && project.results.iter().flat_map(|results| &results.subjects).all(agrees)
}
