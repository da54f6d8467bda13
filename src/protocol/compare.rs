//! The order of a comparison: one split for all, then each model alone and with each transfer.

use std::{cell::RefCell, sync::Arc};

use futures::future::try_join_all;

use super::{
    Asked, Failure, FineTune, Hide, Pretrain, Runner, Score, Tuned,
    plan::{Cache, Pretrained, check},
};
use crate::{
    diagnosis::{
        Model, Settings, Transfer,
        comparison::{Attempt, Comparison, Entrant, Gain, Row, Split},
    },
    exam::Paper,
};

/// The shares of a subject's training answers with which the gain from transfer is measured.
const LENGTHS: [f64; 3] = [0.125, 0.25, 0.5];
const LINKED_ALONE: Entrant = Entrant::Trained(Model::Linked, Transfer::None);
pub const LINKED_WITH_TRANSFER: Entrant = Entrant::Trained(Model::Linked, Transfer::Students);

struct Contest<'a, R> {
    runner: &'a R,
    settings: &'a Settings,
    subjects: RefCell<Vec<Comparison>>,
    show: &'a dyn Fn(&[Comparison]),
}

/// Compares the models, and gives `show` the results so far as each arrives. No hidden answer
/// reaches any stage that trains, as a target or as a source.
pub async fn compare(
    runner: &impl Runner,
    papers: &[Arc<Paper>],
    settings: &Settings,
    show: &dyn Fn(&[Comparison]),
) -> Result<Vec<Comparison>, Failure> {
    check(papers, &Settings { transfer: Transfer::Students, ..settings.clone() })?;
    let hide = |paper: &Arc<Paper>| runner.run(Hide { paper: paper.clone(), seed: settings.seed, visible: 1.0 });
    let splits = try_join_all(papers.iter().map(hide)).await?;
    let visible: Vec<_> = splits.iter().map(|split| split.visible.clone()).collect();
    let start = |split: Split| Comparison {
        split: split.into(),
        rows: Vec::new(),
        by_source: Vec::new(),
        by_length: Vec::new(),
    };
    let contest = Contest { runner, settings, subjects: RefCell::new(splits.into_iter().map(start).collect()), show };
    let each = 0..papers.len();

    for control in [Entrant::QuestionMean, Entrant::PercentByTopic] {
        try_join_all(each.clone().map(|at| contest.enter(at, control, None))).await?;
    }
    for &model in Model::ALL {
        let settings = Settings { model, ..settings.clone() };
        let pretrained = Pretrained::new(runner, &visible, &settings, None, &Cache::default()).await;
        try_join_all(each.clone().map(|at| contest.train(at, &pretrained, &settings))).await?;
        if model == Model::Linked {
            try_join_all(each.clone().map(|at| contest.study(at, &papers[at], &pretrained))).await?;
        }
    }
    Ok(contest.subjects.into_inner())
}

impl<R: Runner> Contest<'_, R> {
    fn split(&self, at: usize) -> Arc<Split> {
        self.subjects.borrow()[at].split.clone()
    }

    fn update(&self, at: usize, change: impl FnOnce(&mut Comparison)) {
        change(&mut self.subjects.borrow_mut()[at]);
        (self.show)(&self.subjects.borrow());
    }

    fn predictions(&self, at: usize, entrant: Entrant) -> Option<Vec<f32>> {
        self.subjects.borrow()[at].row(entrant).map(|row| row.predicted.clone())
    }

    async fn score(
        &self,
        at: usize,
        entrant: Entrant,
        attempt: Option<Attempt>,
        baseline: Option<Vec<f32>>,
    ) -> Result<Option<Row>, Failure> {
        self.runner.run(Score { split: self.split(at), entrant, attempt, baseline, seed: self.settings.seed }).await
    }

    async fn enter(&self, at: usize, entrant: Entrant, attempt: Option<Attempt>) -> Result<(), Failure> {
        let baseline = entrant.baseline().and_then(|baseline| self.predictions(at, baseline));
        let row = self.score(at, entrant, attempt, baseline).await?;
        self.update(at, |subject| subject.rows.extend(row.map(Arc::new)));
        Ok(())
    }

    fn stage(&self, at: usize, pretrained: &Pretrained, settings: &Settings) -> Result<FineTune, Failure> {
        let pairs = self.split(at).hidden.iter().map(|answer| (answer.student, answer.question)).collect();
        pretrained.fine_tune(at, settings, Asked { pairs, ..Asked::default() })
    }

    async fn attempt(&self, stage: FineTune) -> Result<Attempt, Failure> {
        let Tuned { diagnosis, predicted } = self.runner.run(stage).await?;
        let mastery = diagnosis.estimates.iter().map(|estimate| estimate.mastery.value()).collect();
        Ok(Attempt {
            predicted,
            mastery,
            losses: diagnosis.fit.training.map(|training| training.losses).unwrap_or_default(),
        })
    }

    /// One model alone, and with each transfer if the subject has a source.
    async fn train(&self, at: usize, pretrained: &Pretrained, settings: &Settings) -> Result<(), Failure> {
        for &transfer in Transfer::ALL {
            let settings = Settings { transfer, ..settings.clone() };
            let stage = self.stage(at, pretrained, &settings)?;
            if settings.is_possible() && (transfer == Transfer::None || !stage.sources.is_empty()) {
                self.enter(at, Entrant::Trained(settings.model, transfer), Some(self.attempt(stage).await?)).await?;
            }
        }
        Ok(())
    }

    async fn gain(&self, at: usize, stage: FineTune, baseline: Option<Vec<f32>>) -> Result<Option<Gain>, Failure> {
        let row = self.score(at, LINKED_WITH_TRANSFER, Some(self.attempt(stage).await?), baseline).await?;
        Ok(row.and_then(|row| row.gain))
    }

    /// What `linked` gains from each source alone, and with fewer answers in the target.
    async fn study(&self, at: usize, paper: &Arc<Paper>, pretrained: &Pretrained) -> Result<(), Failure> {
        let settings = Settings { model: Model::Linked, transfer: Transfer::Students, ..self.settings.clone() };
        let full = self.stage(at, pretrained, &settings)?;
        for source in pretrained.sources(at, &Settings { sources: Vec::new(), ..settings.clone() }, &[]) {
            let (name, stage) = (source.subject.clone(), FineTune { sources: vec![source], ..full.clone() });
            let gain = self.gain(at, stage, self.predictions(at, LINKED_ALONE)).await?;
            self.update(at, |subject| subject.by_source.extend(gain.map(|gain| (name, gain))));
        }
        let length = |paper: &Paper| paper.marks.len() as f32 / paper.students.len() as f32;
        for visible in
            LENGTHS.into_iter().filter(|&share| !full.sources.is_empty() && share as f32 * length(&full.paper) >= 1.0)
        {
            let paper = self.runner.run(Hide { paper: paper.clone(), seed: settings.seed, visible }).await?.visible;
            let alone = self
                .runner
                .run(Pretrain { paper: paper.clone(), settings: settings.for_pretraining(), calibrated: None })
                .await?;
            let stage = FineTune { paper: paper.clone(), alone: alone.into(), ..full.clone() };
            let baseline = self.attempt(FineTune { sources: Vec::new(), ..stage.clone() }).await?.predicted;
            let gain = self.gain(at, stage, Some(baseline)).await?;
            self.update(at, |subject| subject.by_length.extend(gain.map(|gain| (length(&paper), gain))));
        }
        self.update(at, |subject| {
            let gain = subject.row(LINKED_WITH_TRANSFER).and_then(|row| row.gain);
            subject.by_length.extend(gain.map(|gain| (length(&full.paper), gain)));
        });
        Ok(())
    }
}
