//! Everything that a user has done, as the project file stores it.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    diagnosis::{Results, Settings, Share, calibration::Calibration},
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
    /// What [`Paper::check`] says of a paper, once any calibration has given it its key and maxima.
    pub fn check(&self, paper: &Paper) -> Vec<Note> {
        self.calibration
            .as_ref()
            .and_then(|calibration| calibration.find(paper))
            .map_or_else(|| paper.check(), |own| own.conform(paper).check())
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
