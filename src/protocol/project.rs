//! Everything that a user has done, as the project file stores it.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    diagnosis::{
        Results, Settings, Share,
        calibration::{CalibratedPaper, Calibration},
    },
    exam::{Corrections, Note, Paper, Subject},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    pub subjects: Vec<Subject>,
    /// Filed under the name that each subject had from its files.
    pub corrections: BTreeMap<String, Corrections>,
    pub settings: Settings,
    pub pass: Share,
    pub calibration: Option<Arc<Calibration>>,
    pub results: Option<Results>,
}

impl Default for Project {
    fn default() -> Self {
        let (subjects, corrections, settings, calibration, results) = Default::default();
        Self { subjects, corrections, settings, pass: Share::DEFAULT_PASS, calibration, results }
    }
}

impl Project {
    /// The papers as corrected, each with what [`Paper::check`] says of it once any calibration has
    /// given it its key and maxima.
    pub fn checked(&self) -> Vec<(Arc<Paper>, Vec<Note>)> {
        let papers = self.papers();
        let calibrated =
            self.calibration.as_ref().map_or_else(|| vec![None; papers.len()], |own| own.find_each(&papers));
        let check = |(paper, own): (Arc<Paper>, Option<CalibratedPaper>)| {
            let notes = own.map_or_else(|| paper.check(), |own| own.conform(&paper).check());
            (paper, notes)
        };
        papers.into_iter().zip(calibrated).map(check).collect()
    }

    /// The papers as corrected.
    pub fn papers(&self) -> Vec<Arc<Paper>> {
        let corrected = |Subject { paper, .. }: &Subject| match self.corrections.get(&paper.subject) {
            Some(corrections) => Arc::new(corrections.apply(paper)),
            None => paper.clone(),
        };
        self.subjects.iter().map(corrected).collect()
    }
}
