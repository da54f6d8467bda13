//! The stages that fit a model.

use super::predict;
use crate::{
    diagnosis::{
        Diagnosis, Fit, Priors, Settings, Training, Transfer, Weights,
        calibration::CalibratedPaper,
        mastery::Probes,
        retag::{self, Suggestion},
    },
    exam::{Answers, Paper},
    model::{
        Bench,
        linked::{self, head},
        network::{self, Network, Shape, init},
    },
    protocol::{Failure, FineTune, Pretrain, Tuned},
};

fn answers_of(paper: &Paper, calibrated: Option<&CalibratedPaper>) -> Result<Answers, Failure> {
    let answers = match calibrated {
        Some(own) => Answers::calibrated(paper, &own.concepts, own.curves.spread.len()),
        None => Answers::new(paper),
    };
    if answers.all.is_empty() { Err(Failure::NoAnswers) } else { Ok(answers) }
}

/// Beside a network, the `linked` fit is too brief to report on.
fn for_linked<'a>(bench: Bench<'a>, settings: &Settings) -> Bench<'a> {
    if settings.is_network() { Bench { listener: &|_| (), ..bench } } else { bench }
}

pub async fn pretrain(Pretrain { paper, settings, calibrated }: &Pretrain, bench: Bench<'_>) -> Result<Fit, Failure> {
    let answers = answers_of(paper, calibrated.as_ref())?;
    if let Some(own) = calibrated {
        let posterior = linked::score(&answers, &own.curves, Priors::standard(answers.students()), bench).await?;
        let mut fit = Fit { curves: posterior.curves, evidence: posterior.evidence, ..Fit::default() };
        if !own.network.is_empty() {
            let questions: Vec<_> = (0..answers.questions()).map(Some).collect();
            let weights: Weights = own.network.iter().cloned().collect();
            let weights = init::rearranged(&weights, &vec![None; answers.students()], &questions, None);
            let weights = network::fit_students(&answers, &weights, settings, bench).await?;
            fit.training = Some(Training { weights, ..Training::default() });
        }
        return Ok(fit);
    }
    let mut fit = linked::pretrain(&answers, for_linked(bench, settings)).await?;
    if settings.is_network() {
        fit.training = Some(network::train(&answers, None, settings, bench).await?);
    }
    Ok(fit)
}

pub async fn fine_tune(stage: &FineTune, bench: Bench<'_>) -> Result<Tuned, Failure> {
    let FineTune { paper, settings, calibrated, alone, sources, asked } = stage;
    let answers = answers_of(paper, calibrated.as_ref())?;
    let people = answers.students() + asked.strangers.len();
    let lenders = if settings.transfer == Transfer::Students { &sources[..] } else { &[] };
    let (mut fit, posterior) = match calibrated {
        Some(own) => {
            let priors =
                own.head.as_ref().map_or_else(|| Priors::standard(people), |head| head::priors(head, lenders, people));
            (
                Fit { head: own.head.clone(), ..Fit::clone(alone) },
                linked::score(&answers, &own.curves, priors, bench).await?,
            )
        }
        None => linked::fine_tune(&answers, alone, lenders, people, for_linked(bench, settings)).await?,
    };
    let source = sources.first().filter(|_| settings.is_network() && calibrated.is_none());
    fit.training = match source {
        Some(source) => Some(network::train(&answers, Some(source), settings, bench).await?),
        None => alone.training.clone(),
    };

    let probes = Probes::new(&answers, &posterior.curves);
    let (predicted, probed) = match &fit.training {
        None => (predict::with_linked(paper, &answers, &posterior, asked), None),
        Some(Training { weights, .. }) => {
            let pairs = (0..answers.students() as u32)
                .flat_map(|student| probes.questions.iter().map(move |&q| (student, q as u32)));
            let probed = Network::new(weights, Shape::new(settings), &answers, bench.device).predict(pairs).await?;
            (predict::with_network(stage, &answers, weights, source, bench.device).await?, Some(probed))
        }
    };
    Ok(Tuned { diagnosis: Diagnosis::new(paper, &answers, posterior, &probes, probed.as_deref(), fit), predicted })
}

pub async fn check_tags(paper: &Paper, bench: Bench<'_>) -> Result<Vec<Suggestion>, Failure> {
    let answers = answers_of(paper, None)?;
    let alone = linked::pretrain(&answers, bench).await?;
    let (_, posterior) = linked::fine_tune(&answers, &alone, &[], answers.students(), bench).await?;
    Ok(retag::suggest(&answers, &posterior))
}
