//! Carries out the stages that [`crate::protocol`] describes.

#[cfg(feature = "gpu")]
pub mod gpu;
mod predict;
#[cfg(feature = "worker")]
pub mod serve;
mod train;

use burn::tensor::Device;
use futures::executor::block_on;

use crate::{
    diagnosis::{Results, Settings, comparison::Split},
    exam::{self, File, Note},
    export::{self, calibration, project},
    import,
    model::Bench,
    protocol::{Contents, Failure, Outcome, Progress, Read, Request, Runner, Score, plan},
    report::Language,
};

/// Runs one stage on a device.
pub async fn execute(request: Request, device: &Device, listener: &dyn Fn(Progress)) -> Result<Outcome, Failure> {
    let bench = Bench { device, listener };
    Ok(match request {
        Request::Read(stage) => Outcome::Read(read(&stage)?.into()),
        Request::Assemble(stage) => Outcome::Assemble(exam::assemble(&stage.saved, &stage.sheets()).into()),
        Request::Sample(stage) => Outcome::Sample(export::sample(stage.language)?.into()),
        Request::Pretrain(_) | Request::FineTune(_) => execute_training(request, device, listener).await?,
        Request::CheckTags(stage) => Outcome::CheckTags(train::check_tags(&stage.paper, bench).await?.into()),
        Request::Hide(stage) => Outcome::Hide(Split::new(&stage.paper, stage.seed, stage.visible).into()),
        Request::Score(stage) => {
            let Score { split, entrant, attempt, baseline, seed } = *stage;
            let attempt = attempt.unwrap_or_else(|| split.control(entrant));
            Outcome::Score(split.score(entrant, attempt, baseline.as_deref(), seed).into())
        }
        Request::Export(stage) => Outcome::Export(export::build(&stage).await?.into()),
        Request::ExportComparison(stage) => {
            Outcome::ExportComparison(export::comparison(&stage.subjects, &stage.settings).into())
        }
        Request::ExportTags(stage) => Outcome::ExportTags(export::tags(&stage.paper).into()),
        Request::Save(stage) => Outcome::Save(project::save(&stage.project, stage.passphrase.as_deref())?.into()),
    })
}

/// Runs only the stages that train, so that the WebGPU worker carries no reader or export.
pub async fn execute_training(
    request: Request,
    device: &Device,
    listener: &dyn Fn(Progress),
) -> Result<Outcome, Failure> {
    let bench = Bench { device, listener };
    match request {
        Request::Pretrain(stage) => Ok(Outcome::Pretrain(train::pretrain(&stage, bench).await?.into())),
        Request::FineTune(stage) => Ok(Outcome::FineTune(train::fine_tune(&stage, bench).await?.into())),
        _ => Err(Failure::Device("it only trains".into())),
    }
}

fn read(Read { file, choices, passphrase }: &Read) -> Result<Contents, Failure> {
    Ok(if project::is_project(&file.bytes) {
        Contents::Project(project::open(&file.bytes, passphrase.as_deref())?.into())
    } else if calibration::is_calibration(&file.bytes) {
        Contents::Calibration(calibration::open(&file.bytes)?.into())
    } else {
        Contents::Sheets(import::read(file, choices))
    })
}

/// Runs each stage at once, on the calling thread and the CPU.
pub struct Inline;

impl Runner for Inline {
    async fn dispatch(&self, request: Request) -> Result<Outcome, Failure> {
        execute(request, &Device::flex(), &|_| ()).await
    }
}

/// Why [`diagnose`] gave no results.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.explain(Language::English))]
pub struct Error(pub Failure);

/// Diagnoses exam files on the calling thread. Any file or subject that fails is an error;
/// [`plan::diagnose`] keeps going with the rest, and can use several threads.
pub fn diagnose(files: &[File], settings: &Settings) -> Result<Results, Error> {
    let sheets: Vec<_> = files.iter().flat_map(|file| import::read(file, &Default::default())).collect();
    let assembly = exam::assemble(&[], &sheets.iter().collect::<Vec<_>>());
    if let Some(problem) = assembly.problems.into_iter().find(Note::is_error) {
        return Err(Error(Failure::Paper(problem)));
    }
    let papers: Vec<_> = assembly.subjects.into_iter().map(|subject| subject.paper).collect();
    let run =
        block_on(plan::diagnose(&Inline, &papers, settings, None, &[], &plan::Cache::default())).map_err(Error)?;
    run.failures.into_iter().next().map_or(Ok(run.results), |(_, failure)| Err(Error(failure)))
}
