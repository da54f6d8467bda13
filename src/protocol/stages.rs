//! The stages, each with what it takes and what it gives.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Project;
use crate::{
    diagnosis::{
        Diagnosed, Fit, Processor, Results, Settings, Share, Source,
        calibration::{CalibratedPaper, Calibration},
        comparison::{Attempt, Comparison, Entrant, Row, Split},
        retag::Suggestion,
    },
    exam::{Assembly, Choices, File, Paper, Sheet, Subject},
    report::{Audience, Language},
};

pub trait Stage: Into<Request> {
    type Output;

    fn output(outcome: Outcome) -> Option<Self::Output>;
}

macro_rules! stages {
    ($($(#[$doc:meta])* $name:ident { $($(#[$each:meta])* $field:ident: $kind:ty),* $(,)? } -> $output:ty;)+) => {
        #[derive(Clone, Serialize, Deserialize)]
        pub enum Request { $($name(Box<$name>)),+ }

        #[derive(Serialize, Deserialize)]
        pub enum Outcome { $($name(Box<$output>)),+ }

        $(
            $(#[$doc])*
            #[derive(Clone, Serialize, Deserialize)]
            pub struct $name { $($(#[$each])* pub $field: $kind),* }

            impl From<$name> for Request {
                fn from(stage: $name) -> Self {
                    Self::$name(Box::new(stage))
                }
            }

            impl Stage for $name {
                type Output = $output;

                fn output(outcome: Outcome) -> Option<$output> {
                    if let Outcome::$name(output) = outcome { Some(*output) } else { None }
                }
            }
        )+
    };
}

stages! {
    /// Reads one file, whatever it holds.
    Read { file: File, choices: BTreeMap<String, Choices>, passphrase: Option<String> } -> Contents;
    /// Makes subjects of sheets, merging a subject's classes.
    Assemble { saved: Vec<Subject>, sheets: Vec<Arc<Sheet>> } -> Assembly;
    /// The sample school's files, in one zip.
    Sample { language: Language } -> File;
    /// Trains one subject alone, or scores it against a calibration.
    Pretrain { paper: Arc<Paper>, settings: Settings, calibrated: Option<CalibratedPaper> } -> Fit;
    /// Fine-tunes one subject on its frozen sources, and diagnoses it.
    FineTune {
        paper: Arc<Paper>,
        settings: Settings,
        calibrated: Option<CalibratedPaper>,
        alone: Arc<Fit>,
        sources: Vec<Source>,
        asked: Asked,
    } -> Tuned;
    CheckTags { paper: Arc<Paper> } -> Vec<Suggestion>;
    /// Hides a fifth of a paper's answers, and keeps a share of the rest.
    Hide { paper: Arc<Paper>, seed: u32, visible: f64 } -> Split;
    /// Scores an entrant on the hidden answers. A control needs no attempt.
    Score { split: Arc<Split>, entrant: Entrant, attempt: Option<Attempt>, baseline: Option<Vec<f32>>, seed: u32 } -> Option<Row>;
    Export { results: Results, format: Format, pass: Share, language: Language, audience: Audience } -> File;
    ExportComparison { subjects: Vec<Comparison>, settings: Settings } -> File;
    ExportTags { paper: Arc<Paper> } -> File;
    Save { project: Project, passphrase: Option<String> } -> File;
}

#[derive(Serialize, Deserialize)]
pub enum Contents {
    Sheets(Vec<Sheet>),
    Project(Box<Project>),
    Calibration(Box<Calibration>),
}

/// Answers to predict. Students past the paper's last are strangers, and questions past its last
/// are the `new_questions`, given by their concepts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Asked {
    pub pairs: Vec<(u32, u32)>,
    pub strangers: Vec<String>,
    pub new_questions: Vec<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct Tuned {
    pub diagnosis: crate::diagnosis::Diagnosis,
    pub predicted: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Mastery,
    Classes,
    Questions,
    Report,
    Workbook,
    /// A folder for each class, with its report, workbook and mastery.
    ByClass,
    Parameters,
    Calibration,
    /// Who each pseudonym stands for.
    Key,
    // Pages to print, as fragments of HTML.
    StudentPages,
    ClassPages,
    HeadPage,
}

/// The answers times a network's two widths from which WebGPU repays its start (`docs/speed.md`).
/// `linked` does too little with each answer to gain much at any size.
const GPU_WORK: u64 = 13_000_000_000;

impl Request {
    /// The paper and settings of a stage that trains.
    pub fn training(&self) -> Option<(&Paper, &Settings)> {
        match self {
            Self::Pretrain(stage) => Some((&stage.paper, &stage.settings)),
            Self::FineTune(stage) => Some((&stage.paper, &stage.settings)),
            _ => None,
        }
    }

    /// `WebGpu` to run on any adapter, `Auto` to run on a hardware one, or `Cpu`.
    pub fn processor(&self) -> Processor {
        let Some((paper, settings)) = self.training() else { return Processor::Cpu };
        let work =
            settings.widths.iter().fold(paper.marks.len() as u64, |work, &width| work.saturating_mul(width.into()));
        let large = settings.is_network() && work >= GPU_WORK;
        if settings.processor == Processor::Auto && !large { Processor::Cpu } else { settings.processor }
    }
}

impl Assemble {
    pub fn sheets(&self) -> Vec<&Sheet> {
        self.sheets.iter().map(Arc::as_ref).collect()
    }
}

impl Export {
    /// An export of results. No format needs the marks themselves, so they stay behind.
    pub fn new(results: &Results, format: Format, pass: Share, language: Language, audience: Audience) -> Self {
        let light = |subject: &Diagnosed| Diagnosed {
            paper: Arc::new(Paper { marks: Arc::default(), ..Paper::clone(&subject.paper) }),
            diagnosis: subject.diagnosis.clone(),
        };
        let results =
            Results { subjects: results.subjects.iter().map(light).collect(), settings: results.settings.clone() };
        Self { results, format, pass, language, audience }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        diagnosis::Model,
        simulate::{Dice, Exam},
    };

    #[test]
    fn auto_asks_for_a_gpu_only_for_a_network_with_much_to_do() {
        let mut dice = Dice::new(1);
        let exam = Exam::new(20, 4, 0.3, &mut dice);
        let paper = Arc::new(exam.paper("", &exam.sit(&dice.levels(5000), |_, _| 0.0, &mut dice).points, 0));
        for (model, widths, processor, expected) in [
            (Model::KaNcd, [512, 256], Processor::Auto, Processor::Auto),
            (Model::KaNcd, [256, 128], Processor::Auto, Processor::Cpu),
            (Model::Linked, [512, 256], Processor::Auto, Processor::Cpu),
            (Model::Linked, [64, 32], Processor::WebGpu, Processor::WebGpu),
            (Model::KaNcd, [512, 256], Processor::Cpu, Processor::Cpu),
        ] {
            let settings = Settings { model, widths, processor, ..Settings::default() };
            let request = Request::from(Pretrain { paper: paper.clone(), settings, calibrated: None });
            assert_eq!(request.processor(), expected, "{model:?} {widths:?} {processor:?}");
        }
    }
}
