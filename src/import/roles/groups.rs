//! Recognises the exporters that give each question several columns.

use foldhash::HashMap;

use super::{Column, Table};
use crate::{
    exam::{LeftOut, Role},
    import::{
        value::{Heading, Value},
        words::{self, Word},
    },
};

const SPARE: Role = Role::Ignored(LeftOut::NotNeeded);

/// Whether the table has such groups. If so, their columns now have roles.
pub fn find(table: &mut Table<'_>) -> bool {
    under_one_heading(table)
        || numbered(&mut table.columns)
        || affixed(&mut table.columns)
        || headed_by_maximum(&mut table.columns)
}

fn join(column: &mut Column, group: usize, label: &str, role: Role) {
    (column.group, column.label, column.role) = (Some(group), label.to_owned(), role);
}

fn role_of(word: Option<Word>) -> Role {
    match word {
        Some(Word::Score) => Role::Score,
        Some(Word::ManualScore) => Role::ManualScore,
        Some(Word::Answer) => Role::Answer,
        Some(Word::Key) => Role::Key,
        Some(Word::Max) => Role::Max,
        Some(Word::Question | Word::QuestionText) => Role::Question,
        _ => SPARE,
    }
}

/// Two heading rows: a question's label over `作答` and `得分`.
fn under_one_heading(table: &mut Table<'_>) -> bool {
    let mut groups = HashMap::default();
    for (at, (column, part)) in table.columns.iter_mut().zip(&table.layout.parts).enumerate() {
        if part.is_some() && column.word.is_none() {
            let (group, heading) = (*groups.entry(column.heading.clone()).or_insert(at), column.heading.clone());
            join(column, group, &heading, role_of(*part));
        }
    }
    !groups.is_empty()
}

/// Headings that differ by a number: ZipGrade's `Stu1, Key1, Points1`, Blackboard's
/// `Question 1, Answer 1, Auto Score 1`, and `Q1 answer, Q1 score`.
fn numbered(columns: &mut [Column]) -> bool {
    let parts = |column: &Column| {
        let heading = column.heading.as_str();
        let (start, end) =
            (heading.find(|c: char| c.is_ascii_digit())?, heading.rfind(|c: char| c.is_ascii_digit())? + 1);
        let stem = if end == heading.len() { &heading[..start] } else { &heading[end..] };
        Some((heading[start..end].to_owned(), stem.to_owned(), role_of(words::heading(stem.trim_start_matches('题')))))
    };
    let parts: Vec<_> = columns.iter().map(parts).collect();
    let mut groups = HashMap::<&str, Vec<usize>>::default();
    for (at, part) in parts.iter().enumerate() {
        if let Some((number, _, _)) = part {
            groups.entry(number).or_default().push(at);
        }
    }
    let role = |at: usize| parts[at].as_ref().map_or(SPARE, |part| part.2);
    groups.retain(|_, members| {
        let roles = || members.iter().map(|&at| role(at));
        roles().any(|role| matches!(role, Role::Score | Role::Answer)) && roles().any(|other| other != role(members[0]))
    });
    if groups.len() < 2 {
        return false;
    }
    for (number, members) in groups {
        let scored = members.iter().any(|&at| role(at) == Role::Score && columns[at].profile.is_marks());
        // Of `Question ID 1` and `Question 1`, the second is the text; of `Points1` and `Mark1`, the first is the score.
        let text = members
            .iter()
            .rfind(|&&at| role(at) == Role::Question && columns[at].profile.letters * 2 < columns[at].profile.filled);
        let text = text.copied().filter(|&at| !columns[at].profile.is_marks());
        let mut taken = Vec::new();
        for &at in &members {
            let profile = &columns[at].profile;
            let role = match role(at) {
                Role::Question if Some(at) == text => Role::Question,
                Role::Question if profile.is_letters() => Role::Answer,
                Role::Question if profile.is_marks() && !scored => Role::Score,
                Role::Question => SPARE,
                Role::Score if profile.is_letters() => SPARE,
                role => role,
            };
            let role = if taken.contains(&role) { SPARE } else { role };
            taken.push(role);
            join(&mut columns[at], members[0], number, role);
        }
    }
    true
}

/// Google Forms and Microsoft Forms follow a question with columns whose headings add the same
/// few words to it, in the account's language. The first of them holds the score.
fn affixed(columns: &mut [Column]) -> bool {
    let affix = |base: usize, at: usize| {
        let (base, heading) = (&columns[base].heading, &columns.get(at)?.heading);
        let added = heading.strip_prefix(base.as_str()).or_else(|| heading.strip_suffix(base.as_str()))?;
        (!base.is_empty() && added.contains(['[', '-', '–', '(']) && added.contains(char::is_alphabetic))
            .then(|| added.to_owned())
    };
    let found: Vec<_> =
        (0..columns.len()).filter_map(|base| Some((base, affix(base, base + 1)?, affix(base, base + 2)))).collect();
    let usual = |own: &String| found.iter().filter(|(_, affix, _)| affix == own).count() >= 2;
    let is_form =
        |own: &String, feedback: &Option<String>| feedback.is_some() || words::heading(own) == Some(Word::Score);
    let found: Vec<_> = found.iter().filter(|(_, own, feedback)| usual(own) && is_form(own, feedback)).collect();
    let scored =
        |columns: &[Column], base: usize| columns[base + 1].profile.is_marks() || columns[base + 1].profile.states > 0;
    if !found.iter().any(|(base, ..)| scored(columns, *base)) {
        return false;
    }
    let mut asking = false;
    for &(base, _, ref feedback) in found {
        let (label, score) = (columns[base].heading.clone(), &columns[base + 1].profile);
        // In any language, a form asks who is answering first, and gives that no marks and no maximum.
        let is_personal = columns[base].word.is_some_and(|word| word.is_identity() || word == Word::Class)
            || !asking && score.zeros == score.filled && score.filled > 2 && columns[base].profile.tells_rows_apart();
        if scored(columns, base) && !is_personal {
            asking = true;
            join(&mut columns[base], base, &label, Role::Answer);
            join(&mut columns[base + 1], base, &label, Role::Score);
        } else {
            // A field such as the name or the class, which earns no marks.
            columns[base + 1].role = Role::Ignored(LeftOut::Empty);
        }
        if feedback.is_some() {
            columns[base + 2].role =
                Role::Ignored(if columns[base + 2].profile.filled == 0 { LeftOut::Empty } else { LeftOut::NotNeeded });
        }
    }
    true
}

/// Canvas heads an answer `9001: Text`, and its score with the question's maximum.
fn headed_by_maximum(columns: &mut [Column]) -> bool {
    let mut found = false;
    for at in 1..columns.len() {
        let heading = columns[at - 1].heading.clone();
        let numbered = heading.split_once(':').is_some_and(|(id, _)| id.parse::<u64>().is_ok());
        if let (true, Value::Number(max), None) = (
            numbered,
            Value::of(&columns[at].heading),
            Heading::of(&heading).max.filter(|_| Heading::of(&heading).certain),
        ) {
            let roles = if max > 0.0 { [Role::Answer, Role::Score] } else { [SPARE; 2] };
            for (column, role) in columns[at - 1..=at].iter_mut().zip(roles) {
                join(column, at, &heading, role);
                (column.max, column.drawn) = (Some(max), true);
            }
            found = true;
        }
    }
    found
}
