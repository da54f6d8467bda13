use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use futures::executor::block_on;
use proptest::test_runner::{Config, RngSeed};
use tlcd::{
    diagnosis::{Diagnosed, Estimate, Results, Settings, Share},
    exam::{self, Assembly, Choices, File, Mark, Note, Paper},
    import,
    pipeline::Inline,
    protocol::{Export, Format, Runner, plan},
    report::{Audience, Language, notes},
    simulate::{Dice, Exam, Sitting, sample_school},
};

pub fn fixture(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn files(texts: &[(&str, &str)]) -> Vec<File> {
    texts.iter().map(|(name, text)| File::new(*name, *text)).collect()
}

pub fn assemble_with(files: &[File], choices: Choices) -> Assembly {
    let sheets: Vec<_> =
        files.iter().flat_map(|file| import::read(file, &[(String::new(), choices.clone())].into())).collect();
    exam::assemble(&[], &sheets.iter().collect::<Vec<_>>())
}

pub fn assemble(files: &[File]) -> Assembly {
    assemble_with(files, Choices::default())
}

/// Every note of every kind, in English, one on each line.
pub fn said(assembly: &Assembly) -> String {
    let own = assembly.subjects.iter().flat_map(|subject| [subject.notes.clone(), subject.paper.check()].concat());
    assembly.problems.iter().cloned().chain(own).map(|note| notes::sentence(&note, Language::English) + "\n").collect()
}

pub fn has_error(assembly: &Assembly) -> bool {
    assembly.problems.iter().any(Note::is_error)
        || assembly.subjects.iter().any(|s| s.paper.check().iter().any(Note::is_error))
}

/// The one paper in the files, which must have no error.
pub fn paper(files: &[File]) -> Arc<Paper> {
    let assembly = assemble(files);
    assert!(
        !has_error(&assembly) && assembly.subjects.len() == 1,
        "{} subjects\n{}",
        assembly.subjects.len(),
        said(&assembly)
    );
    assembly.subjects[0].paper.clone()
}

/// Each score's share of its maximum, by student and question position.
pub fn shares(paper: &Paper) -> BTreeMap<(String, usize), f32> {
    let mut shares = BTreeMap::new();
    for (seat, student) in paper.students.iter().enumerate() {
        for entry in paper.marks.of(seat) {
            let question = &paper.questions[entry.question];
            if let Mark::Scored(points) = question.mark(&entry) {
                shares.insert((student.id.clone(), entry.question + 1), points / question.max());
            }
        }
    }
    shares
}

/// The paper in a line: `label/max ... | id: points ... | ...`, with `-` for unanswered and `?` for unmarked.
pub fn sketch(paper: &Paper) -> String {
    let heading: Vec<_> =
        paper.questions.iter().map(|question| format!("{}/{}", question.label, question.max())).collect();
    let row = |(seat, student): (usize, &exam::Student)| {
        let mark = |entry| match paper.questions[exam::Entry::clone(&entry).question].mark(&entry) {
            Mark::Scored(points) => format!(" {points}"),
            Mark::Unanswered => " -".into(),
            Mark::Unmarked => " ?".into(),
        };
        format!(" | {}:{}", student.id, paper.marks.of(seat).map(mark).collect::<String>())
    };
    heading.join(" ") + &paper.students.iter().enumerate().map(row).collect::<String>()
}

pub fn diagnose_with(papers: &[Paper], settings: &Settings) -> Results {
    let papers: Vec<_> = papers.iter().cloned().map(Arc::new).collect();
    let run = block_on(plan::diagnose(&Inline, &papers, settings, None, &[], &plan::Cache::default())).unwrap();
    assert_eq!(run.failures, []);
    run.results
}

pub fn diagnose(papers: &[Paper]) -> Results {
    diagnose_with(papers, &Settings::default())
}

pub fn alone(paper: Paper) -> Diagnosed {
    diagnose(&[paper]).subjects.remove(0)
}

pub fn estimate(subject: &Diagnosed, student: &str, concept: &str) -> Estimate {
    let seat = subject.paper.students.iter().position(|own| own.id == student).unwrap();
    subject.diagnosis.of(seat)[subject.diagnosis.concepts.iter().position(|own| own == concept).unwrap()]
}

/// Each estimate beside its true value.
pub fn against_truth(subject: &Diagnosed, sitting: &Sitting) -> Vec<(Estimate, f32)> {
    let numbers: Vec<usize> = subject.diagnosis.concepts.iter().map(|name| name[1..].parse().unwrap()).collect();
    let pairs = |(seat, truth): (usize, &Vec<f32>)| {
        subject.diagnosis.of(seat).iter().zip(&numbers).map(|(e, &k)| (*e, truth[k])).collect::<Vec<_>>()
    };
    sitting.truth.iter().enumerate().flat_map(pairs).collect()
}

pub fn simulated(seed: u64, students: usize, questions: usize, concepts: usize) -> (Exam, Sitting) {
    let mut dice = Dice::new(seed);
    let exam = Exam::new(questions, concepts, 0.25, &mut dice);
    let sitting = exam.sit(&dice.levels(students), |_, _| 0.0, &mut dice);
    (exam, sitting)
}

pub fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let values: Vec<f32> = values.into_iter().collect();
    values.iter().sum::<f32>() / values.len() as f32
}

pub fn school() -> &'static Results {
    static RESULTS: std::sync::OnceLock<Results> = std::sync::OnceLock::new();
    RESULTS.get_or_init(|| tlcd::diagnose(&sample_school(false), &Settings::default()).unwrap())
}

pub fn export(results: &Results, format: Format, audience: &Audience) -> File {
    block_on(Inline.run(Export::new(results, format, Share::DEFAULT_PASS, Language::English, audience.clone())))
        .unwrap()
}

pub fn text(file: &File) -> String {
    String::from_utf8(file.bytes.to_vec()).unwrap()
}

pub fn records(bytes: &[u8]) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(bytes).deserialize().map(Result::unwrap).collect()
}

pub fn unzip(bytes: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    let entry = |at| {
        let (mut entry, mut bytes) = (archive.by_index(at).unwrap(), Vec::new());
        std::io::Read::read_to_end(&mut entry, &mut bytes).unwrap();
        (String::from_utf8(entry.name_raw().to_vec()).unwrap(), bytes)
    };
    (0..zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap().len()).map(entry).collect()
}
