//! Reads the files on the command line into a project.

use std::{fs, path::Path, sync::Arc};

use futures::future::join_all;
use tlcd::{
    exam::{self, Cause, Choices, File, Limit, Note, Paper, Roster, Sheet, Weight, limits},
    protocol::{Contents, Failure, Project, Read, Runner},
    report::{Language, notes},
};

use crate::{Message, arguments::Files, plain};

pub struct Inputs {
    pub project: Project,
    /// The corrected papers that have no error.
    pub sound: Vec<Arc<Paper>>,
    /// Whether all there is came from a project file, so that its results still stand.
    pub unchanged: bool,
}

pub fn passphrase() -> Option<String> {
    std::env::var("TLCD_PASSPHRASE").ok().filter(|passphrase| !passphrase.is_empty())
}

async fn read_one(runner: &impl Runner, path: &Path, files: &Files) -> Result<Contents, Message> {
    let name = path.display().to_string();
    if fs::metadata(path).map_err(|error| Message::about(path, error))?.len() > limits::FILE_BYTES {
        return Ok(Contents::Sheets(vec![Sheet::refused(Note::new(&name, Cause::TooLarge(Limit::FileBytes)))]));
    }
    let file = File::new(name, fs::read(path).map_err(|error| Message::about(path, error))?);
    let choices =
        [(String::new(), Choices { attempt: files.attempt, negatives: files.negatives, ..Choices::default() })].into();
    runner.run(Read { file, choices, passphrase: passphrase() }).await.map_err(|failure| {
        let hint = if failure == Failure::NeedsPassphrase { "; put it in TLCD_PASSPHRASE" } else { "" };
        Message::about(path, failure.explain(Language::English) + hint)
    })
}

impl Inputs {
    /// Errors go into `problems`. Warnings are printed, and with `every_note` all remarks are.
    pub async fn read(runner: &impl Runner, files: &Files, every_note: bool, problems: &mut Vec<Message>) -> Self {
        let (mut project, mut sheets, mut calibration) = (None, Vec::new(), None);
        let contents = join_all(files.paths.iter().map(|path| read_one(runner, path, files))).await;
        for (path, contents) in files.paths.iter().zip(contents) {
            match contents {
                Ok(Contents::Sheets(found)) => sheets.extend(found),
                Ok(Contents::Project(found)) if project.is_none() => project = Some(*found),
                Ok(Contents::Calibration(found)) if calibration.is_none() => calibration = Some(Arc::from(found)),
                Ok(_) => problems.push(Message::about(path, "only one project and one calibration can be open")),
                Err(message) => problems.push(message),
            }
        }
        let unchanged = sheets.is_empty() && calibration.is_none() && files.blanks.is_none();
        let mut project: Project = project.unwrap_or_default();
        project.calibration = calibration.or(project.calibration);
        let assembly = exam::assemble(&project.subjects, &sheets.iter().collect::<Vec<_>>());
        project.subjects = assembly.subjects;
        for (subject, blanks) in project.subjects.iter().filter_map(|subject| Some((subject, files.blanks?))) {
            project.corrections.entry(subject.paper.subject.clone()).or_default().blanks = blanks;
        }

        let (mut notes, mut sound) = (assembly.problems, Vec::new());
        for (subject, (paper, checks)) in project.subjects.iter().zip(project.checked()) {
            notes.extend(
                subject
                    .notes
                    .iter()
                    .chain(checks.iter().find(|note| note.is_error()))
                    .chain(checks.iter().filter(|note| !note.is_error()))
                    .cloned(),
            );
            sound.extend(checks.iter().all(|note| !note.is_error()).then_some(paper));
        }
        for note in &notes {
            let sentence = notes::sentence(note, Language::English);
            match note.cause.weight() {
                Weight::Error => problems.push(Message(sentence + hint(&note.cause))),
                Weight::Warning => eprintln!("warning: {}", plain(&sentence)),
                Weight::Info
                    if every_note || !matches!(note.cause, Cause::RowLeftOut { .. } | Cause::ColumnLeftOut { .. }) =>
                {
                    eprintln!("note: {}", plain(&sentence))
                }
                Weight::Info => {}
            }
        }
        if project.subjects.is_empty() && problems.is_empty() {
            problems.push(Message("none of the files has marks in it".into()));
        }
        if every_note {
            note_unmatched(&sound);
        }
        Self { project, sound, unchanged }
    }
}

fn hint(cause: &Cause) -> &'static str {
    match cause {
        Cause::DuplicateStudent { .. } | Cause::DuplicateAnswer { .. } => " (--attempt)",
        Cause::NegativeMark { .. } => " (--negatives)",
        _ => "",
    }
}

fn note_unmatched(papers: &[Arc<Paper>]) {
    let roster = Roster::new(papers);
    for (at, paper) in papers.iter().enumerate() {
        let unmatched = roster.unmatched(papers, at);
        let describe = |entry: &exam::Unmatched| match &entry.near {
            Some(near) => format!("{} (perhaps {} in {})", entry.student.id, near.student.id, near.subject),
            None => entry.student.id.clone(),
        };
        if !unmatched.is_empty() {
            eprintln!(
                "note: {}",
                plain(&format!(
                    "{}: in no other subject: {}",
                    paper.subject,
                    Language::English.list(unmatched.iter().map(describe), 10)
                ))
            );
        }
    }
}
