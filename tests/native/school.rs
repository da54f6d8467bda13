//! The sample school, and what its report leads with.

use tlcd::{
    diagnosis::{Settings, Share, questions::Flag},
    exam::Corrections,
    report::{Context, Language, classes, overview},
    simulate::{MISKEYED, MISSED_TOPIC, sample_school},
};

use crate::common::*;

#[test]
fn its_files_are_read_without_a_warning_in_both_languages() {
    for chinese in [false, true] {
        let assembly = assemble(&sample_school(chinese));
        assert_eq!((assembly.subjects.len(), said(&assembly)), (8, String::new()));
        assert!(assembly.subjects.iter().any(|subject| !subject.paper.absent.is_empty()));
    }
    let chinese = tlcd::diagnose(&sample_school(true), &Settings::default()).unwrap();
    let [ours, theirs] = [&chinese, school()].map(|results| &results.subjects[1].diagnosis.standings);
    assert!(
        ours.iter().zip(theirs).all(|(a, b)| (a.overall.mastery.value() - b.overall.mastery.value()).abs() < 0.001)
    );
}

#[test]
fn the_wrong_key_and_the_missed_topic_come_first() {
    let findings = overview::findings(&Context::new(school(), Share::DEFAULT_PASS, Language::English));
    assert!(
        findings[0].0.contains(&MISKEYED.join(" · ")) && findings[0].0.contains("key is probably wrong"),
        "{}",
        findings[0].0
    );
    assert!(findings[1].0.contains(&MISSED_TOPIC.join(" · ")), "{}", findings[1].0);

    let physics = &school().subjects[1];
    let class = physics.diagnosis.classes.iter().find(|class| class.name == MISSED_TOPIC[1]).unwrap();
    let lessons = classes::lessons(physics, class, Share::DEFAULT_PASS);
    assert_eq!(physics.diagnosis.concepts[lessons[0].concept], MISSED_TOPIC[2]);
    assert!(
        lessons.len() <= 3 && lessons[0].seats.iter().all(|&seat| physics.paper.students[seat].class == class.name)
    );
}

#[test]
fn the_suggested_key_mends_the_question() {
    let english = &school().subjects[4];
    let before = english.diagnosis.questions.iter().find(|result| result.is_suspect()).unwrap();
    let Some(Flag::WrongKey { likely }) = &before.flag else { panic!("{before:?}") };
    let mut corrections = Corrections::default();
    corrections.question(MISKEYED[1]).key = Some(likely.to_lowercase());
    let after = alone(corrections.apply(&english.paper)).diagnosis.questions[before.place as usize].clone();
    assert!(after.flag.is_none() && after.discrimination.unwrap() > 0.2 && after.facility > before.facility);
}
