//! Models side by side on held-out answers: the split, the controls and the scores.

use std::sync::Arc;

use foldhash::HashMap;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus as Rng};
use serde::{Deserialize, Serialize};

use super::{
    Metrics, Model, Scored, Transfer,
    metrics::{pairs_in_order, rank},
};
use crate::exam::{Answer, Answers, Paper, fingerprint};

const HELD_OUT: f64 = 0.2;
const RESAMPLES: usize = 200;
const BINS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Entrant {
    QuestionMean,
    PercentByTopic,
    Trained(Model, Transfer),
}

impl Entrant {
    /// The model and transfer columns of `comparison.csv`.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::QuestionMean => ["question-mean", "none"],
            Self::PercentByTopic => ["percent-by-topic", "none"],
            Self::Trained(model, transfer) => [model.name(), transfer.name()],
        }
    }

    /// What its gain is measured from: the same model alone, or the question's mean.
    pub fn baseline(self) -> Option<Self> {
        match self {
            Self::QuestionMean => None,
            Self::PercentByTopic | Self::Trained(_, Transfer::None) => Some(Self::QuestionMean),
            Self::Trained(model, _) => Some(Self::Trained(model, Transfer::None)),
        }
    }
}

/// A paper divided into what may be trained on and what is hidden.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub visible: Arc<Paper>,
    /// `question` is the place in the paper.
    pub hidden: Vec<Answer>,
}

/// A fixed draw from 0..1 for one answer, whatever the order of rows and subjects.
fn draw(paper: &Paper, seed: u32, student: usize, question: usize) -> f64 {
    let names = [&paper.subject, &paper.students[student].id, &paper.questions[question].label];
    Rng::seed_from_u64(fingerprint(names) ^ u64::from(seed)).random()
}

impl Split {
    /// Hides a fifth of the answers, and leaves `visible` of the rest to train on.
    pub fn new(paper: &Paper, seed: u32, visible: f64) -> Self {
        let mut hidden = Vec::new();
        for student in 0..paper.students.len() {
            for entry in paper.marks.of(student).filter(|entry| draw(paper, seed, student, entry.question) < HELD_OUT) {
                let answer = |share| Answer { student: student as u32, question: entry.question as u32, share };
                hidden.extend(paper.share(&entry).map(answer));
            }
        }
        let shown = HELD_OUT..HELD_OUT + (1.0 - HELD_OUT) * visible;
        Self {
            visible: paper.filtered(|student, question| shown.contains(&draw(paper, seed, student, question))).into(),
            hidden,
        }
    }

    /// What a control predicts. Percent by topic counts the question's mean as one more answer,
    /// since a bare 0% or 100% would have no finite log loss.
    pub fn control(&self, entrant: Entrant) -> Attempt {
        let answers = Answers::new(&self.visible);
        let (tallies, concepts) = (answers.tallies(), answers.concepts.len());
        let mut topics = vec![(0.0, 0.0); answers.students() * answers.skills];
        for answer in answers.all.iter().filter(|_| entrant == Entrant::PercentByTopic) {
            for skill in &answers.tags[answer.question as usize] {
                let (count, sum) = &mut topics[answer.student as usize * answers.skills + skill];
                (*count, *sum) = (*count + 1.0, *sum + answer.share);
            }
        }
        let overall = answers.all.iter().map(|answer| f64::from(answer.share)).sum::<f64>() as f32
            / answers.all.len().max(1) as f32;
        let predict = |answer: &Answer| {
            let Some(question) = answers.number(answer.question as usize) else { return overall };
            let mean = (tallies[question].1 + overall) / (tallies[question].0 + 1.0);
            let own =
                answers.tags[question].iter().map(|skill| topics[answer.student as usize * answers.skills + skill]);
            let (count, sum) = own.fold((1.0, mean), |total, (count, sum)| (total.0 + count, total.1 + sum));
            sum / count
        };
        let percent = |&(count, sum): &(f32, f32)| if count > 0.0 { sum / count } else { overall };
        let mastery = topics.chunks(answers.skills).flat_map(|row| row[..concepts].iter().map(percent)).collect();
        Attempt { predicted: self.hidden.iter().map(predict).collect(), mastery, losses: Vec::new() }
    }

    fn scored(&self, predicted: &[f32]) -> Vec<Scored> {
        self.hidden
            .iter()
            .zip(predicted)
            .map(|(a, &predicted)| Scored { student: a.student, share: a.share, predicted })
            .collect()
    }

    /// The degree of agreement: of the pairs of students with one right and one wrong on a hidden
    /// question, the share in which the first has the higher mastery of its concept.
    fn agreement(&self, mastery: &[f32]) -> Option<f32> {
        let names = self.visible.concepts();
        let numbers: HashMap<_, _> = names.iter().zip(0..).collect();
        let mut groups = HashMap::<(u32, usize), Vec<Scored>>::default();
        for &Answer { student, question, share } in &self.hidden {
            let concepts = self.visible.questions[question as usize].concepts.iter().map(|name| numbers[name]);
            for concept in concepts.chain(names.is_empty().then_some(0)) {
                let predicted = mastery[student as usize * names.len().max(1) + concept];
                groups.entry((question, concept)).or_default().push(Scored { student, share, predicted });
            }
        }
        let (ordered, pairs) = groups.into_values().fold((0.0, 0.0), |total, mut group| {
            rank(&mut group);
            let (ordered, pairs) = pairs_in_order(&group, |_| 1.0);
            (total.0 + ordered, total.1 + pairs)
        });
        (pairs > 0.0).then(|| (ordered / pairs) as f32)
    }

    /// The difference in AUC, with a 95% interval from resampling students.
    pub fn gain(&self, predicted: &[f32], baseline: &[f32], seed: u32) -> Option<Gain> {
        let [ours, theirs] = [predicted, baseline].map(|predicted| {
            let mut scored = self.scored(predicted);
            rank(&mut scored);
            scored
        });
        let difference = |weights: &[f64]| {
            let [(ours, pairs), (theirs, _)] =
                [&ours, &theirs].map(|ranked| pairs_in_order(ranked, |s| weights[s.student as usize]));
            (pairs > 0.0).then(|| ((ours - theirs) / pairs) as f32)
        };
        let (students, mut rng) = (self.visible.students.len(), Rng::seed_from_u64(seed.into()));
        let resample = |_| {
            let mut weights = vec![0.0; students];
            (0..students).for_each(|_| weights[rng.random_range(0..students as u32) as usize] += 1.0);
            difference(&weights)
        };
        let mut draws: Vec<f32> = (0..RESAMPLES).filter_map(resample).collect();
        draws.sort_by(f32::total_cmp);
        let tail = draws.len() / 40;
        Some(Gain {
            auc: difference(&vec![1.0; students])?,
            low: *draws.get(tail)?,
            high: draws[draws.len() - 1 - tail],
        })
    }

    pub fn score(&self, entrant: Entrant, attempt: Attempt, baseline: Option<&[f32]>, seed: u32) -> Option<Row> {
        let mut scored = self.scored(&attempt.predicted);
        let metrics = Metrics::of(&mut scored)?;
        let mean = |bin: &[Scored], value: fn(&Scored) -> f32| bin.iter().map(value).sum::<f32>() / bin.len() as f32;
        let bins = scored.chunks(scored.len().div_ceil(BINS));
        Some(Row {
            entrant,
            metrics,
            agreement: self.agreement(&attempt.mastery).filter(|_| entrant != Entrant::QuestionMean),
            gain: baseline.and_then(|baseline| self.gain(&attempt.predicted, baseline, seed)),
            calibration: bins.map(|bin| [mean(bin, |s| s.predicted), mean(bin, |s| s.share)]).collect(),
            losses: attempt.losses,
            predicted: attempt.predicted,
        })
    }
}

/// What an entrant made of the visible answers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    /// For each hidden answer.
    pub predicted: Vec<f32>,
    /// For each student and concept.
    pub mastery: Vec<f32>,
    pub losses: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    pub auc: f32,
    pub low: f32,
    pub high: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub entrant: Entrant,
    pub metrics: Metrics,
    pub agreement: Option<f32>,
    pub gain: Option<Gain>,
    /// The mean prediction and mean score in each tenth of the predictions.
    pub calibration: Vec<[f32; 2]>,
    pub losses: Vec<f32>,
    pub predicted: Vec<f32>,
}

/// One subject's results so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub split: Arc<Split>,
    pub rows: Vec<Arc<Row>>,
    /// What `linked` gains from each source alone.
    pub by_source: Vec<(String, Gain)>,
    /// What `linked` gains when students have answered this many questions here, on average.
    pub by_length: Vec<(f32, Gain)>,
}

impl Comparison {
    pub fn row(&self, entrant: Entrant) -> Option<&Row> {
        self.rows.iter().map(Arc::as_ref).find(|row| row.entrant == entrant)
    }
}
