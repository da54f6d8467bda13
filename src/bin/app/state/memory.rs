//! What the browser remembers by default: tags, maxima, keys and column roles. They are filed
//! under hashes and positions, so no file name, heading or row is stored.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use tlcd::{
    exam::{Blanks, Corrections, Mark, Paper, QuestionEdit, Role, Sheet, fingerprint},
    tr,
};

use super::App;
use crate::platform::store;

/// The most papers, and the most tables, that are remembered.
const MOST: usize = 60;

#[derive(Clone, Serialize, Deserialize)]
pub struct PaperMemory {
    /// Hashes of the questions' labels, and of the marks.
    labels: String,
    marks: String,
    pub edits: Vec<(usize, QuestionEdit)>,
    blanks: Blanks,
}

#[derive(Serialize, Deserialize)]
pub struct ColumnMemory {
    headings: String,
    roles: Vec<(u32, Role)>,
}

pub fn papers() -> Vec<PaperMemory> {
    store::get("papers").unwrap_or_default()
}

pub fn columns() -> Vec<ColumnMemory> {
    store::get("columns").unwrap_or_default()
}

fn hash<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    format!("{:016x}", fingerprint(parts))
}

fn hashes(paper: &Paper) -> (String, String) {
    let marks = (0..paper.students.len()).flat_map(|student| paper.marks.of(student)).take(5000);
    let marks = marks.map(|entry| {
        if let Mark::Scored(points) = entry.mark { format!("{points}{}", entry.choice) } else { String::new() }
    });
    (hash(paper.questions.iter().map(|question| &question.label)), hash(marks))
}

fn keep<T: Serialize>(app: App, key: &str, mut list: Vec<T>) {
    list.truncate(MOST);
    if store::set(key, &list).is_err() {
        app.warn(app.say(
            "This browser’s storage is full or blocked, so your tags will not be remembered. Save the project to keep them.",
            "浏览器存储已满或被禁用，无法记住您的标注。请保存项目以免丢失。",
        ));
    }
}

pub fn remember_paper(app: App, paper: &Paper, corrections: &Corrections) {
    let ((labels, marks), mut all) = (hashes(paper), papers());
    all.retain(|known| known.labels != labels || known.marks != marks);
    let edits = paper
        .questions
        .iter()
        .enumerate()
        .filter_map(|(at, question)| Some((at, corrections.questions.get(&question.label)?.clone())));
    let memory = PaperMemory { labels, marks, edits: edits.collect(), blanks: corrections.blanks };
    if !memory.edits.is_empty() || memory.blanks != Blanks::Auto {
        all.insert(0, memory);
    }
    if !untrack(|| app.is_sample()) {
        keep(app, "papers", all);
    }
}

/// What is remembered of a paper with these labels, and whether it is surely the same paper.
/// Labels such as `Q1` fit any paper, so then only the same marks make it sure.
pub fn find(paper: &Paper) -> Option<(PaperMemory, bool)> {
    let all = papers();
    let (labels, marks) = (!all.is_empty()).then(|| hashes(paper))?;
    let worded =
        paper.questions.iter().filter(|question| question.label.chars().filter(|c| c.is_alphabetic()).count() >= 12);
    let distinctive = worded.count() * 2 > paper.questions.len();
    let mut alike = all.iter().filter(|known| known.labels == labels);
    let known = alike.clone().find(|known| known.marks == marks).or(alike.next())?;
    Some((known.clone(), distinctive || known.marks == marks))
}

impl PaperMemory {
    pub fn restore(&self, corrections: &mut Corrections, paper: &Paper) {
        corrections.blanks = self.blanks;
        for (question, edit) in self.edits.iter().filter_map(|(at, edit)| Some((paper.questions.get(*at)?, edit))) {
            *corrections.question(&question.label) = edit.clone();
        }
    }
}

/// Restores what is remembered of each subject that has no corrections yet.
pub fn recall_papers(app: App) {
    if untrack(|| app.is_reading()) {
        return;
    }
    for (at, subject) in app.assembly.get_untracked().subjects.iter().enumerate() {
        let name = &subject.paper.subject;
        if !app.corrections.read_untracked().contains_key(name)
            && let Some((memory, true)) = find(&subject.paper)
        {
            app.edit(at, |corrections, paper| memory.restore(corrections, paper));
            app.tell(tr!(
                app.lang(),
                "{name}: your tags and corrections from last time are restored.",
                "{name}：已恢复上次的标注和修改。"
            ));
        }
    }
}

fn headings(sheet: &Sheet) -> Option<String> {
    sheet
        .columns
        .iter()
        .any(|column| !column.heading.is_empty())
        .then(|| hash(sheet.columns.iter().map(|column| &column.heading)))
}

pub fn remember_columns(app: App, sheet: &Sheet) {
    let (Some(headings), mut all) = (headings(sheet), columns()) else { return };
    all.retain(|known| known.headings != headings);
    let roles: Vec<_> =
        app.choices.read_untracked().get(&sheet.title()).iter().flat_map(|choices| choices.roles.clone()).collect();
    if !roles.is_empty() {
        all.insert(0, ColumnMemory { headings, roles });
    }
    keep(app, "columns", all);
}

/// Whether any of the sheets has remembered roles, and so should be read again.
pub fn recall_columns(app: App, sheets: &[Sheet]) -> bool {
    let (all, mut found) = (columns(), false);
    for sheet in sheets.iter().filter(|_| !all.is_empty()) {
        if let Some(known) = headings(sheet).and_then(|own| all.iter().find(|known| known.headings == own)) {
            app.choices.write().entry(sheet.title()).or_default().roles = known.roles.iter().copied().collect();
            app.tell(app.say("Your column choices from last time are restored.", "已恢复上次的列设置。"));
            found = true;
        }
    }
    found
}
