//! Project files and calibrations.

use std::sync::Arc;

use futures::executor::block_on;
use tlcd::{
    diagnosis::{Model, Results, Settings, calibration::Calibration},
    exam::Paper,
    export::{calibration, project},
    pipeline::Inline,
    protocol::{Failure, Format, Project, plan},
    report::Audience,
    simulate::sample_school,
};

use crate::common::*;

fn open_school() -> Project {
    let mut project = Project {
        subjects: assemble(&sample_school(false)).subjects,
        results: Some(school().clone()),
        ..Project::default()
    };
    project.corrections.entry("Physics".into()).or_default().question("Q1").concepts = Some(vec!["力".into()]);
    project
}

#[test]
fn a_project_reopens_whole_with_or_without_a_passphrase() {
    let saved = open_school();
    for passphrase in [None, Some("correct horse 马")] {
        let opened = project::open(&project::save(&saved, passphrase).unwrap().bytes, passphrase).unwrap();
        assert_eq!(
            (&opened.subjects, &opened.corrections, &opened.settings),
            (&saved.subjects, &saved.corrections, &saved.settings)
        );
        assert!(
            opened
                .results
                .unwrap()
                .subjects
                .iter()
                .zip(&school().subjects)
                .all(|(a, b)| a.diagnosis == b.diagnosis && a.paper == b.paper)
        );
    }
}

#[test]
fn a_project_that_cannot_be_opened_says_why() {
    let open = |bytes: &[u8], passphrase| project::open(bytes, passphrase).err();
    let [plain, locked] =
        [None, Some("secret")].map(|passphrase| project::save(&open_school(), passphrase).unwrap().bytes.to_vec());
    assert_eq!(open(&locked, None), Some(Failure::NeedsPassphrase));
    assert_eq!(open(&locked, Some("guess")), Some(Failure::WrongPassphrase));
    assert_eq!(open(&[b"tlcd-project 2", &plain[14..]].concat(), None), Some(Failure::NewerFile));
    for mut bytes in [plain, locked] {
        assert_eq!(open(&bytes[..bytes.len() - 100], Some("secret")), Some(Failure::DamagedFile));
        bytes[5000] ^= 1;
        assert_eq!(open(&bytes, Some("secret")), Some(Failure::DamagedFile));
    }
}

/// These files are never made again: every release must open them as they are.
#[test]
fn version_1_files_open_whole() {
    let read = |name: &str| std::fs::read(fixture("version-1").join(name)).unwrap();
    let figures = |bytes: &[u8]| {
        records(bytes).into_iter().map(|mut row| (row.remove("made_with").is_some(), row)).collect::<Vec<_>>()
    };
    for (name, passphrase) in [("project.tlcd", None), ("locked.tlcd", Some("open sesame"))] {
        let project = project::open(&read(name), passphrase).unwrap();
        let results = project.results.as_ref().unwrap();
        assert_eq!(
            figures(&export(results, Format::Mastery, &Audience::default()).bytes),
            figures(&read("mastery.csv"))
        );
        assert!(project.papers().iter().zip(&results.subjects).all(|(corrected, subject)| *corrected == subject.paper));
        assert_eq!((project.settings.model, project.settings.seed), (Model::KaNcd, 7));
        assert!(results.subjects.iter().all(|subject| subject.diagnosis.fit.training.is_some()));
    }
    let calibration = calibration::open(&read("calibration.json")).unwrap();
    assert_eq!(calibration.papers.iter().map(|paper| paper.questions.len()).collect::<Vec<_>>(), [6, 6]);
}

fn cohort(students: usize) -> [Paper; 2] {
    let mut dice = tlcd::simulate::Dice::new(1);
    let (exams, levels) = ([1, 2].map(|seed| simulated(seed, 0, 16, 4).0), dice.levels(students));
    [0, 1]
        .map(|at| exams[at].paper(["maths", "physics"][at], &exams[at].sit(&levels, |_, _| 0.0, &mut dice).points, 25))
}

fn against(calibration: &Calibration, papers: &[Paper]) -> Results {
    let papers: Vec<_> = papers.iter().cloned().map(Arc::new).collect();
    let run = block_on(plan::diagnose(
        &Inline,
        &papers,
        &Settings::default(),
        Some(calibration),
        &[],
        &plan::Cache::default(),
    ))
    .unwrap();
    assert_eq!(run.failures, []);
    run.results
}

fn numbers_in(value: &serde_json::Value) -> usize {
    match value {
        serde_json::Value::Array(values) => values.iter().map(numbers_in).sum(),
        serde_json::Value::Object(values) => values.values().map(numbers_in).sum(),
        _ => 1,
    }
}

#[test]
fn a_calibration_holds_nothing_per_student() {
    for &model in Model::ALL {
        let sizes = [60, 200].map(|students| {
            let results = diagnose_with(&cohort(students), &Settings { model, steps: Some(5), ..Settings::default() });
            let file = export(&results, Format::Calibration, &Audience::default());
            assert!(!text(&file).contains("\"s1") && !text(&file).contains("class"));
            numbers_in(&serde_json::from_slice(&file.bytes).unwrap())
        });
        assert_eq!(sizes[0], sizes[1], "{model:?}");
    }
}

#[test]
fn a_calibration_needs_30_students_on_each_question() {
    assert_eq!(Calibration::new(&diagnose(&cohort(29))), None);
    let rare = cohort(100)[0].filtered(|student, question| question != 3 || student < 29);
    let calibration = Calibration::new(&diagnose(std::slice::from_ref(&rare))).unwrap();
    assert!(
        calibration.papers[0].questions.len() == 15
            && calibration.papers[0].questions.iter().all(|question| question.label != "q3")
    );
    assert_eq!(against(&calibration, &[rare]).subjects[0].diagnosis.questions.len(), 15);
}

#[test]
fn another_subject_with_the_same_labels_does_not_take_a_calibration() {
    let papers = cohort(40);
    let (calibration, papers) = (Calibration::new(&diagnose(&papers[..1])).unwrap(), papers.map(Arc::new));
    let run = block_on(plan::diagnose(
        &Inline,
        &papers,
        &Settings::default(),
        Some(&calibration),
        &[],
        &plan::Cache::default(),
    ))
    .unwrap();
    assert_eq!(run.failures, [("physics".to_owned(), Failure::NotCalibrated)]);
}

#[test]
fn a_late_sitter_gets_the_same_result_alone_as_with_the_class() {
    for &model in Model::ALL {
        let papers = cohort(300);
        let trained = diagnose_with(&papers, &Settings { model, ..Settings::default() });
        let calibration =
            calibration::open(&export(&trained, Format::Calibration, &Audience::default()).bytes).unwrap();
        let only_first = papers.clone().map(|paper| {
            let mut marks = tlcd::exam::MarksBuilder::default();
            paper.marks.of(0).for_each(|entry| marks.push(0, entry));
            let questions =
                paper.questions.iter().map(|q| tlcd::exam::Question { concepts: Vec::new(), ..q.clone() }).collect();
            Paper {
                subject: paper.subject.clone(),
                ..Paper::new(vec![(paper.students[0].clone(), true)], questions, false, marks).unwrap()
            }
        });
        let [together, apart] =
            [&papers, &only_first].map(|papers| against(&calibration, papers).subjects.remove(1).diagnosis);
        let gap = |a: &[tlcd::diagnosis::Estimate], b: &[tlcd::diagnosis::Estimate]| {
            mean(a.iter().zip(b).map(|(a, b)| (a.mastery.value() - b.mastery.value()).abs()))
        };
        assert!(gap(together.of(0), apart.of(0)) < 2e-4, "{model:?}");
        let drift = gap(&together.estimates, &trained.subjects[1].diagnosis.estimates);
        assert!(drift < if model == Model::Linked { 0.015 } else { 0.09 }, "{model:?}: {drift}");
    }
}
