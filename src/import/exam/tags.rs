//! Tables with a row for each question: tag lists, Q-matrices, blueprints and keys.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::{cells::maximum, people::People};
use crate::{
    exam::{Cause, Question, Role, TagRow, fold},
    import::{
        Fault, Table,
        roles::tick,
        value::has_digit,
        words::{self, Word},
    },
};

pub fn read(table: &Table<'_>) -> Result<Vec<TagRow>, Fault> {
    let [asked, max, key, version] =
        [Role::Question, Role::Max, Role::Key, Role::Version].map(|role| table.with(role).next());
    let concepts: Vec<usize> = table.with(Role::Concept).collect();
    if asked.is_none() || concepts.is_empty() && max.is_none() && key.is_none() {
        return Err(Cause::NoQuestions.into());
    }
    let version = version.filter(|&at| table.columns[at].profile.distinct > 1);
    let is_matrix = concepts
        .iter()
        .all(|&at| table.columns[at].profile.is_flags() && table.columns[at].word != Some(Word::Concept));
    let mut rows = IndexMap::<String, TagRow>::new();
    let mut label = "";
    for row in table.body().filter(|&row| !table.repeats_headings(row)) {
        // An empty label under a merged one continues that question.
        let own = table.get(row, asked);
        label = if own.is_empty() { label } else { own };
        if label.is_empty() || matches!(words::heading(label), Some(Word::Total | Word::Summary | Word::Derived)) {
            continue;
        }
        let full = version.map_or_else(|| label.to_owned(), |at| format!("{}-{label}", table.grid.get(row, at)));
        let tags = rows.entry(full).or_insert_with_key(|label| TagRow { label: label.clone(), ..TagRow::default() });
        for &at in &concepts {
            let text = table.grid.get(row, at);
            tags.concepts.extend(if is_matrix {
                (tick(text) == Some(true)).then(|| concept_name(table, at))
            } else {
                Some(text.to_owned())
            });
        }
        if !own.is_empty() {
            tags.max = tags.max.or(maximum(table, row, max)?.filter(|&max| max > 0.0));
            let option = Question::spell_choice(table.get(row, key));
            tags.key = match tags.key.take() {
                Some(known) if !option.is_empty() && known != option => Some(format!("{known}/{option}")),
                known => known.or((!option.is_empty()).then_some(option)),
            };
        }
    }
    let mut rows: Vec<TagRow> = rows.into_values().collect();
    let plain = table.columns.iter().map(|column| fold(&column.heading)).eq(["item", "concept"]);
    if plain || is_matrix {
        rows.iter_mut().for_each(|row| row.concepts.retain(|name| !name.is_empty()));
    } else {
        split_all(rows.iter_mut().map(|row| &mut row.concepts).collect());
    }
    if rows.is_empty() { Err(Cause::Empty.into()) } else { Ok(rows) }
}

fn concept_name(table: &Table<'_>, column: usize) -> String {
    match &table.columns[column].heading[..] {
        "" => (1 + table.columns[..column].iter().filter(|c| matches!(c.role, Role::Score | Role::Concept)).count())
            .to_string(),
        heading => heading.to_owned(),
    }
}

/// A bare 0/1 table as a Q-matrix, in case that is what the other files make it.
pub fn from_matrix(table: &Table<'_>, people: &People<'_>, rows: &[usize]) -> Option<Vec<TagRow>> {
    let bare = table.columns.iter().all(|column| match column.role {
        Role::Score => column.profile.is_flags() && column.group.is_none(),
        _ => matches!(words::heading(&column.heading), None | Some(Word::Id | Word::Counter)),
    });
    if !bare || rows.len() as u64 > crate::exam::limits::COLUMNS {
        return None;
    }
    let tag_row = |(&row, number): (&usize, usize)| {
        let ticked = table.with(Role::Score).filter(|&at| tick(table.grid.get(row, at)) == Some(true));
        let label = if people.are_numbered() { number.to_string() } else { people.student(row).id };
        TagRow { label, concepts: ticked.map(|at| concept_name(table, at)).collect(), ..TagRow::default() }
    };
    Some(rows.iter().zip(1..).map(tag_row).collect())
}

/// Splits cells that list several concepts. Commas, slashes and plus signs also occur inside
/// names, so they divide a cell only when it is a list of codes, or a part stands alone elsewhere.
pub fn split_all(mut lists: Vec<&mut Vec<String>>) {
    let pieces = |text: &str| -> Vec<String> {
        let bracketed =
            text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).map(|inner| inner.replace(',', ";"));
        let text = bracketed.unwrap_or_else(|| text.replace(" / ", ";"));
        let names = text.split([';', '；', '、', '|', '\n']).map(|name| name.trim().trim_matches(['\'', '"']));
        names.filter(|name| !name.is_empty()).map(String::from).collect()
    };
    for list in &mut lists {
        **list = list.iter().flat_map(|text| pieces(text)).collect();
    }
    let alone: HashSet<String> = lists.iter().flat_map(|list| list.iter().cloned()).collect();
    let divide = |name: &String| -> Vec<String> {
        let parts: Vec<&str> =
            name.split([',', '，', '/', '+']).map(str::trim).filter(|part| !part.is_empty()).collect();
        let is_code = |part: &&str| part.len() <= 12 && !part.contains(' ') && has_digit(part);
        let is_list =
            parts.iter().all(is_code) || parts.iter().filter(|part| alone.contains(**part)).count() * 2 >= parts.len();
        if is_list && !parts.is_empty() { parts.into_iter().map(String::from).collect() } else { vec![name.clone()] }
    };
    for list in lists {
        *list = list.iter().flat_map(divide).collect();
    }
}
