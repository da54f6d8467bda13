//! Tables with a row for each answer.

use std::borrow::Cow;

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;

use super::{
    cells::{Collector, Source, label_from},
    people::People,
    tags,
};
use crate::{
    exam::{Attempt, Cause, Choices, LeftOut, Paper, Question, Role, Sheet, Student},
    import::{
        Fault, Table,
        value::Value,
        words::{self, State, Word},
    },
};

/// One sheet for each subject that the table names, or one for the whole table.
pub fn read(table: &Table<'_>, choices: &Choices, sheet: &Sheet) -> Result<Vec<Sheet>, Fault> {
    if table.body().is_empty() {
        return Err(Cause::NoStudents.into());
    }
    let mut source = Source::default();
    table.columns.iter().enumerate().for_each(|(at, column)| source.take(column.role, at));
    if source.score.or(source.manual).or(source.answer).is_none() {
        return Err(Cause::MissingColumn(Role::Score).into());
    }
    let subject = table.with(Role::Subject).next();
    let mut subjects = IndexMap::<&str, Vec<usize>, RandomState>::default();
    match subject {
        Some(at) => table.body().for_each(|row| subjects.entry(table.grid.get(row, at)).or_default().push(row)),
        None => drop(subjects.insert("", table.body().collect())),
    }

    let read = |(name, rows): (&str, Vec<usize>)| {
        let (paper, notes) = paper(table, choices, &source, rows)?;
        let notes = notes.into_iter().map(|note| note.in_file(table.title)).collect();
        Ok(Sheet { subject: (!name.is_empty()).then(|| name.to_owned()), paper: Some(paper), notes, ..sheet.clone() })
    };
    subjects.into_iter().map(read).collect()
}

fn who<'a>(people: &People<'a>, row: usize) -> Cow<'a, str> {
    match people.id(row) {
        "" => people.name(row).into(),
        id => id.into(),
    }
}

fn paper(
    table: &Table<'_>,
    choices: &Choices,
    source: &Source,
    mut rows: Vec<usize>,
) -> Result<(Paper, Vec<Fault>), Fault> {
    let (people, concept) = (People::new(table), table.with(Role::Concept).next());
    let (first, asked) =
        (people.columns().next().ok_or(Cause::MissingColumn(Role::Student))?, source.text.unwrap_or(0));
    let mut notes = Vec::new();
    if let Some(attempt) = choices.attempt.or(table.with(Role::Attempt).next().map(|_| Attempt::First)) {
        notes.extend(keep_one_attempt(table, &people, source, attempt, &mut rows));
    }

    let by_text = table.columns.iter().take(asked).any(|column| column.word == Some(Word::Question));
    let headed = table.layout.header.map_or(table.grid.width(), |header| table.grid.length(header).max(asked + 1));
    let mut students = IndexMap::<Cow<'_, str>, (Student, bool), RandomState>::default();
    let (mut collector, mut entries) = (Collector::new(table, choices), Vec::with_capacity(rows.len()));
    let mut student = 0;
    for row in rows {
        let (id, label, value) = (who(&people, row), table.grid.get(row, asked), source.value(table, row));
        if id.is_empty() || label.is_empty() || value == Value::Text {
            let summary = table.grid.filled(row).next().and_then(|(_, text)| words::heading(text)).is_some();
            let why = match () {
                () if table.repeats_headings(row) => Some(LeftOut::RepeatedHeading),
                () if value != Value::Text && (summary || value == Value::Blank) => Some(LeftOut::Summary),
                () if id.is_empty() => return Err(table.grid.fault(row, first, Cause::EmptyCell(Role::Student))),
                () if label.is_empty() && value != Value::State(State::Absent) => {
                    return Err(table.grid.fault(row, asked, Cause::EmptyCell(Role::Question)));
                }
                () => None,
            };
            if let Some(why) = why {
                notes.extend((notes.len() < 200).then(|| table.left_out(row, why)));
                continue;
            }
        }
        // A decimal comma in a comma-separated file splits a mark in two.
        if table.grid.length(row) > headed && table.grid.get(row, headed).bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(table.grid.fault(row, headed, Cause::ExtraCells));
        }
        if students.get_index(student).is_none_or(|(last, _)| *last != id) {
            let entry = students.entry(id);
            student = entry.index();
            entry.or_insert_with(|| (people.student(row), false));
        }
        if label.is_empty() {
            continue;
        }
        let make =
            || Question { label: if by_text { label_from(label) } else { label.to_owned() }, ..Question::default() };
        let number = collector.question(label, make);
        let (concepts, tag) = (&mut collector.questions[number].concepts, table.get(row, concept));
        if !tag.is_empty() && !concepts.iter().any(|known| known == tag) {
            concepts.push(tag.to_owned());
        }
        if collector.add(student, number, source, row, value)?.is_some() {
            students[student].1 |= !matches!(value, Value::Blank | Value::State(State::Unanswered));
            entries.push(row as u32);
        }
    }
    if students.values().all(|(_, sat)| !sat) {
        return Err(Cause::NoStudents.into());
    }

    let (mut questions, marks, unmarked) = collector.finish();
    notes.extend(unmarked);
    tags::split_all(questions.iter_mut().map(|question| &mut question.concepts).collect());
    let paper = Paper::new(students.into_values().collect(), questions, !by_text, marks);
    Ok((paper.map_err(|(repeat, cause)| table.grid.fault(entries[repeat.entry] as usize, asked, cause))?, notes))
}

/// Keeps one row for each student and question.
fn keep_one_attempt(
    table: &Table<'_>,
    people: &People<'_>,
    source: &Source,
    attempt: Attempt,
    rows: &mut Vec<usize>,
) -> Option<Fault> {
    let order = table.with(Role::Attempt).next();
    let rank = |row: usize| {
        let when = Value::of(table.get(row, order)).points().map_or(row as f64, f64::from);
        match attempt {
            Attempt::First => -when,
            Attempt::Last => when,
            Attempt::Best => source.value(table, row).points().map_or(f64::MIN, f64::from),
        }
    };
    let (mut kept, mut repeated) = (HashMap::default(), foldhash::HashSet::default());
    for &row in rows.iter() {
        let best = kept.entry((who(people, row), table.get(row, source.text))).or_insert(row);
        if *best != row {
            repeated.insert(who(people, row));
            *best = if rank(row) > rank(*best) { row } else { *best };
        }
    }
    *rows = kept.into_values().collect();
    rows.sort_unstable();
    (!repeated.is_empty()).then(|| Cause::Attempts { students: repeated.len() as u32 }.into())
}
