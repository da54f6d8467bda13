//! Comparing models.

use std::{cell::RefCell, collections::HashSet, sync::Arc};

use futures::executor::block_on;
use tlcd::{
    diagnosis::{
        Settings,
        comparison::{Attempt, Entrant, Split},
    },
    exam::{Answer, Paper},
    pipeline::Inline,
    protocol::{
        Failure, Outcome, Request, Runner,
        compare::{LINKED_WITH_TRANSFER, compare},
    },
    report::{Language, research},
    simulate::Dice,
};

use crate::common::*;

/// Notes every answer that any training stage is given.
#[derive(Default)]
struct Watching(RefCell<HashSet<(String, u32, u32)>>);

impl Runner for Watching {
    async fn dispatch(&self, request: Request) -> Result<Outcome, Failure> {
        if let Some((paper, _)) = request.training() {
            let seen = (0..paper.students.len()).flat_map(|s| {
                paper.marks.of(s).map(move |entry| (paper.subject.clone(), s as u32, entry.question as u32))
            });
            self.0.borrow_mut().extend(seen);
        }
        Inline.dispatch(request).await
    }
}

#[test]
fn every_entrant_is_scored_and_no_hidden_answer_is_trained_on() {
    let mut dice = Dice::new(1);
    let levels = dice.levels(2000);
    let mut paper = |name, questions| {
        let exam = simulated(2, 0, questions, 3).0;
        Arc::new(exam.paper(name, &exam.sit(&levels, |_, _| 0.0, &mut dice).points, 0))
    };
    let (runner, papers) = (Watching::default(), [paper("long", 30), paper("short", 6)]);
    let subjects =
        block_on(compare(&runner, &papers, &Settings { steps: Some(30), ..Settings::default() }, &|_| ())).unwrap();
    for (subject, paper) in subjects.iter().zip(&papers) {
        assert_eq!((subject.rows.len(), subject.by_source.len()), (12, 1));
        assert!(subject.split.hidden.iter().all(|a| !runner.0.borrow().contains(&(
            paper.subject.clone(),
            a.student,
            a.question
        ))));
        assert_eq!(subject.split.hidden.len() + subject.split.visible.marks.len(), paper.marks.len());
    }
    let gain = subjects[1].row(LINKED_WITH_TRANSFER).unwrap().gain.unwrap();
    assert!(0.0 < gain.low && gain.low < gain.auc && gain.auc < gain.high, "{gain:?}");
    assert!(research::conclusion(&subjects[1], Language::English).unwrap().starts_with("Transfer helped short"));
    let by_length = &subjects[0].by_length;
    assert!(by_length[0].0 < by_length[3].0 && by_length[0].1.auc > by_length[3].1.auc, "{by_length:?}");
}

#[test]
fn agreement_is_pooled_over_right_and_wrong_pairs() {
    let (exam, sitting) = simulated(1, 4, 2, 1);
    let answers = [(0, 0, 1.0), (1, 0, 0.0), (2, 0, 0.0), (3, 0, 1.0), (0, 1, 0.0), (1, 1, 1.0)];
    let hidden = answers.map(|(student, question, share)| Answer { student, question, share }).into();
    let split = Split { visible: Arc::<Paper>::new(exam.paper("m", &sitting.points, 0)), hidden };
    let attempt = Attempt { predicted: vec![0.5; 6], mastery: vec![0.9, 0.2, 0.6, 0.6], losses: Vec::new() };
    // The first question has four pairs, three in order and one tied; the second has one, out of order.
    assert_eq!(split.score(Entrant::PercentByTopic, attempt, None, 1).unwrap().agreement, Some(3.5 / 5.0));
}
