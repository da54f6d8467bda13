//! `--predict`: reads the pairs to predict, and writes them back with `p`.

use std::{path::Path, sync::Arc};

use tlcd::{
    cells,
    exam::{File, Paper},
    export::{Csv, Sink},
    protocol::Asked,
};

use crate::Message;

#[derive(serde::Deserialize)]
struct Pair {
    subject: String,
    student: String,
    item: String,
}

/// Each pair, with the number of its paper.
pub struct Pairs(Vec<(usize, Pair)>);

impl Pairs {
    pub fn read(path: &Path, papers: &[Arc<Paper>]) -> Result<Self, Message> {
        let mut reader = csv::ReaderBuilder::new()
            .trim(csv::Trim::All)
            .from_path(path)
            .map_err(|error| Message::about(path, error))?;
        let number = |(pair, row): (csv::Result<Pair>, usize)| {
            let pair = pair.map_err(|error| {
                Message::about(path, format!("expected the columns subject,student,item ({error})"))
            })?;
            let paper = papers.iter().position(|paper| paper.subject == pair.subject);
            Ok((
                paper.ok_or_else(|| {
                    Message::about(path, format!("row {row}: there is no subject called “{}”", pair.subject))
                })?,
                pair,
            ))
        };
        reader.deserialize().zip(2..).map(number).collect::<Result<_, _>>().map(Self)
    }

    pub fn asked(&self, papers: &[Arc<Paper>]) -> Vec<Asked> {
        let own = |at: usize| {
            self.0.iter().filter(move |(paper, _)| *paper == at).map(|(_, pair)| (&*pair.student, &*pair.item))
        };
        papers.iter().enumerate().map(|(at, paper)| Asked::by_name(paper, own(at))).collect()
    }

    pub fn table(&self, predicted: &[Vec<f32>]) -> File {
        let (mut csv, mut predicted): (_, Vec<_>) =
            (Csv::with_mark(), predicted.iter().map(|own| own.iter().copied()).collect());
        csv.headings(&["subject", "student", "item", "p"]);
        for (paper, Pair { subject, student, item }) in &self.0 {
            csv.row(cells![subject, student, item, predicted[*paper].next()]);
        }
        File::new("predictions.csv", csv.finish())
    }
}
