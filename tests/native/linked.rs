//! The default model against simulated truths.

use std::{cell::RefCell, sync::Arc};

use futures::executor::block_on;
use tlcd::{
    diagnosis::{Diagnosed, Settings, Share, Transfer, Verdict, signal::Finding},
    exam::Paper,
    pipeline::Inline,
    protocol::{Asked, CheckTags, Failure, Outcome, Request, Runner, plan},
    simulate::{Dice, Exam, Sitting},
};

use crate::common::*;

/// The error as a share of percent-by-topic's, and how often the intervals hold the truth.
fn recovery(subject: &Diagnosed, sitting: &Sitting) -> (f32, f32) {
    let pairs = against_truth(subject, sitting);
    let ours = mean(pairs.iter().map(|(e, truth)| (e.mastery.value() - truth).powi(2)));
    let plain = mean(pairs.iter().map(|(e, truth)| (e.earned / e.possible - truth).powi(2)));
    (
        (ours / plain).sqrt(),
        mean(pairs.iter().map(|(e, truth)| f32::from((e.low.value()..=e.high.value()).contains(truth)))),
    )
}

#[test]
fn mastery_beats_percent_by_topic_with_honest_intervals() {
    for (marks, guess, most) in [(1, 0.0, 0.6), (5, 0.0, 0.85), (1, 0.22, 0.6)] {
        let (mut exam, mut dice) = (simulated(1, 0, 30, 10).0, Dice::new(2));
        exam.items.iter_mut().for_each(|item| (item.marks, item.guess) = (marks, guess));
        let sitting = exam.sit(&dice.levels(1500), |_, _| 0.0, &mut dice);
        let (error, coverage) = recovery(&alone(exam.paper("m", &sitting.points, 0)), &sitting);
        assert!(error < most && (0.85..0.95).contains(&coverage), "{marks} marks, guess {guess}: {error}, {coverage}");
    }
}

#[test]
fn guessing_is_found_where_it_happens_and_not_elsewhere() {
    let found = [0.0, 0.25].map(|guess| {
        let (mut exam, mut dice) = (simulated(3, 0, 40, 5).0, Dice::new(4));
        exam.items.iter_mut().for_each(|item| {
            (item.guess, item.slope, item.difficulty) = (guess, item.slope + 0.5, item.difficulty + 1.0)
        });
        let points = exam.sit(&dice.levels(2000), |_, _| 0.0, &mut dice).points;
        mean(alone(exam.paper("m", &points, 0)).diagnosis.fit.curves.guess.clone())
    });
    assert!(found[0] < 0.03 && (0.15..0.3).contains(&found[1]), "{found:?}");
}

/// A long source paper for all but the last 50 of 600, and a short target for everyone.
fn source_and_target(link: f32, odd: usize) -> ([Paper; 2], Sitting) {
    let mut dice = Dice::new(5);
    let (source, target) = (Exam::new(40, 5, 0.25, &mut dice), Exam::new(8, 2, 0.0, &mut dice));
    let (source, target) = (Exam { spread: 0.1, ..source }, Exam { spread: 0.1, ..target });
    let mut general = dice.levels(600);
    let mut own: Vec<f32> =
        general.iter().map(|level| link * level + (1.0 - link * link).sqrt() * dice.normal()).collect();
    general[..odd].fill(1.5);
    own[..odd].fill(-1.7);
    let (lent, sitting) = (source.sit(&general[..550], |_, _| 0.0, &mut dice), target.sit(&own, |_, _| 0.0, &mut dice));
    ([target.paper("physics", &sitting.points, 0), source.paper("maths", &lent.points, 0)], sitting)
}

#[test]
fn a_related_source_sharpens_and_says_how_much_it_lent() {
    let (papers, sitting) = source_and_target(0.9, 0);
    let (with, without) = (diagnose(&papers).subjects.remove(0), alone(papers[0].clone()));
    let ((error, coverage), (error_alone, _)) = (recovery(&with, &sitting), recovery(&without, &sitting));
    assert!(
        error < 0.88 * error_alone && (0.85..0.96).contains(&coverage),
        "{error} against {error_alone}, {coverage}"
    );
    let lent = &with.diagnosis.contributions[0];
    assert!(lent.shared == 550 && (0.55..0.9).contains(&lent.explains), "{lent:?}");

    let width = |seats: std::ops::Range<usize>| mean(seats.map(|seat| with.diagnosis.of(seat)[0].spread()));
    assert!(width(550..600) > 1.15 * width(0..550));
    assert_eq!(with.diagnosis.standings[599].borrowed, Share::new(0.0));

    let off = diagnose_with(&papers, &Settings { transfer: Transfer::None, ..Settings::default() });
    assert_eq!(off.subjects[0].diagnosis.estimates, without.diagnosis.estimates);
}

#[test]
fn an_unrelated_source_moves_nothing() {
    let (papers, _) = source_and_target(0.0, 0);
    let (with, without) = (diagnose(&papers).subjects.remove(0), alone(papers[0].clone()));
    let pairs = with.diagnosis.estimates.iter().zip(&without.diagnosis.estimates);
    assert!(mean(pairs.map(|(a, b)| (a.mastery.value() - b.mastery.value()).abs())) < 0.01);
}

#[test]
fn a_weakness_on_the_students_own_paper_is_not_hidden() {
    let (papers, _) = source_and_target(0.9, 12);
    let (with, without) = (diagnose(&papers).subjects.remove(0), alone(papers[0].clone()));
    let verdicts = |subject: &Diagnosed, seat| {
        subject.diagnosis.of(seat).iter().map(|e| e.verdict(Share::DEFAULT_PASS)).collect::<Vec<_>>()
    };
    for seat in 0..600 {
        let hidden = verdicts(&without, seat)
            .into_iter()
            .zip(verdicts(&with, seat))
            .any(|pair| pair == (Verdict::NeedsWork, Verdict::Secure));
        assert!(!hidden, "student {seat}");
    }
    let noticed: Vec<usize> = (0..12).filter(|&seat| with.diagnosis.standings[seat].disagrees == 1).collect();
    let plainly_weak: Vec<usize> =
        (0..12).filter(|&seat| with.diagnosis.standings[seat].overall.earned <= 1.0).collect();
    assert!(
        !plainly_weak.is_empty() && plainly_weak.iter().all(|seat| noticed.contains(seat)),
        "{plainly_weak:?} {noticed:?}"
    );
    assert!(noticed.iter().all(|&seat| {
        (with.diagnosis.of(seat)[0].mastery.value() - without.diagnosis.of(seat)[0].mastery.value()).abs() < 0.05
    }));
}

#[test]
fn strangers_and_new_questions_get_the_prior_with_other_subjects_in_it() {
    let (papers, _) = source_and_target(0.9, 0);
    let mut source = papers[1].clone();
    let by_total = |seat: &usize| source.marks.of(*seat).filter_map(|entry| source.share(&entry)).sum::<f32>() as u32;
    let (best, worst) = ((0..550).max_by_key(by_total).unwrap(), (0..550).min_by_key(by_total).unwrap());
    Arc::make_mut(&mut source.students)[best].id = "best".into();
    Arc::make_mut(&mut source.students)[worst].id = "worst".into();
    let asked = Asked::by_name(
        &papers[0],
        [("best", "q0"), ("nobody", "q0"), ("worst", "q0"), ("best", "new"), ("worst", "new")],
    );
    let papers = [papers[0].clone(), source].map(Arc::new);
    for &model in tlcd::diagnosis::Model::ALL {
        let settings = Settings { model, ..Settings::default() };
        let run = block_on(plan::diagnose(
            &Inline,
            &papers,
            &settings,
            None,
            std::slice::from_ref(&asked),
            &plan::Cache::default(),
        ))
        .unwrap();
        let p = &run.predicted[0];
        assert!(p[0] > p[1] && p[1] > p[2] && p[0] > p[2] + 0.15 && p[3] > p[4] + 0.1, "{model:?}: {p:?}");
    }
}

#[derive(Default)]
struct Counting(RefCell<Vec<String>>);

impl Runner for Counting {
    async fn dispatch(&self, request: Request) -> Result<Outcome, Failure> {
        if let Request::Pretrain(stage) = &request {
            self.0.borrow_mut().push(stage.paper.subject.clone());
        }
        Inline.dispatch(request).await
    }
}

#[test]
fn a_correction_refits_only_its_own_subject() {
    let (mut papers, runner, cache) = (source_and_target(0.9, 0).0, Counting::default(), plan::Cache::default());
    let run = |papers: &[Paper; 2]| {
        block_on(plan::diagnose(&runner, &papers.clone().map(Arc::new), &Settings::default(), None, &[], &cache))
            .unwrap()
    };
    run(&papers);
    papers[0].questions[0].dropped = true;
    let cached = run(&papers);
    assert_eq!(*runner.0.borrow(), ["maths", "physics", "physics"]);
    assert_eq!(cached.results.subjects[1].diagnosis, diagnose(&papers).subjects[1].diagnosis);
}

/// 30 classes of 40 and 20 concepts of two questions. With `fall`, class 0 is that far down on `c0`.
/// Returns whether that was flagged, the number of other flags, and the class intervals' coverage.
fn flags(seed: u64, fall: f32) -> (bool, usize, f32) {
    let mut dice = Dice::new(seed);
    let (exam, levels) = (Exam::new(40, 20, 0.0, &mut dice), dice.levels(1200));
    let typical =
        |shift: f32| mean(exam.sit(&levels[..200], |_, _| shift, &mut Dice::new(0)).truth.iter().map(|truth| truth[0]));
    let usual = typical(0.0);
    let shift = (0..80).map(|step| step as f32 * -0.05).find(|&shift| usual - typical(shift) >= fall).unwrap_or(-4.0);
    let sitting =
        exam.sit(&levels, |student, concept| if student < 40 && concept == 0 { shift } else { 0.0 }, &mut dice);
    let classes = alone(exam.paper("m", &sitting.points, 40)).diagnosis.classes.clone();
    let count = classes.iter().flat_map(|class| &class.concepts).filter(|estimate| estimate.behind).count();
    let covered =
        classes.iter().zip(sitting.truth.chunks(40)).flat_map(|(class, truth)| {
            class.concepts.iter().enumerate().map(move |(k, e)| {
                f32::from((e.low.value()..=e.high.value()).contains(&mean(truth.iter().map(|t| t[k]))))
            })
        });
    (classes[0].concepts[0].behind, count - usize::from(classes[0].concepts[0].behind), mean(covered))
}

#[test]
fn a_missed_topic_is_flagged_and_noise_is_not() {
    let (quiet, missed): (Vec<_>, Vec<_>) = (0..60).map(|seed| (flags(seed, 0.0), flags(100 + seed, 0.25))).unzip();
    let flagged_schools = quiet.iter().filter(|(first, others, _)| *first || *others > 0).count();
    let (found, wrong) = (missed.iter().filter(|run| run.0).count(), missed.iter().map(|run| run.1).sum::<usize>());
    let coverage = mean(missed.iter().map(|run| run.2));
    println!(
        "of 60 schools: {flagged_schools} flagged with no cause; {found} found, with {wrong} false flags; coverage {coverage}"
    );
    assert!(flagged_schools <= 12 && found >= 48 && wrong * 10 <= found + wrong && coverage > 0.88);
}

#[test]
fn a_weak_class_is_not_blamed_on_one_concept() {
    let (exam, mut dice) = (simulated(6, 0, 24, 4).0, Dice::new(7));
    let sitting = exam.sit(&dice.levels(400), |student, _| if student < 40 { -1.0 } else { 0.0 }, &mut dice);
    let weak = alone(exam.paper("m", &sitting.points, 40)).diagnosis.classes[0].clone();
    assert!(weak.overall.behind && weak.overall.gap < -0.15 && weak.concepts.iter().all(|concept| !concept.behind));
}

#[test]
fn the_paper_is_told_what_it_can_and_cannot_show() {
    let with_seed = |seed, students, questions, slope: f32, spread| {
        let (mut exam, mut dice) = (Exam { spread, ..simulated(8, 0, questions, 6).0 }, Dice::new(seed));
        exam.items.iter_mut().for_each(|item| item.slope *= slope);
        let points = exam.sit(&dice.levels(students), |_, _| 0.0, &mut dice).points;
        let quality = alone(exam.paper("m", &points, 0)).diagnosis.quality.clone();
        (quality.signal, quality.profiles)
    };
    let quality = |students, questions, slope, spread| with_seed(9, students, questions, slope, spread);
    assert_eq!(quality(800, 30, 1.0, 0.4), (Finding::Yes, Finding::Yes));
    assert_eq!(quality(800, 30, 1.0, 0.0), (Finding::Yes, Finding::No));
    assert_eq!(quality(800, 30, 0.0, 0.4), (Finding::No, Finding::No));
    let called = |slope, finding| (0..200).filter(|&seed| with_seed(seed, 30, 30, slope, 0.3).0 == finding).count();
    let (coins, real) = (called(0.0, Finding::No), called(1.0, Finding::Yes));
    println!("of 200 classes of 30: {coins} with coin flips called so, and {real} real ones found to have signal");
    assert!(coins >= 190 && real >= 195);
    assert_eq!(quality(12, 6, 1.0, 0.4).1, Finding::TooFewAnswers);
}

#[test]
fn odd_papers_give_sensible_results() {
    let (mut exam, mut sitting) = simulated(10, 12, 6, 6);
    exam.items.iter_mut().for_each(|item| item.concepts.truncate(1));
    sitting.points.iter_mut().for_each(|row| (row[0], row[1]) = (1, 0));
    sitting.points[0][2..].fill(1);
    sitting.points[1][2..].fill(0);
    let mut paper = exam.paper("m", &sitting.points, 0);
    paper.questions[5].concepts.clear();
    let small = alone(paper.clone());
    let mastery = |student, concept| estimate(&small, student, concept).mastery.value();
    assert!(mastery("s1", "c0") > 0.7 && mastery("s0", "c1") < 0.35 && mastery("s0", "c2") > mastery("s1", "c2") + 0.2);
    assert_eq!(small.diagnosis.concepts.len(), 5);

    paper.questions.iter_mut().for_each(|question| question.concepts.clear());
    assert_eq!(alone(paper).diagnosis.concepts, ["Overall"]);

    for concepts in [1, 70] {
        let (exam, sitting) = simulated(11, 40, 1400, concepts);
        let (error, coverage) = recovery(&alone(exam.paper("m", &sitting.points, 0)), &sitting);
        assert!(error < 1.1 && coverage > 0.8, "{concepts} concepts: {error}, {coverage}");
    }
}

#[test]
fn a_sparse_log_is_diagnosed_on_every_concept() {
    let ((exam, sitting), mut dice) = (simulated(12, 600, 800, 8), Dice::new(13));
    let subject = alone(exam.paper("m", &sitting.points, 0).filtered(|_, _| dice.chance(0.04)));
    let pairs = against_truth(&subject, &sitting);
    assert!(mean(pairs.iter().map(|(e, truth)| (e.mastery.value() - truth).abs())) < 0.11);
    let unasked: Vec<_> = pairs.iter().filter(|(estimate, _)| estimate.questions == 0).collect();
    assert!(!unasked.is_empty() && unasked.iter().all(|(e, _)| e.verdict(Share::DEFAULT_PASS) == Verdict::NotAssessed));
}

#[test]
fn wrong_tags_are_found() {
    let (mut wrong, mut found, mut suggested) = (0, 0, 0);
    for seed in 0..20 {
        let ((mut exam, sitting), mut dice) = (simulated(20 + seed, 2000, 30, 6), Dice::new(seed));
        let truth = exam.clone();
        // A tenth of the tags: three or four, each swapped, added or taken away.
        for (change, place) in
            (0..3 + seed as usize % 2).map(|at| (at + seed as usize, at * 7 + dice.below(7))).collect::<Vec<_>>()
        {
            let tags = &mut exam.items[place].concepts;
            let other = (0..6).map(|step| (step + place + 1) % 6).find(|concept| !tags.contains(concept)).unwrap();
            match change % 3 {
                0 => tags.push(other),
                1 if tags.len() > 1 => tags.truncate(1),
                _ => tags[0] = other,
            }
            wrong += 1;
        }
        for suggestion in block_on(Inline.run(CheckTags { paper: exam.paper("m", &sitting.points, 0).into() })).unwrap()
        {
            let is_true =
                |name: &String| truth.items[suggestion.place as usize].concepts.contains(&name[1..].parse().unwrap());
            found += usize::from(suggestion.add.iter().all(is_true) && !suggestion.remove.iter().any(is_true));
            suggested += 1;
        }
    }
    println!("{found} of {wrong} wrong tags found, in {suggested} suggestions");
    assert!(found * 10 >= wrong * 7 && (suggested - found) * 5 <= suggested);
}
