//! Finds the columns that say who a student is.

use super::{Column, Table};
use crate::{
    exam::{LeftOut, Role},
    import::words::Word,
};

/// `is_form` is for exporters whose bare `ID` counts responses, even when some were deleted.
pub fn find(table: &mut Table<'_>, is_form: bool) {
    let wide = table.with(Role::Question).all(|at| table.columns[at].group.is_some());
    if wide {
        name_by_content(table, is_form);
    }
    let known = |column: &Column| column.is_undecided() && column.profile.filled > 0;
    let columns = &mut table.columns;

    let has = |columns: &[Column], word: Word| columns.iter().any(|column| known(column) && column.word == Some(word));
    let split_name = has(columns, Word::FirstName) || has(columns, Word::LastName);
    let full_name = has(columns, Word::Name) && !split_name;
    let mut taken = Vec::new();
    for column in columns.iter_mut().filter(|column| known(column)) {
        match column.word {
            Some(word @ (Word::Name | Word::FirstName | Word::LastName)) if !taken.contains(&word) => {
                taken.push(word);
                column.role = Role::Name;
            }
            _ => {}
        }
    }
    // With `Name`, `First name` and `Last name` all present, the first repeats the others.
    if taken.len() == 3 && !full_name {
        columns
            .iter_mut()
            .filter(|column| column.word == Some(Word::Name))
            .for_each(|column| column.role = super::UNDECIDED);
    }

    let mut ids: Vec<usize> = (0..columns.len())
        .filter(|&at| known(&columns[at]) && columns[at].word.is_some_and(|w| w <= Word::Email))
        .collect();
    // A form that was open to anyone gives every response the address `anonymous`.
    ids.retain(|&at| {
        columns[at].word != Some(Word::Email) || columns[at].profile.emails * 2 >= columns[at].profile.filled
    });
    ids.sort_by_key(|&at| {
        let profile = &columns[at].profile;
        (
            profile.filled * 2 < profile.rows,
            wide && !profile.tells_rows_apart(),
            columns[at].word,
            usize::MAX - profile.distinct,
        )
    });
    // The next best fills the gaps of the best.
    for at in ids {
        let column = &mut columns[at];
        if column.profile.filled * 2 >= column.profile.rows || taken.is_empty() {
            column.role = Role::Student;
        }
        if column.profile.filled == column.profile.rows {
            break;
        }
    }
    table.give(&[Word::Class], Role::Class);
}

/// Gives a word to each column whose heading is unknown but whose cells are plainly ids, addresses,
/// names or classes, and takes it from an `ID` that only counts rows.
fn name_by_content(table: &mut Table<'_>, is_form: bool) {
    let first_question = table.columns.iter().position(|c| matches!(c.role, Role::Score | Role::Answer)).unwrap_or(0);
    let given: Vec<Word> = table.columns.iter().filter(|c| c.profile.filled > 0).filter_map(|c| c.word).collect();
    let lacks = |test: fn(Word) -> bool| !given.iter().copied().any(test);
    let (mut id, mut names, mut class) = (
        lacks(|w| w <= Word::Id),
        2 * usize::from(lacks(|w| w.is_identity() && w >= Word::Name)),
        lacks(|w| w == Word::Class),
    );
    for (at, column) in table.columns.iter_mut().enumerate().filter(|(_, column)| column.is_undecided()) {
        let profile = &column.profile;
        let mostly = |count: usize| profile.filled > 0 && count * 10 >= profile.filled * 8;
        let is_counter = profile.counts_rows || is_form && at == 0 && mostly(profile.numbers) && profile.top < 1e4;
        match column.word {
            None | Some(Word::Id) if is_counter => column.role = Role::Ignored(LeftOut::Counter),
            Some(Word::StudentId)
                if profile.with_digits == 0
                    && profile.emails == 0
                    && !lacks(|w| w <= Word::Id && w != Word::StudentId) =>
            {
                column.word = Some(Word::Name);
            }
            Some(_) => {}
            None if at > first_question => {}
            None if mostly(profile.emails) => column.word = Some(Word::Email),
            None if id
                && profile.tells_rows_apart()
                && (mostly(profile.codes) && (at == 0 || !mostly(profile.numbers) || mostly(profile.long_numbers))
                    || at == 0 && column.heading.is_empty() && mostly(profile.with_digits)) =>
            {
                (column.word, id) = (Some(Word::StudentId), false);
            }
            None if names > 0
                && profile.tells_rows_apart()
                && profile.with_digits * 5 < profile.filled
                && !profile.is_letters()
                && (at < 3 || is_form) =>
            {
                column.word = Some(if names == 2 { Word::Name } else { Word::LastName });
                names -= 1;
            }
            None if class
                && mostly(profile.codes)
                && profile.numbers == 0
                && profile.distinct * 4 <= profile.filled =>
            {
                (column.word, class) = (Some(Word::Class), false);
            }
            None => {}
        }
    }
}
