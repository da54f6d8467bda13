//! Plain results: fitted parameters, mastery, verdicts, classes, questions and metrics.

pub mod calibration;
pub mod classes;
pub mod comparison;
mod estimate;
mod fit;
pub mod mastery;
mod metrics;
mod posterior;
pub mod questions;
pub mod retag;
mod settings;
pub mod signal;
pub mod stats;

use std::sync::Arc;

pub use estimate::{Estimate, Share, Verdict};
pub use fit::{Contribution, Curves, Evidence, Fit, Head, Matrix, Part, Source, Training, Weights};
use indexmap::IndexSet;
pub use metrics::{Metrics, Scored};
pub use posterior::{Belief, Posterior, Priors, SQUASH};
use serde::{Deserialize, Serialize};
pub use settings::{Mix, Model, Processor, Settings, SourceRule, Transfer};

use crate::{
    bulk,
    exam::{Answers, Paper, Roster, natural_key},
};

/// What a student's whole paper says, and what other subjects added to it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Standing {
    pub overall: Estimate,
    /// How much of what is known of the overall level came from other subjects.
    pub borrowed: Share,
    /// 1 if the paper contradicts the other subjects, and so was left to decide alone.
    pub disagrees: u16,
}

/// Everything known about one subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub concepts: Vec<String>,
    /// For each student in the paper's order, one estimate for each concept.
    #[serde(with = "bulk")]
    pub estimates: Vec<Estimate>,
    #[serde(with = "bulk")]
    pub standings: Vec<Standing>,
    pub year: classes::Group,
    pub classes: Vec<classes::Group>,
    pub questions: Vec<questions::QuestionResult>,
    pub quality: signal::Quality,
    pub contributions: Vec<Contribution>,
    /// From answers that the estimate of the student had not seen.
    pub metrics: Option<Metrics>,
    pub fit: Fit,
}

impl Diagnosis {
    /// Summarises a posterior. `network` holds a network's predictions for each student and each
    /// of the probes' questions, when a network is the chosen model.
    pub fn new(
        paper: &Paper,
        answers: &Answers,
        mut posterior: Posterior,
        probes: &mastery::Probes,
        network: Option<&[f32]>,
        fit: Fit,
    ) -> Self {
        let quality = signal::assess(answers, &posterior);
        let questions = questions::analyse(paper, answers, &posterior.left_out);
        let tests = classes::test(answers, &posterior);
        let loans = posterior.let_papers_decide();
        let (estimates, standings) = mastery::estimate(answers, &posterior, probes, network, &loans, quality.profiles);
        let (year, classes) = classes::summarise(answers, &estimates, &standings, &tests);
        Self {
            concepts: answers.concepts.clone(),
            estimates,
            standings,
            year,
            classes,
            questions,
            quality,
            contributions: fit.head.as_ref().map(|head| head.sources.clone()).unwrap_or_default(),
            metrics: match &fit.training {
                Some(training) => training.metrics,
                None => Metrics::of_left_out(answers, &posterior.left_out),
            },
            fit: Fit {
                levels: posterior.level,
                level_variances: posterior.level_variance,
                deviations: posterior.deviation,
                ..fit
            },
        }
    }

    /// One student's estimates, by concept.
    pub fn of(&self, student: usize) -> &[Estimate] {
        &self.estimates[student * self.concepts.len()..][..self.concepts.len()]
    }
}

/// A paper with its diagnosis.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnosed {
    pub paper: Arc<Paper>,
    pub diagnosis: Arc<Diagnosis>,
}

/// One run's results, with the settings that made them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Results {
    pub subjects: Vec<Diagnosed>,
    pub settings: Settings,
}

impl Results {
    pub fn roster(&self) -> Roster {
        Roster::new(&self.subjects.iter().map(|subject| subject.paper.clone()).collect::<Vec<_>>())
    }

    /// Every class, in natural order. With `unnamed`, the empty name stands for students in none.
    pub fn classes(&self, unnamed: bool) -> Vec<String> {
        let mut names = IndexSet::new();
        for Diagnosed { diagnosis, .. } in &self.subjects {
            names.extend(diagnosis.classes.iter().map(|class| class.name.clone()));
            if unnamed && diagnosis.classes.iter().map(|class| class.size).sum::<u32>() < diagnosis.year.size {
                names.insert(String::new());
            }
        }
        names.sort_by_cached_key(|name| natural_key(name));
        names.into_iter().collect()
    }
}
