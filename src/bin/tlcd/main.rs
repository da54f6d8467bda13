//! The native command. `docs/command.md` describes it.

mod arguments;
mod inputs;
mod predictions;
mod threads;

use std::{fs, io::Write, path::Path, process::ExitCode};

use arguments::{Arguments, Command, Diagnose};
use clap::Parser;
use futures::{executor::block_on, future::join_all};
use inputs::Inputs;
use predictions::Pairs;
use threads::Threads;
use tlcd::{
    diagnosis::{Results, Share},
    exam::File,
    export,
    protocol::{self, CheckTags, Export, ExportComparison, Failure, Format, Runner, Save, plan},
    report::{Audience, Language, research},
    simulate,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What the user is told when the command fails.
pub struct Message(String);

impl From<Failure> for Message {
    fn from(failure: Failure) -> Self {
        Self(failure.explain(Language::English))
    }
}

impl Message {
    pub fn about(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}

/// Text for a terminal, with any control character in a user's file made harmless.
pub fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect()
}

fn main() -> ExitCode {
    let mut problems = Vec::new();
    let outcome = block_on(run(Arguments::parse().command, &mut problems));
    problems.extend(outcome.err());
    for Message(problem) in &problems {
        eprintln!("error: {}", plain(problem));
    }
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// A problem with one file or subject goes into `problems`, and the rest carry on.
async fn run(command: Command, problems: &mut Vec<Message>) -> Result<(), Message> {
    let runner = Threads::default();
    match command {
        Command::Import(files) => {
            let inputs = Inputs::read(&runner, &files, true, problems).await;
            let table = export::imported(inputs.sound.iter().map(AsRef::as_ref));
            // A reader that stops early, as `head` does, is no failure.
            match std::io::stdout().write_all(&table) {
                Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Message(error.to_string())),
                _ => Ok(()),
            }
        }
        Command::Diagnose(options) => diagnose(&runner, &options, problems).await,
        Command::Compare { files, training, out } => {
            let inputs = Inputs::read(&runner, &files, false, problems).await;
            let settings = training.apply(inputs.project.settings.clone(), &inputs.sound);
            if inputs.sound.is_empty() {
                return Ok(());
            }
            let subjects = protocol::compare::compare(&runner, &inputs.sound, &settings, &|_| ()).await?;
            subjects
                .iter()
                .filter_map(|subject| research::conclusion(subject, Language::English))
                .for_each(|line| println!("{}", plain(&line)));
            write(&out, &runner.run(ExportComparison { subjects, settings }).await?)
        }
        Command::CheckTags(files) => {
            for paper in Inputs::read(&runner, &files, false, problems).await.sound {
                for suggestion in runner.run(CheckTags { paper: paper.clone() }).await? {
                    let label = format!("{} {}", paper.subject, paper.questions[suggestion.place as usize].label);
                    println!("{}", plain(&research::suggestion(&suggestion, &label, Language::English)));
                }
            }
            Ok(())
        }
        Command::Sample { out, language } => {
            simulate::sample_school(language == Language::Chinese).iter().try_for_each(|file| write(&out, file))
        }
    }
}

async fn diagnose(runner: &Threads, options: &Diagnose, problems: &mut Vec<Message>) -> Result<(), Message> {
    let Inputs { mut project, sound, unchanged } = Inputs::read(runner, &options.files, false, problems).await;
    if sound.is_empty() {
        return Ok(());
    }
    let settings = options.settings(project.settings.clone(), &sound);
    let pairs = options.predict.as_deref().map(|path| Pairs::read(path, &sound)).transpose()?;
    let saved = project.results.take().filter(|results| {
        unchanged && pairs.is_none() && settings == project.settings && results.subjects.len() == sound.len()
    });
    let results = match saved {
        Some(results) => results,
        None => {
            let asked = pairs.as_ref().map(|pairs| pairs.asked(&sound)).unwrap_or_default();
            let run = plan::diagnose(
                runner,
                &sound,
                &settings,
                project.calibration.as_deref(),
                &asked,
                &plan::Cache::default(),
            )
            .await?;
            problems.extend(
                run.failures
                    .iter()
                    .map(|(subject, failure)| Message(format!("{subject}: {}", failure.explain(Language::English)))),
            );
            if let Some(pairs) = &pairs {
                write(&options.out, &pairs.table(&run.predicted))?;
            }
            run.results
        }
    };
    if results.subjects.is_empty() {
        return Ok(());
    }
    project.pass = options.pass.map_or(project.pass, |percent| Share::new(f32::from(percent) / 100.0));
    export_all(runner, options, &results, project.pass).await?;
    if let Some(path) = &options.save {
        (project.settings, project.results) = (settings, Some(results));
        let file = runner.run(Save { project, passphrase: inputs::passphrase() }).await?;
        replace(path, &file.bytes)?;
    }
    Ok(())
}

async fn export_all(runner: &Threads, options: &Diagnose, results: &Results, pass: Share) -> Result<(), Message> {
    if let Some(class) = options.class.as_ref().filter(|class| !results.classes(false).contains(class)) {
        return Err(Message(format!("there is no class called “{class}”")));
    }
    let audience =
        Audience { class: options.class.clone(), pseudonyms: options.pseudonyms.as_ref().map(|_| rand::random()) };
    let export = |format| runner.run(Export::new(results, format, pass, options.language, audience.clone()));
    if let Some(path) = &options.pseudonyms {
        replace(path, &export(Format::Key).await?.bytes)?;
    }
    let formats = [Format::Mastery, Format::Report].into_iter().chain(options.export.iter().copied());
    join_all(formats.map(async |format| write(&options.out, &export(format).await?))).await.into_iter().collect()
}

fn write(folder: &Path, file: &File) -> Result<(), Message> {
    replace(&folder.join(&file.name), &file.bytes)
}

/// Writes beside the path and then renames, so that a failure leaves the old file whole.
fn replace(path: &Path, bytes: &[u8]) -> Result<(), Message> {
    let partial = path.with_added_extension("partial");
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(&partial, bytes))
        .and_then(|()| fs::rename(&partial, path))
        .map_err(|error| Message::about(path, error))
}
