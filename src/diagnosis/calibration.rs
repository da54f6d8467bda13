//! Trained papers without their students, against which other students can be diagnosed.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Curves, Diagnosed, Head, Matrix, Part, Results, Settings};
use crate::exam::{Entry, MarksBuilder, Paper, Question, Scale, question_key};

/// A paper, a question or a source with fewer students than this could give one of them away.
pub const LEAST_STUDENTS: u32 = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub settings: Settings,
    pub papers: Vec<CalibratedPaper>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibratedPaper {
    pub subject: String,
    /// Empty if the paper has no tags.
    pub concepts: Vec<String>,
    pub questions: Vec<CalibratedQuestion>,
    pub curves: Curves,
    pub head: Option<Head>,
    /// A network's matrices. Those that had a row for each student have no rows.
    pub network: Vec<(Part, Matrix)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibratedQuestion {
    pub label: String,
    pub max: f32,
    pub concepts: Vec<String>,
    pub key: Option<String>,
}

impl Calibration {
    /// Leaves out the subjects and questions that too few students took, and is none if that is all.
    pub fn new(results: &Results) -> Option<Self> {
        let papers: Vec<_> = results.subjects.iter().filter_map(CalibratedPaper::new).collect();
        (!papers.is_empty()).then(|| Self { settings: results.settings.clone(), papers })
    }

    /// The calibrated paper with this paper's name, or else the only one with just its questions.
    pub fn find(&self, paper: &Paper) -> Option<&CalibratedPaper> {
        let fits = |own: &&CalibratedPaper| {
            let places = own.places(paper);
            places.iter().flatten().count() * 2 > places.len().min(own.questions.len())
        };
        let fitting: Vec<_> = self.papers.iter().filter(fits).collect();
        let same_size: Vec<_> =
            fitting.iter().copied().filter(|own| own.questions.len() == paper.kept().count()).collect();
        let named = fitting.iter().find(|own| own.is_named_by(paper));
        named.or(same_size.first().filter(|_| same_size.len() == 1)).copied()
    }

    /// Each paper's calibration. Labels such as `Q1` fit any subject, so where several papers would
    /// take the same one, only those that name it do.
    pub fn find_each(&self, papers: &[Arc<Paper>]) -> Vec<Option<CalibratedPaper>> {
        let found: Vec<_> = papers.iter().map(|paper| self.find(paper)).collect();
        let contested =
            |own: &CalibratedPaper| found.iter().flatten().filter(|other| other.subject == own.subject).count() > 1;
        found
            .iter()
            .zip(papers)
            .map(|(own, paper)| own.filter(|own| own.is_named_by(paper) || !contested(own)).cloned())
            .collect()
    }
}

impl CalibratedPaper {
    fn new(Diagnosed { paper, diagnosis }: &Diagnosed) -> Option<Self> {
        let enough = |&number: &usize| diagnosis.questions[number].answers >= LEAST_STUDENTS;
        let kept: Vec<usize> = (0..diagnosis.questions.len()).filter(enough).collect();
        let question = |&number: &usize| {
            let question = &paper.questions[diagnosis.questions[number].place as usize];
            let (label, concepts, key) = (question.label.clone(), question.concepts.clone(), question.key.clone());
            CalibratedQuestion { label, max: question.max(), concepts, key }
        };
        let matrix = |(&part, matrix): (&Part, &Matrix)| match part {
            _ if part.is_per_student() => (part, matrix.pick([], &[])),
            _ if part.is_per_question() => (part, matrix.pick(kept.iter().copied().map(Some), &[])),
            _ => (part, matrix.clone()),
        };
        (!kept.is_empty()).then(|| Self {
            subject: paper.subject.clone(),
            concepts: paper.concepts(),
            questions: kept.iter().map(question).collect(),
            curves: diagnosis.fit.curves.pick(&kept),
            head: diagnosis.fit.head.as_ref().map(without_small_sources),
            network: diagnosis.fit.training.iter().flat_map(|training| training.weights.iter().map(matrix)).collect(),
        })
    }

    fn is_named_by(&self, paper: &Paper) -> bool {
        paper.subject.to_lowercase().contains(&self.subject.to_lowercase())
    }

    /// Whether the parts agree in size, as they may not in an edited file.
    pub fn is_whole(&self) -> bool {
        let Curves { slope, difficulty, guess, noise, doubt, spread, .. } = &self.curves;
        let untagged = self.questions.iter().any(|question| question.concepts.is_empty());
        let head_fits = |head: &Head| {
            let sizes = [head.centres.len(), head.with_target.len(), head.among.len()].into_iter();
            sizes.chain(head.among.iter().map(Vec::len)).all(|size| size == head.sources.len())
        };
        [slope, difficulty, guess, noise, doubt].iter().all(|values| values.len() == self.questions.len())
            && spread.len() >= self.concepts.len() + usize::from(untagged)
            && self.questions.iter().all(|q| q.max > 0.0 && q.concepts.iter().all(|name| self.concepts.contains(name)))
            && self.head.iter().all(head_fits)
            && self.network.iter().all(|(_, matrix)| matrix.columns > 0)
    }

    /// Where each of the paper's questions stands here.
    fn places(&self, paper: &Paper) -> Vec<Option<usize>> {
        let by = |key: fn(&str) -> String| {
            let mut known: HashMap<_, _> =
                self.questions.iter().enumerate().map(|(at, q)| (key(&q.label), at)).collect();
            paper.questions.iter().map(|question| known.remove(&key(&question.label))).collect::<Vec<_>>()
        };
        [by(question_key), by(str::to_owned)]
            .into_iter()
            .max_by_key(|places| places.iter().flatten().count())
            .unwrap_or_default()
    }

    /// The paper with exactly this calibration's questions, maxima and concepts.
    pub fn conform(&self, paper: &Paper) -> Paper {
        let places = self.places(paper);
        let mut questions = vec![Question::default(); self.questions.len()];
        for (question, place) in paper.questions.iter().zip(&places) {
            if let Some(place) = *place {
                questions[place] = question.clone();
            }
        }
        for (question, own) in questions.iter_mut().zip(&self.questions) {
            question.label.clone_from(&own.label);
            question.concepts.clone_from(&own.concepts);
            question.stated_max = question.stated_max.or(Some(own.max));
            question.key = own.key.clone().filter(|_| question.scale == Scale::Key).or(question.key.take());
            question.dropped = false;
        }
        let mut marks = MarksBuilder::default();
        for student in 0..paper.students.len() {
            for entry in paper.marks.of(student).filter(|entry| !paper.questions[entry.question].dropped) {
                places[entry.question]
                    .into_iter()
                    .for_each(|question| marks.push(student, Entry { question, ..entry }));
            }
        }
        let marks = marks.in_place(paper.students.len(), questions.len());
        Paper { questions, marks: marks.into(), ..paper.clone() }
    }
}

fn without_small_sources(head: &Head) -> Head {
    let kept: Vec<usize> = (0..head.sources.len()).filter(|&at| head.sources[at].shared >= LEAST_STUDENTS).collect();
    let pick = |values: &Vec<f32>| kept.iter().map(|&at| values[at]).collect();
    Head {
        sources: kept.iter().map(|&at| head.sources[at].clone()).collect(),
        centres: pick(&head.centres),
        among: kept.iter().map(|&at| pick(&head.among[at])).collect(),
        with_target: pick(&head.with_target),
        ..*head
    }
}
