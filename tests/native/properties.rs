//! What must hold for any paper.

use proptest::prelude::*;
use tlcd::{
    diagnosis::{Model, Settings, Share, Verdict},
    exam::File,
    protocol::Format,
    report::Audience,
    simulate::{Dice, Exam},
};

use crate::common::*;

/// Any marks at all, however unlike a real exam's.
fn any_paper() -> impl Strategy<Value = (Exam, Vec<Vec<u8>>)> {
    (any::<u64>(), 1..25_usize, 1..12_usize, 1..5_usize, 1..5_u8, 0..4_usize).prop_map(
        |(seed, students, questions, concepts, marks, kind)| {
            let mut dice = Dice::new(seed);
            let mut exam = Exam::new(questions, concepts, 0.5, &mut dice);
            exam.items.iter_mut().for_each(|item| item.marks = marks);
            let mut cell = |student: usize| {
                [0, marks, marks * (student % 2) as u8, dice.below(usize::from(marks) + 1) as u8][kind]
            };
            let points = (0..students).map(|student| (0..questions).map(|_| cell(student)).collect()).collect();
            (exam, points)
        },
    )
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_result_is_finite_and_agrees_with_the_script((exam, points) in any_paper(), class_size in 0..6_usize, model in 0..6_usize) {
        let papers = [exam.paper("a", &points, class_size), exam.paper("b", &points[..points.len().div_ceil(2)], class_size)];
        let results = diagnose_with(&papers, &Settings { model: Model::ALL[model.saturating_sub(3)], steps: Some(6), ..Settings::default() });
        for estimate in results.subjects.iter().flat_map(|subject| &subject.diagnosis.estimates) {
            prop_assert!(estimate.low <= estimate.mastery && estimate.mastery <= estimate.high && estimate.low < estimate.high, "{estimate:?}");
            let verdict = estimate.verdict(Share::DEFAULT_PASS);
            prop_assert!(!(estimate.earned == 0.0 && verdict == Verdict::Secure || estimate.earned == estimate.possible && verdict == Verdict::NeedsWork));
        }
        for format in [Format::Report, Format::Classes, Format::Questions, Format::ClassPages, Format::HeadPage] {
            let text = text(&export(&results, format, &Audience::default()));
            prop_assert!(!text.contains("NaN") && !text.contains("inf,"), "{format:?}");
        }
    }

    #[test]
    fn the_order_of_rows_changes_nothing(seed in any::<u64>(), model in 0..3_usize) {
        let ((exam, sitting), mut dice) = (simulated(seed, 20, 12, 4), Dice::new(seed));
        let mut mastery = |shuffled: bool| {
            let marks = sitting.points.iter().enumerate().flat_map(|(s, row)| row.iter().enumerate().map(move |(q, p)| format!("s{s},q{q},{p},{}\n", s % 2)));
            let tags = exam.items.iter().enumerate().flat_map(|(q, item)| item.concepts.iter().map(move |c| format!("q{q},c{c}\n")));
            let [marks, tags] = [marks.collect::<Vec<_>>(), tags.collect()].map(|mut rows| {
                rows.sort_by_cached_key(|_| if shuffled { dice.below(1 << 30) } else { 0 });
                rows.concat()
            });
            let files = [File::new("m.responses.csv", format!("student,item,score,class\n{marks}")), File::new("m.concepts.csv", format!("item,concept\n{tags}"))];
            let results = tlcd::diagnose(&files, &Settings { model: Model::ALL[model], steps: Some(6), ..Settings::default() }).unwrap();
            export(&results, Format::Mastery, &Audience::default())
        };
        prop_assert_eq!(mastery(false), mastery(true));
    }

    #[test]
    fn one_more_mark_never_lowers_mastery_of_its_concepts(seed in any::<u64>(), students in 10..150_usize, marks in 1..4_u8, guess in 0.0..0.25_f32) {
        let (mut exam, mut dice) = (simulated(seed, 0, 15, 5).0, Dice::new(seed ^ 1));
        exam.items.iter_mut().for_each(|item| (item.marks, item.guess) = (marks, guess));
        let mut points = exam.sit(&dice.levels(students), |_, _| 0.0, &mut dice).points;
        let mut twins = Vec::new();
        for student in 0..8 {
            let question = dice.below(15);
            if points[student][question] < marks {
                twins.push((student, points.len(), question));
                points.push(points[student].clone());
                points.last_mut().unwrap()[question] += 1;
            }
        }
        let subject = alone(exam.paper("m", &points, 0));
        for (student, twin, question) in twins {
            for concept in &exam.items[question].concepts {
                let [before, after] = [student, twin].map(|who| estimate(&subject, &format!("s{who}"), &format!("c{concept}")).mastery);
                prop_assert!(after >= before, "{before} became {after}");
            }
        }
    }
}
