//! Every fitted parameter, as a folder of CSV files for each subject.

use burn::tensor::Device;

use super::{Csv, Sink, archive::Archive};
use crate::{
    cells,
    diagnosis::{Diagnosed, Results, Training},
    model::network::{Network, Shape},
    protocol::Failure,
};

pub async fn build(results: &Results, made_with: &str) -> Result<Vec<u8>, Failure> {
    let mut archive = Archive::default();
    for subject in &results.subjects {
        let folder = archive.unused_folder(&subject.paper.subject);
        let mut add = |name: &str, headings: &[&str], write: &dyn Fn(&mut Csv)| {
            let mut csv = Csv::for_excel(made_with.to_owned());
            csv.headings(headings);
            write(&mut csv);
            archive.add(&format!("{folder}/{name}.csv"), &csv.finish())
        };
        linked(subject, &mut add)?;
        if let Some(Training { weights, losses, answers_per_second, .. }) = &subject.diagnosis.fit.training {
            let proficiency = Network::with_tags(weights, Shape::new(&results.settings), &[vec![]], &Device::flex())
                .proficiencies()
                .await?;
            add("network-proficiency", &["student", "concept", "proficiency"], &|csv| {
                for (seat, student) in subject.paper.students.iter().enumerate() {
                    let values = subject.diagnosis.concepts.iter().zip(proficiency.row(seat));
                    values.for_each(|(concept, &value)| csv.row(cells![&student.id, concept, value]));
                }
            })?;
            add("network-training", &["epoch", "stopping_loss", "answers_per_second"], &|csv| {
                losses
                    .iter()
                    .zip(1_u16..)
                    .for_each(|(&loss, epoch)| csv.row(cells![f32::from(epoch), loss, answers_per_second.round()]));
            })?;
            add("network-weights", &["matrix", "row", "column", "value"], &|csv| {
                for (name, matrix) in weights.iter().map(|(part, matrix)| (format!("{part:?}"), matrix)) {
                    for (at, &value) in matrix.values.iter().enumerate() {
                        csv.row(cells![&name, (at / matrix.columns) as f32, (at % matrix.columns) as f32, value]);
                    }
                }
            })?;
        }
    }
    archive.finish()
}

type Add<'a> = &'a mut dyn FnMut(&str, &[&str], &dyn Fn(&mut Csv)) -> Result<(), Failure>;

fn linked(Diagnosed { paper, diagnosis }: &Diagnosed, add: Add<'_>) -> Result<(), Failure> {
    let (fit, curves) = (&diagnosis.fit, &diagnosis.fit.curves);
    add("questions", &["question", "slope", "difficulty", "guess", "noise", "difficulty_variance"], &|csv| {
        for (at, result) in diagnosis.questions.iter().enumerate() {
            let label = &paper.questions[result.place as usize].label;
            csv.row(cells![
                label,
                curves.slope[at],
                curves.difficulty[at],
                curves.guess[at],
                curves.noise[at],
                curves.doubt[at]
            ]);
        }
    })?;
    add("concepts", &["concept", "spread"], &|csv| {
        curves
            .spread
            .iter()
            .enumerate()
            .for_each(|(skill, &spread)| csv.row(cells![diagnosis.concepts.get(skill), spread]));
    })?;
    add("students", &["student", "level_alone", "precision", "level", "level_variance"], &|csv| {
        for (seat, student) in paper.students.iter().enumerate() {
            csv.row(cells![
                &student.id,
                fit.evidence.level(seat),
                fit.evidence.precision[seat],
                fit.levels[seat],
                fit.level_variances[seat]
            ]);
        }
    })?;
    add("deviations", &["student", "concept", "deviation"], &|csv| {
        for (student, row) in paper.students.iter().zip(fit.deviations.chunks(curves.spread.len())) {
            row.iter()
                .enumerate()
                .for_each(|(skill, &value)| csv.row(cells![&student.id, diagnosis.concepts.get(skill), value]));
        }
    })?;
    add("classes", &["class", "concept", "shift"], &|csv| {
        for (class, shifts) in diagnosis.classes.iter().zip(fit.class_shifts.chunks(curves.spread.len())) {
            shifts
                .iter()
                .enumerate()
                .for_each(|(skill, &shift)| csv.row(cells![&class.name, diagnosis.concepts.get(skill), shift]));
        }
    })?;
    add("transfer", &["source", "shared_students", "explains", "centre", "covariance", "gain"], &|csv| {
        for (head, (at, source)) in
            fit.head.iter().flat_map(|head| std::iter::repeat(head).zip(head.sources.iter().enumerate()))
        {
            csv.row(cells![
                &source.subject,
                source.shared as f32,
                source.explains,
                head.centres[at],
                head.with_target[at],
                head.gain
            ]);
        }
    })
}
