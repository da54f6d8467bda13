//! The calibration file. It is JSON, so that anyone can see that it names no student.

use serde::{Deserialize, Serialize};

use super::failed;
use crate::{
    diagnosis::calibration::{CalibratedPaper, Calibration},
    exam::File,
    protocol::Failure,
};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    #[serde(rename = "tlcd-calibration")]
    version: u32,
    made_with: String,
    calibration: T,
}

pub fn is_calibration(bytes: &[u8]) -> bool {
    const MARK: &[u8] = b"\"tlcd-calibration\"";
    bytes[..bytes.len().min(64)].windows(MARK.len()).any(|window| window == MARK)
}

pub fn save(calibration: &Calibration) -> Result<File, Failure> {
    let stored = Stored { version: VERSION, made_with: calibration.settings.describe(), calibration };
    Ok(File::new("calibration.json", serde_json::to_vec_pretty(&stored).map_err(failed)?))
}

pub fn open(bytes: &[u8]) -> Result<Calibration, Failure> {
    let stored: Stored<serde::de::IgnoredAny> = serde_json::from_slice(bytes).map_err(|_| Failure::DamagedFile)?;
    if stored.version > VERSION {
        return Err(Failure::NewerFile);
    }
    let stored: Stored<Calibration> = serde_json::from_slice(bytes).map_err(|_| Failure::DamagedFile)?;
    Some(stored.calibration).filter(|own| own.papers.iter().all(CalibratedPaper::is_whole)).ok_or(Failure::DamagedFile)
}
