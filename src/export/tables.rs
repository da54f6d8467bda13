//! What each exported table holds. Headings are in English in every language, for programs to read.

use super::{Csv, Sink, safe_name};
use crate::{
    cells,
    diagnosis::{Diagnosed, Settings, comparison::Comparison, questions::Flag},
    exam::{File, Mark, Paper, Student},
    report::Context,
};

pub fn mastery(context: &Context<'_>, sink: &mut impl Sink) {
    sink.headings(&[
        "subject",
        "student",
        "concept",
        "mastery",
        "low",
        "high",
        "questions",
        "verdict",
        "marks",
        "out_of",
        "name",
        "class",
    ]);
    for Diagnosed { paper, diagnosis } in context.subjects() {
        for (seat, Student { id, name, class }) in paper.students.iter().enumerate() {
            for (concept, e) in diagnosis.concepts.iter().zip(diagnosis.of(seat)) {
                let (questions, verdict) = (f32::from(e.questions), e.verdict(context.pass).name());
                sink.row(cells![
                    &paper.subject,
                    id,
                    concept,
                    e.mastery,
                    e.low,
                    e.high,
                    questions,
                    verdict,
                    e.earned,
                    e.possible,
                    name,
                    class
                ]);
            }
        }
    }
}

/// The whole year has an empty class, and the whole paper an empty concept.
pub fn classes(context: &Context<'_>, sink: &mut impl Sink) {
    sink.headings(&[
        "subject", "class", "concept", "students", "mastery", "low", "high", "marks", "gap", "gap_low", "gap_high",
        "flag",
    ]);
    for Diagnosed { paper, diagnosis } in context.subjects() {
        for group in [&diagnosis.year].into_iter().chain(&diagnosis.classes) {
            let concepts = diagnosis.concepts.iter().map(String::as_str).zip(&group.concepts);
            for (concept, e) in concepts.chain([("", &group.overall)]) {
                let gap =
                    |sign: f32| (!group.name.is_empty()).then_some(((e.gap + sign * e.gap_reach) * 1e4).round() / 1e4);
                let (assessed, flag) = (e.assessed as f32, e.behind.then_some("behind"));
                sink.row(cells![
                    &paper.subject,
                    &group.name,
                    concept,
                    assessed,
                    e.mastery,
                    e.low,
                    e.high,
                    e.marks,
                    gap(0.0),
                    gap(-1.0),
                    gap(1.0),
                    flag
                ]);
            }
        }
    }
}

pub fn questions(context: &Context<'_>, sink: &mut impl Sink) {
    sink.headings(&[
        "subject",
        "question",
        "concepts",
        "max",
        "answers",
        "facility",
        "discrimination",
        "key",
        "flag",
        "likely_key",
    ]);
    for Diagnosed { paper, diagnosis } in context.subjects() {
        for result in &diagnosis.questions {
            let question = &paper.questions[result.place as usize];
            let (flag, likely) = match &result.flag {
                Some(Flag::WrongKey { likely }) => ("likely wrong key", Some(likely)),
                Some(Flag::Reversed) => ("negative discrimination", None),
                Some(Flag::Flat) => ("no discrimination", None),
                None => ("", None),
            };
            let (concepts, answers) = (question.concepts.join("|"), result.answers as f32);
            let discrimination = result.discrimination.map(|value| (value * 1e3).round() / 1e3);
            sink.row(cells![
                &paper.subject,
                &question.label,
                &concepts,
                question.max(),
                answers,
                result.facility,
                discrimination,
                question.key.as_ref(),
                flag,
                likely
            ]);
        }
    }
}

pub fn key(people: &[(String, Student)], made_with: String) -> Vec<u8> {
    let mut csv = Csv::for_excel(made_with);
    csv.headings(&["code", "student", "name", "class"]);
    people.iter().for_each(|(code, Student { id, name, class })| csv.row(cells![code, id, name, class]));
    csv.finish()
}

/// What `tlcd import` prints.
pub fn imported<'a>(papers: impl IntoIterator<Item = &'a Paper>) -> Vec<u8> {
    let mut csv = Csv::plain();
    csv.headings(&["subject", "student", "class", "position", "item", "points", "max", "concepts"]);
    for paper in papers {
        let concepts: Vec<String> = paper.questions.iter().map(|question| question.concepts.join("|")).collect();
        for (seat, Student { id, class, .. }) in paper.students.iter().enumerate() {
            for entry in paper.marks.of(seat).filter(|entry| !paper.questions[entry.question].dropped) {
                let (question, position) = (&paper.questions[entry.question], entry.question as f32 + 1.0);
                let points = if let Mark::Scored(points) = question.mark(&entry) { Some(points) } else { None };
                csv.row(cells![
                    &paper.subject,
                    id,
                    class,
                    position,
                    &question.label,
                    points,
                    question.max(),
                    &concepts[entry.question]
                ]);
            }
        }
    }
    csv.finish()
}

/// A paper's tags in the plain form, to drop beside the next class's marks.
pub fn tags(paper: &Paper) -> File {
    let mut csv = Csv::with_mark();
    csv.headings(&["item", "concept"]);
    for question in &paper.questions {
        question.concepts.iter().for_each(|concept| csv.row(cells![&question.label, concept]));
        if question.concepts.is_empty() {
            csv.row(cells![&question.label, ""]);
        }
    }
    File::new(format!("{} tags.csv", safe_name(&paper.subject)), csv.finish())
}

pub fn comparison(subjects: &[Comparison], settings: &Settings) -> File {
    let mut csv = Csv::for_excel(settings.describe_comparison());
    csv.headings(&[
        "subject",
        "model",
        "transfer",
        "answers",
        "auc",
        "accuracy",
        "rmse",
        "mae",
        "log_loss",
        "doa",
        "baseline",
        "auc_gain",
        "gain_low",
        "gain_high",
    ]);
    for subject in subjects {
        for row in &subject.rows {
            let ([model, transfer], m) = (row.entrant.names(), row.metrics);
            let baseline = row.entrant.baseline().map(|baseline| baseline.names()[0]);
            let [gain, low, high] = [row.gain.map(|g| g.auc), row.gain.map(|g| g.low), row.gain.map(|g| g.high)];
            let (name, answers) = (&subject.split.visible.subject, m.answers as f32);
            csv.row(cells![
                name,
                model,
                transfer,
                answers,
                m.auc,
                m.accuracy,
                m.rmse,
                m.mae,
                m.log_loss,
                row.agreement,
                baseline,
                gain,
                low,
                high
            ]);
        }
    }
    File::new("comparison.csv", csv.finish())
}
