//! The order of a diagnosis: pre-train every subject, then fine-tune each on the others.

use std::{cell::RefCell, sync::Arc};

use foldhash::HashMap;
use futures::future::join_all;

use super::{Asked, Failure, FineTune, Pretrain, Runner, Tuned};
use crate::{
    diagnosis::{
        Diagnosed, Fit, Results, Settings, Source, SourceRule, Transfer,
        calibration::{CalibratedPaper, Calibration},
        stats::Moments,
    },
    exam::{Note, Paper, Roster},
};

/// Pre-trained subjects from earlier runs. With them, a change to one subject refits only that
/// subject and the transfer heads.
#[derive(Default)]
pub struct Cache(RefCell<Vec<(Pretrain, Arc<Fit>)>>);

impl Cache {
    async fn pretrain(&self, runner: &impl Runner, stage: Pretrain) -> Result<Arc<Fit>, Failure> {
        let same = |known: &Pretrain| {
            known.settings == stage.settings
                && known.calibrated == stage.calibrated
                && known.paper.same_as(&stage.paper)
        };
        if let Some((_, fit)) = self.0.borrow().iter().find(|(known, _)| same(known)) {
            return Ok(fit.clone());
        }
        let fit = Arc::new(runner.run(stage.clone()).await?);
        let mut known = self.0.borrow_mut();
        known.retain(|(known, _)| known.paper.subject != stage.paper.subject);
        known.push((stage, fit.clone()));
        Ok(fit)
    }
}

/// Subjects that have each been trained alone.
pub struct Pretrained {
    pub papers: Vec<Arc<Paper>>,
    pub fits: Vec<Result<Arc<Fit>, Failure>>,
    calibrated: Vec<Option<CalibratedPaper>>,
    roster: Roster,
}

/// What a run gave, and the subjects that it could not diagnose.
pub struct Run {
    pub results: Results,
    pub failures: Vec<(String, Failure)>,
    /// For each paper, the predictions that were asked for.
    pub predicted: Vec<Vec<f32>>,
}

/// Refuses settings that no subject could run under.
pub fn check(papers: &[Arc<Paper>], settings: &Settings) -> Result<(), Failure> {
    let mut named = settings.sources.iter().flat_map(|rule| rule.target.iter().chain([&rule.source]));
    match named.find(|name| papers.iter().all(|paper| paper.subject != **name)) {
        Some(name) => Err(Failure::UnknownSubject(name.clone())),
        None if settings.is_possible() => Ok(()),
        None => Err(Failure::NoLayers),
    }
}

/// The paper's pairing: maths lends to the sciences and English to the humanities.
pub fn papers_pairing(subjects: &[String]) -> Vec<SourceRule> {
    const FAMILIES: [(&str, &str); 2] = [
        ("math 数学", "phys chem bio natural 物理 化学 生物"),
        ("english language 英语", "histor politic geograph human 历史 政治 地理"),
    ];
    let is = |subject: &String, names: &str| names.split(' ').any(|name| subject.to_lowercase().contains(name));
    let rules = FAMILIES.iter().flat_map(|(sources, targets)| {
        let source = subjects.iter().find(|subject| is(subject, sources));
        let targets = subjects.iter().filter(move |subject| is(subject, targets) && Some(*subject) != source);
        targets.filter_map(move |target| Some(SourceRule { target: Some(target.clone()), source: source?.clone() }))
    });
    rules.collect()
}

/// Runs the largest first, so that the last to finish is a small one.
pub(super) async fn largest_first<T>(papers: &[Arc<Paper>], task: impl AsyncFn(usize) -> T) -> Vec<T> {
    let mut order: Vec<usize> = (0..papers.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(papers[at].marks.len()));
    let mut done = join_all(order.into_iter().map(async |at| (at, task(at).await))).await;
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, output)| output).collect()
}

impl Pretrained {
    pub async fn new(
        runner: &impl Runner,
        papers: &[Arc<Paper>],
        settings: &Settings,
        calibration: Option<&Calibration>,
        cache: &Cache,
    ) -> Self {
        let calibrated =
            calibration.map_or_else(|| vec![None; papers.len()], |calibration| calibration.find_each(papers));
        let conform = |(paper, own): (&Arc<Paper>, &Option<CalibratedPaper>)| {
            own.as_ref().map_or(paper.clone(), |own| own.conform(paper).into())
        };
        let papers: Vec<Arc<Paper>> = papers.iter().zip(&calibrated).map(conform).collect();
        let pretrain = async |at: usize| {
            if calibration.is_some() && calibrated[at].is_none() {
                return Err(Failure::NotCalibrated);
            }
            if let Some(error) = papers[at].check().into_iter().find(Note::is_error) {
                return Err(Failure::Paper(error));
            }
            let (paper, calibrated) = (papers[at].clone(), calibrated[at].clone());
            cache.pretrain(runner, Pretrain { paper, settings: settings.for_pretraining(), calibrated }).await
        };
        let fits = largest_first(&papers, pretrain).await;
        let roster = Roster::new(&papers);
        Self { papers, fits, calibrated, roster }
    }

    /// The subjects that lend to `target` under the settings.
    pub fn sources(&self, target: usize, settings: &Settings, strangers: &[String]) -> Vec<Source> {
        let allows = |rule: &SourceRule, source: &Paper| {
            rule.source == source.subject
                && rule.target.as_ref().is_none_or(|name| *name == self.papers[target].subject)
        };
        let mut sources = Vec::new();
        for (at, (paper, fit)) in self.papers.iter().zip(&self.fits).enumerate() {
            let wanted = self.calibrated[at].is_some()
                || settings.sources.is_empty()
                || settings.sources.iter().any(|rule| allows(rule, paper));
            // A subject lends neither to itself nor to a copy of itself, which would count each mark twice.
            let is_other = at != target && paper.marks != self.papers[target].marks;
            let (Ok(fit), true) = (fit, wanted && is_other && settings.transfer != Transfer::None) else {
                continue;
            };
            let known = paper.students.iter().zip(0..).filter(|_| paper.joinable && !strangers.is_empty());
            let known: HashMap<&String, u32> = known.map(|(student, seat)| (&student.id, seat)).collect();
            let seats = self.roster.seats(target, at).chain(strangers.iter().map(|id| known.get(id).copied()));
            let subject = self.calibrated[at].as_ref().map_or(&paper.subject, |own| &own.subject).clone();
            sources.push((paper.marks.len(), Source { subject, fit: fit.clone(), seats: seats.collect() }));
        }
        // A network has room for one source: the one most like the target, or else the largest.
        if let (true, Ok(own), None) = (settings.is_network(), &self.fits[target], &self.calibrated[target]) {
            let merit = |(size, source): &(usize, Source)| {
                let mut both = Moments::default();
                (0..own.evidence.pull.len())
                    .filter_map(|s| Some((own.evidence.level(s), source.level(s)?)))
                    .for_each(|(x, y)| both.add(x, y));
                (both.correlation().filter(|_| both.count >= 10.0).map(|correlation| (correlation * 1e6) as i64), *size)
            };
            sources = sources.into_iter().max_by_key(merit).into_iter().collect();
        }
        sources.into_iter().map(|(_, source)| source).collect()
    }

    /// The stage that fine-tunes `target`.
    pub fn fine_tune(&self, target: usize, settings: &Settings, asked: Asked) -> Result<FineTune, Failure> {
        Ok(FineTune {
            paper: self.papers[target].clone(),
            settings: settings.clone(),
            calibrated: self.calibrated[target].clone(),
            alone: self.fits[target].clone()?,
            sources: self.sources(target, settings, &asked.strangers),
            asked,
        })
    }
}

/// Diagnoses every paper. `asked` is empty, or has the answers to predict for each paper.
/// With a calibration, its settings take the place of the given ones.
pub async fn diagnose(
    runner: &impl Runner,
    papers: &[Arc<Paper>],
    settings: &Settings,
    calibration: Option<&Calibration>,
    asked: &[Asked],
    cache: &Cache,
) -> Result<Run, Failure> {
    let settings = match calibration {
        Some(calibration) => Settings { processor: settings.processor, ..calibration.settings.clone() },
        None => check(papers, settings).map(|()| settings.clone())?,
    };
    let pretrained = Pretrained::new(runner, papers, &settings, calibration, cache).await;
    let tune = async |at: usize| {
        runner.run(pretrained.fine_tune(at, &settings, asked.get(at).cloned().unwrap_or_default())?).await
    };
    let tuned = largest_first(papers, tune).await;

    let mut run =
        Run { results: Results { subjects: Vec::new(), settings }, failures: Vec::new(), predicted: Vec::new() };
    for (paper, tuned) in pretrained.papers.into_iter().zip(tuned) {
        match tuned {
            Ok(Tuned { diagnosis, predicted }) => {
                run.results.subjects.push(Diagnosed { paper, diagnosis: diagnosis.into() });
                run.predicted.push(predicted);
            }
            Err(failure) => {
                run.failures.push((paper.subject.clone(), failure));
                run.predicted.push(Vec::new());
            }
        }
    }
    Ok(run)
}

impl Asked {
    /// Numbers the `(student, question)` pairs for a paper, whether or not it knows them.
    pub fn by_name<'a>(paper: &'a Paper, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut asked = Self::default();
        let mut students: HashMap<&str, u32> = paper.students.iter().map(|s| s.id.as_str()).zip(0..).collect();
        let mut questions: HashMap<&str, u32> = paper.questions.iter().map(|q| q.label.as_str()).zip(0..).collect();
        let spare: HashMap<&str, _> = paper.spare_tags.iter().map(|row| (row.label.as_str(), &row.concepts)).collect();
        for (student, question) in pairs {
            let student = *students.entry(student).or_insert_with(|| {
                asked.strangers.push(student.to_owned());
                (paper.students.len() + asked.strangers.len() - 1) as u32
            });
            let question = *questions.entry(question).or_insert_with(|| {
                asked.new_questions.push(spare.get(question).copied().cloned().unwrap_or_default());
                (paper.questions.len() + asked.new_questions.len() - 1) as u32
            });
            asked.pairs.push((student, question));
        }
        asked
    }
}
