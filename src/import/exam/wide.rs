//! Tables with a row for each student.

use indexmap::IndexMap;

use super::{
    attempts::{self, Script},
    cells::{Collector, Source, label_from, maximum},
    people::People,
    rows::Rows,
    tags,
};
use crate::{
    exam::{Cause, Choices, Mark, Paper, Question, Role, Scale, Sheet},
    import::{
        Fault, Table,
        value::Value,
        words::{State, Word},
    },
};

/// One question's columns, and what the headings and description rows say of it.
struct Slot {
    source: Source,
    question: Question,
    drawn: bool,
    /// Whether the text in its cells names the question, because students saw different ones.
    shuffled: bool,
}

/// Notes on rows stop here; a file with more has something else wrong with it.
const MOST_NOTES: usize = 200;

pub fn read(table: &Table<'_>, choices: &Choices, mut sheet: Sheet) -> Result<Sheet, Fault> {
    let people = People::new(table);
    let rows = Rows::sort(table, &people);
    let slots = slots(table, &rows)?;
    if slots.is_empty() {
        return Err(if rows.students.is_empty() { Cause::NoStudents } else { Cause::NoQuestions }.into());
    }
    let mut notes: Vec<Fault> = rows.left_out.iter().map(|&(row, why)| table.left_out(row, why)).collect();
    let scripts = rows.students.iter().zip(1..).map(|(&row, number)| script(table, &people, &slots, row, number));
    let scripts = attempts::choose(table, &people, choices, scripts.collect::<Result<_, _>>()?, &mut notes)?;
    if scripts.iter().all(|script| !script.sat) {
        return Err(Cause::NoStudents.into());
    }

    let (mut collector, version) = (Collector::new(table, choices), table.with(Role::Version).next());
    let (mut sums, total) = (Vec::new(), table.with(Role::Total).next());
    let mut numbers = foldhash::HashMap::<&str, Vec<usize>>::default();
    for (student, script) in scripts.iter().enumerate().filter(|(_, script)| script.sat) {
        let (row, version) = (script.row, table.get(script.row, version));
        let numbers = numbers.entry(version).or_insert_with(|| {
            let fixed = |(at, slot): (usize, &Slot)| {
                let label = if version.is_empty() {
                    slot.question.label.clone()
                } else {
                    format!("{version}-{}", slot.question.label)
                };
                if slot.shuffled {
                    0
                } else {
                    collector.question(&format!("{version} {at}"), || Question { label, ..slot.question.clone() })
                }
            };
            slots.iter().enumerate().map(fixed).collect()
        });
        // Words in the total as well as in a mark are a platform's "not marked yet", in any language.
        let is_words = |text: &str| {
            Value::of(text) == Value::Text
                && text.chars().filter(|c| c.is_alphabetic()).count() > 2
                && !text.starts_with('#')
        };
        let pending = is_words(table.get(row, total));
        let value = |slot: &Slot| match slot.source.value(table, row) {
            Value::Text if pending && is_words(table.get(row, slot.source.score)) => Value::State(State::Unmarked),
            value => value,
        };
        let values: Vec<Value> = slots.iter().map(value).collect();
        // Blanks beside an `absent` belong to a sitting that the student missed.
        let missed_some = values.contains(&Value::State(State::Absent));
        let mut sum = Some(0.0);
        for ((slot, &number), value) in slots.iter().zip(&*numbers).zip(values) {
            let text = table.get(row, slot.source.text);
            if value == Value::Blank && (slot.drawn || missed_some) || slot.shuffled && text.is_empty() {
                continue;
            }
            let number = if slot.shuffled {
                collector.question(text, || Question { label: label_from(text), ..Question::default() })
            } else {
                number
            };
            match collector.add(student, number, &slot.source, row, value)? {
                Some(Mark::Unmarked) => sum = None,
                Some(Mark::Scored(_)) if collector.questions[number].scale == Scale::Key => sum = None,
                Some(Mark::Scored(_)) => sum = sum.zip(value.points()).map(|(sum, points)| sum + points),
                _ => {}
            }
        }
        sums.extend(sum.map(|sum| (row, sum)));
    }
    notes.truncate(MOST_NOTES);
    notes.extend(check_totals(table, &sums, slots.len()));
    notes.extend(people.are_numbered().then(|| Cause::RowNumbers.into()));

    let (mut questions, marks, unmarked) = collector.finish();
    notes.extend(unmarked);
    notes.extend(read_as_shares(&mut questions).then(|| Cause::ReadAsShares.into()));
    let students = scripts.into_iter().map(|script| (script.student, script.sat)).collect();
    let paper = Paper::new(students, questions, false, marks).map_err(|(_, cause)| cause)?;
    sheet.paper = Some(Paper { joinable: !people.are_numbered(), ..paper });
    if choices.roles.is_empty() {
        sheet.tags = tags::from_matrix(table, &people, &rows.students);
    }
    sheet.notes.extend(notes.into_iter().map(|note| note.in_file(table.title)));
    Ok(sheet)
}

fn slots(table: &Table<'_>, rows: &Rows) -> Result<Vec<Slot>, Fault> {
    let mut groups = IndexMap::<usize, Source>::new();
    for (at, column) in table.columns.iter().enumerate() {
        groups.entry(column.group.unwrap_or(at)).or_default().take(column.role, at);
    }
    groups.retain(|_, source| source.score.or(source.manual).or(source.answer).is_some());
    let shuffled = groups.values().any(|source| {
        let texts = rows.students.iter().map(|&row| table.get(row, source.text)).filter(|text| !text.is_empty());
        texts.clone().zip(texts.skip(1)).any(|(a, b)| a != b)
    });

    let described =
        |wanted: Word| rows.descriptions.iter().filter(move |(_, word)| *word == wanted).map(|(row, _)| *row);
    let mut slots = Vec::new();
    for (&source, number) in groups.values().zip(1..) {
        let at = source.score.or(source.manual).or(source.answer);
        let column = &table.columns[at.unwrap_or(0)];
        let text = rows.students.iter().map(|&row| table.get(row, source.text)).find(|text| !text.is_empty());
        let label = label_from(text.unwrap_or(&column.label));
        // Beside an answer and a score, a description may stand over either.
        let cell = |row: usize| [at, source.answer].into_iter().find(|&at| !table.get(row, at).is_empty()).flatten();
        let question = Question {
            label: if label.is_empty() { number.to_string() } else { label },
            stated_max: match described(Word::Max).next() {
                Some(row) => maximum(table, row, cell(row))?.or(column.max),
                None => column.max,
            },
            key: described(Word::Key)
                .map(|row| Question::spell_choice(table.get(row, cell(row))))
                .find(|key| !key.is_empty()),
            concepts: described(Word::Concept).map(|row| table.get(row, cell(row)).to_owned()).collect(),
            ..Question::default()
        };
        slots.push(Slot { source, question, drawn: column.drawn, shuffled: shuffled && source.text.is_some() });
    }
    tags::split_all(slots.iter_mut().map(|slot| &mut slot.question.concepts).collect());
    Ok(slots)
}

fn script(table: &Table<'_>, people: &People<'_>, slots: &[Slot], row: usize, number: usize) -> Result<Script, Fault> {
    if let Some(header) = table.layout.header
        && grid_overflows(table, header, row)
    {
        return Err(table.grid.fault(row, table.grid.length(row) - 1, Cause::ExtraCells));
    }
    let mut student = people.student(row);
    if people.are_numbered() {
        student.id = number.to_string();
    }
    let (mut points, mut answered, mut away) = (0.0, false, false);
    for slot in slots {
        let value = slot.source.value(table, row);
        points += value.points().unwrap_or(0.0).abs()
            + f32::from(value == Value::Text || slot.source.score.is_none() && value.points().is_some());
        answered |= matches!(value, Value::Number(_) | Value::OutOf(..) | Value::Text | Value::State(State::Unmarked));
        away |= value == Value::State(State::Absent);
    }
    let remarks = table.with(Role::Status).chain(table.with(Role::Total)).map(|at| Value::of(table.grid.get(row, at)));
    let remarks: Vec<Value> = remarks.collect();
    away |= remarks.contains(&Value::State(State::Absent));
    let finished = !remarks.contains(&Value::State(State::Unfinished));
    Ok(Script { row, student, sat: answered && !(away && points == 0.0), finished, points })
}

/// Whether a row has a mark past the last heading where most rows have none, as when a separator
/// inside a name has pushed its marks along.
fn grid_overflows(table: &Table<'_>, header: usize, row: usize) -> bool {
    let last = table.grid.length(row) - 1;
    let column = &table.columns[last];
    last >= table.grid.length(header)
        && column.heading.is_empty()
        && column.profile.filled * 2 < column.profile.rows
        && Value::of(table.grid.get(row, last)).points().is_some()
}

/// Compares each student's sum with the file's total, which may be on another scale throughout.
fn check_totals(table: &Table<'_>, sums: &[(usize, f32)], questions: usize) -> Option<Fault> {
    let column = table.with(Role::Total).next()?;
    let with_total = |&(row, sum): &(usize, f32)| Some((row, sum, Value::of(table.grid.get(row, column)).points()?));
    let pairs: Vec<_> = sums.iter().filter_map(with_total).collect();
    let mut ratios: Vec<f32> = pairs.iter().filter(|pair| pair.1 > 0.0).map(|(_, sum, total)| total / sum).collect();
    ratios.sort_by(f32::total_cmp);
    let differing = |ratio: f32, slack: f32| -> Vec<_> {
        pairs
            .iter()
            .filter(|(_, sum, total)| (sum * ratio - total).abs() > slack + 0.005 * questions as f32 * ratio)
            .collect()
    };
    let plain = differing(1.0, 0.011);
    let scaled = differing(*ratios.get(ratios.len() / 2)?, 0.011 + 0.006 * table.columns[column].profile.top);
    let wrong = if plain.len() * 2 > pairs.len() && scaled.len() * 5 <= pairs.len() { scaled } else { plain };
    let &&(row, sum, total) = wrong.first()?;
    Some(table.grid.fault(row, column, Cause::TotalDiffers { students: wrong.len() as u32, sum, total }))
}

/// Where questions are worth several marks and nobody has more than 1 on any, the cells say
/// right or wrong, or give a fraction.
fn read_as_shares(questions: &mut [Question]) -> bool {
    let scored = || questions.iter().filter(|question| question.scale == Scale::Points);
    let shares = scored().all(|question| question.top.points <= 1.0)
        && scored().filter(|question| question.max() > 1.0 && question.top.points == 1.0).count() >= 3;
    questions
        .iter_mut()
        .filter(|q| shares && q.scale == Scale::Points)
        .for_each(|question| question.scale = Scale::Shares);
    shares
}
