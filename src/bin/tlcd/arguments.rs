//! The command line.

use std::{path::PathBuf, sync::Arc};

use clap::{
    Args, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use tlcd::{
    diagnosis::{Mix, Model, Settings, SourceRule, Transfer},
    exam::{Attempt, Blanks, Negatives, Paper},
    protocol::{Format, plan},
    report::Language,
};

/// A parser for one of several names.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let choices: Vec<_> = choices.into_iter().collect();
    let names = PossibleValuesParser::new(choices.iter().map(|choice| choice.0));
    names.map(move |name| choices.iter().find(|choice| choice.0 == name).expect("the name is among them").1)
}

fn named<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    one_of(all.iter().map(move |&value| (name(value), value)))
}

fn language() -> impl TypedValueParser<Value = Language> {
    one_of([("en", Language::English), ("zh", Language::Chinese)])
}

fn widths(text: &str) -> Result<[u32; 2], String> {
    let width = |text: &str| text.parse().ok().filter(|width| (1..=Settings::MAX_WIDTH).contains(width));
    let both = text.split_once('/').and_then(|(first, second)| Some([width(first)?, width(second)?]));
    both.ok_or(format!("expected two widths from 1 to {}, as in 64/32", Settings::MAX_WIDTH))
}

/// Cognitive diagnosis from exam marks, with transfer between subjects.
#[derive(Parser)]
#[command(version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print what the files hold, as CSV
    Import(Files),
    /// Write each student's mastery of each concept, and a report
    Diagnose(Box<Diagnose>),
    /// Compare every model and transfer on held-out answers
    Compare {
        #[command(flatten)]
        files: Files,
        /// The folder for comparison.csv
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        training: Training,
    },
    /// Suggest concepts to add to or remove from questions
    CheckTags(Files),
    /// Write the files of a simulated school, to try or to use as templates
    Sample {
        /// The folder to write to
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[arg(long, default_value = "en", value_parser = language())]
        language: Language,
    },
}

#[derive(Args)]
pub struct Files {
    /// Marks, tags, zips of them, a project or a calibration
    #[arg(required = true, value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// Which of a student's attempts counts
    #[arg(long, value_parser = one_of([("first", Attempt::First), ("last", Attempt::Last), ("best", Attempt::Best)]))]
    pub attempt: Option<Attempt>,
    /// What a blank counts as [default: zero, unless blanks come in blocks]
    #[arg(long, value_parser = one_of([("zero", Blanks::Zero), ("not-asked", Blanks::NotAsked)]))]
    pub blanks: Option<Blanks>,
    /// What a mark below zero counts as
    #[arg(long, value_parser = one_of([("zero", Negatives::Zero), ("missing", Negatives::Missing)]))]
    pub negatives: Option<Negatives>,
}

#[derive(Args)]
pub struct Training {
    /// A subject that lends to TARGET, or to all the others; may be repeated
    #[arg(long, value_name = "[TARGET=]SOURCE")]
    source: Vec<String>,
    /// Pair subjects as the TLCD paper does: maths to the sciences, English to the humanities
    #[arg(long)]
    paper_pairing: bool,
    /// For the networks and the held-out split [default: 1]
    #[arg(long)]
    seed: Option<u32>,
    /// How KaNCD combines vectors [default: gmf]
    #[arg(long, value_parser = named(Mix::ALL, Mix::name))]
    mix: Option<Mix>,
    /// The networks' hidden layers [default: 64/32]
    #[arg(long, value_name = "N/N", value_parser = widths)]
    widths: Option<[u32; 2]>,
    /// Answers in one training step [default: grows with the data]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    batch: Option<u32>,
    /// The most steps in one training run
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    steps: Option<u32>,
}

#[derive(Args)]
pub struct Diagnose {
    #[command(flatten)]
    pub files: Files,
    /// The folder for mastery.csv and report.html
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// [default: linked]
    #[arg(long, value_parser = named(Model::ALL, Model::name))]
    model: Option<Model>,
    /// What other subjects lend [default: students]
    #[arg(long, value_parser = named(Transfer::ALL, Transfer::name))]
    transfer: Option<Transfer>,
    #[command(flatten)]
    training: Training,
    /// Predict each subject,student,item row of this file, into predictions.csv
    #[arg(long, value_name = "PAIRS.csv", conflicts_with = "pseudonyms")]
    pub predict: Option<PathBuf>,
    /// The pass level in percent [default: 60]
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..100))]
    pub pass: Option<u8>,
    /// More files to write, joined by commas
    #[arg(long, value_delimiter = ',', value_parser = one_of([
        ("classes", Format::Classes),
        ("questions", Format::Questions),
        ("workbook", Format::Workbook),
        ("by-class", Format::ByClass),
        ("parameters", Format::Parameters),
        ("calibration", Format::Calibration),
    ]))]
    pub export: Vec<Format>,
    /// Export only this class
    #[arg(long)]
    pub class: Option<String>,
    /// Export codes in place of names, and write who they stand for to this file
    #[arg(long, value_name = "KEY.csv")]
    pub pseudonyms: Option<PathBuf>,
    /// The language of the report and the workbook
    #[arg(long, default_value = "en", value_parser = language())]
    pub language: Language,
    /// Save a project file, locked with TLCD_PASSPHRASE if that is set
    #[arg(long, value_name = "FILE.tlcd")]
    pub save: Option<PathBuf>,
}

impl Training {
    /// `settings`, with whatever the command line sets.
    pub fn apply(&self, settings: Settings, papers: &[Arc<Paper>]) -> Settings {
        let names: Vec<String> = papers.iter().map(|paper| paper.subject.clone()).collect();
        let rule = |text: &String| match text.split_once('=').filter(|_| !names.contains(text)) {
            Some((target, source)) => SourceRule { target: Some(target.into()), source: source.into() },
            None => SourceRule { target: None, source: text.clone() },
        };
        let mut sources: Vec<_> = self.source.iter().map(rule).collect();
        if self.paper_pairing {
            sources.extend(plan::papers_pairing(&names));
        }
        Settings {
            sources: if sources.is_empty() { settings.sources } else { sources },
            seed: self.seed.unwrap_or(settings.seed),
            mix: self.mix.unwrap_or(settings.mix),
            widths: self.widths.unwrap_or(settings.widths),
            batch: self.batch.or(settings.batch),
            steps: self.steps.or(settings.steps),
            ..settings
        }
    }
}

impl Diagnose {
    pub fn settings(&self, settings: Settings, papers: &[Arc<Paper>]) -> Settings {
        let (model, transfer) = (self.model.unwrap_or(settings.model), self.transfer.unwrap_or(settings.transfer));
        Settings { model, transfer, ..self.training.apply(settings, papers) }
    }
}
