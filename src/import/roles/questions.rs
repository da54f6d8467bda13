//! Tells a wide table's questions from its totals, ranks and other numbers.

use foldhash::HashMap;

use super::{Column, Table};
use crate::{
    diagnosis::stats::Moments,
    exam::{LeftOut, Role, fold, question_key},
    import::{
        layout::description,
        value::{Heading, Value},
        words::{self, Word},
    },
};

/// No question is worth this much, so a column of such numbers holds ids or years.
const HUGE: f32 = 1000.0;

pub fn find(table: &mut Table<'_>) {
    if table.columns.iter().all(|column| column.group.is_none()) {
        find_plain(table);
    } else {
        let scores: Vec<usize> = table.with(Role::Score).collect();
        for at in 0..table.columns.len() {
            if table.columns[at].is_undecided()
                && table.columns[at].word.is_none()
                && agreement(table, at, &scores) >= 0.85
            {
                table.columns[at].word = Some(Word::Total);
            }
        }
        // Marks among an exporter's questions that fit no group must not vanish without a word.
        let stray = |column: &&mut Column| column.is_undecided() && column.word.is_none() && column.profile.is_marks();
        let after_first = table.columns.iter_mut().skip_while(|column| column.group.is_none());
        after_first.filter(stray).for_each(|column| column.role = Role::Ignored(LeftOut::UnlikeQuestions));
    }
    take_maxima(&mut table.columns);
    find_total(table);
    table.give(&[Word::Status], Role::Status);
    for column in table.columns.iter_mut().filter(|column| column.profile.moments * 2 > column.profile.filled) {
        column.word = column.word.or(Some(Word::Time));
    }
    table.give(&[Word::Attempt, Word::Time], Role::Attempt);
    if let Some(version) = table.give(&[Word::Version], Role::Version)
        && table.columns[version].profile.distinct < 2
    {
        table.columns[version].role = Role::Ignored(LeftOut::NotNeeded);
    }
}

/// What comes before the number in a heading such as `Q3b`.
fn prefix(column: &Column) -> Option<String> {
    let label = fold(Heading::of(&column.heading).label);
    let prefix = &label[..label.find(|c: char| c.is_ascii_digit())?];
    let sums = ["total", "section", "paper", "part", "sum", "小计", "合计"].iter().any(|word| label.contains(word));
    (!sums || column.heading.contains(": ") || label.starts_with("part")).then(|| prefix.to_owned())
}

fn find_plain(table: &mut Table<'_>) {
    let described = |wanted: Word| {
        let near = table
            .body()
            .take(4)
            .chain(table.body().rev().take(8))
            .filter_map(|row| Some((row, description(table.grid, row)?.1)));
        let row = table.layout.above.iter().copied().chain(near).find(|&(_, word)| word == wanted).map(|(row, _)| row);
        move |table: &Table<'_>, at: usize| {
            row.is_some_and(|row| {
                !table.grid.get(row, at).is_empty()
                    && table.grid.filled(row).next().is_some_and(|(label, _)| label < at)
            })
        }
    };
    let (keyed, has_max) = (described(Word::Key), described(Word::Max));
    let mut prefixes = HashMap::<String, usize>::default();
    table
        .columns
        .iter()
        .filter(|column| column.word.is_none())
        .filter_map(prefix)
        .for_each(|p| *prefixes.entry(p).or_default() += 1);
    let like_question = |column: &Column| {
        Heading::of(&column.heading).certain
            || prefix(column).is_some_and(|p| p.is_empty() || prefixes.get(&p).is_some_and(|&n| n > 1))
    };

    let mut candidates = Vec::new();
    for (at, column) in
        table.columns.iter().enumerate().filter(|(_, column)| column.is_undecided() && column.word.is_none())
    {
        let (profile, like) = (&column.profile, like_question(column));
        let is_id = (profile.top >= HUGE || profile.long_numbers == profile.filled) && profile.tells_rows_apart()
            || profile.counts_rows && (at == 0 || !column.heading.is_empty());
        let unnamed_first = at == 0 && column.heading.is_empty() && table.layout.header.is_some();
        let role = match () {
            () if unnamed_first || !like && is_id => continue,
            () if keyed(table, at) && (profile.is_letters() || like || profile.is_marks()) => Role::Answer,
            () if profile.is_marks() => Role::Score,
            () if like && profile.is_letters() => Role::Answer,
            // A question that nobody answered, or one whose cells need a message.
            () if like && (profile.filled == profile.states || profile.numbers > 0) => Role::Score,
            () => continue,
        };
        candidates.push((at, role, like, has_max(table, at)));
    }
    candidates.iter().for_each(|&(at, role, ..)| table.columns[at].role = role);

    let likes: Vec<usize> = candidates.iter().filter(|c| c.2).map(|c| c.0).collect();
    let mut unsure = Vec::new();
    for &(at, role, like, has_max) in &candidates {
        let in_main_series =
            like && prefix(&table.columns[at]).is_none_or(|own| prefixes.get(&own) >= prefixes.values().max());
        if role == Role::Score && is_sum(table, at, in_main_series) {
            table.columns[at].role = super::UNDECIDED;
            table.columns[at].word = Some(Word::Total);
        } else if !like && role == Role::Score && follows_a_total(table, at) {
            table.columns[at].role = Role::Ignored(LeftOut::UnlikeQuestions);
        } else if !like && !has_max && role == Role::Score && likes.len() >= 2 && likes.len() * 2 >= candidates.len() {
            unsure.push(at);
        }
    }
    unsure.iter().for_each(|&at| table.columns[at].role = Role::Ignored(LeftOut::UnlikeQuestions));
    let stated =
        candidates.iter().any(|c| c.3) || likes.iter().all(|&at| Heading::of(&table.columns[at].heading).max.is_some());
    for at in unsure {
        let before = best_total(table).map(|(_, agreement)| agreement);
        let follows = at > likes[0] && table.columns[at - 1].role == Role::Score;
        let derived = follows_the_sum(table, at);
        table.columns[at].role = Role::Score;
        let after = best_total(table).map(|(_, agreement)| agreement);
        table.columns[at].role = match (before, after) {
            (Some(before), Some(after)) if after > before && after > 0.8 => Role::Score,
            _ if derived => Role::Ignored(LeftOut::Derived),
            (None, _) if follows && !stated => Role::Score,
            _ => Role::Ignored(LeftOut::UnlikeQuestions),
        };
    }
}

/// Whether a total that is called one closes the questions before this column, and no later total opens more.
fn follows_a_total(table: &Table<'_>, column: usize) -> bool {
    let totals = || {
        (0..table.columns.len())
            .filter(|&at| words::heading(Heading::of(&table.columns[at].heading).label) == Some(Word::Total))
    };
    let closes = |total: usize| {
        agreement(table, total, &table.with(Role::Score).filter(|&at| at < total).collect::<Vec<_>>()) >= 0.85
    };
    totals().all(|total| total < column) && totals().any(closes)
}

fn points(table: &Table<'_>, row: usize, column: usize) -> Option<f32> {
    Value::of(table.grid.get(row, column)).points()
}

/// The share of rows in which a column equals the sum of others.
fn agreement(table: &Table<'_>, column: usize, parts: &[usize]) -> f32 {
    let rows =
        table.sample.iter().take(100).filter_map(|&row| Some((row, points(table, row, column).filter(|&p| p != 0.0)?)));
    let (mut equal, mut count) = (0.0, 0.0);
    for (row, own) in rows {
        let sum: f32 = parts.iter().filter_map(|&part| points(table, row, part)).sum();
        equal += f32::from((own - sum).abs() <= 0.011 + 0.005 * parts.len() as f32);
        count += 1.0;
    }
    if count >= 3.0 { equal / count } else { 0.0 }
}

/// Whether a column adds up its neighbours on one side. A column that is headed like a question
/// must also share its number with them, as `5` does with `5a` and `5b`.
fn is_sum(table: &Table<'_>, column: usize, like_question: bool) -> bool {
    let own = &table.columns[column];
    let key = |at: usize| question_key(Heading::of(&table.columns[at].heading).label);
    let number = key(column);
    let is_part =
        |at: usize| key(at).strip_prefix(&number).is_some_and(|rest| rest.starts_with(|c: char| !c.is_ascii_digit()));
    let scores = |at: &usize| table.columns[*at].role == Role::Score;
    let sides: [&mut dyn Iterator<Item = usize>; 2] = [&mut (0..column).rev(), &mut (column + 1..table.columns.len())];
    own.profile.top > 1.0
        && sides.into_iter().any(|side| {
            let near = side.filter(scores).take_while(|&at| !like_question || is_part(at));
            // A rank or percentage may stand between a total and its parts.
            let run: Vec<usize> =
                near.filter(|&at| table.columns[at].profile.top <= own.profile.top).take(300).collect();
            let Some(&row) = table.sample.iter().find(|&&row| points(table, row, column) == Some(own.profile.top))
            else {
                return false;
            };
            let least = if table.layout.header.is_some() { 2 } else { table.columns.len().saturating_sub(2).max(3) };
            (0..run.len().min(2)).any(|skipped| {
                let mut sum = 0.0;
                (skipped..run.len()).any(|end| {
                    sum += points(table, row, run[end]).unwrap_or(0.0);
                    let parts = &run[skipped..=end];
                    parts.len() >= least
                        && (sum - own.profile.top).abs() <= 0.011 + 0.005 * parts.len() as f32
                        && agreement(table, column, parts) >= 0.85
                })
            })
        })
        || !like_question
            && table.layout.header.is_some()
            && Heading::of(&own.heading).max.is_some()
            && correlation(table, column) > 0.9995
}

/// A column's correlation with the sum of the questions.
fn correlation(table: &Table<'_>, column: usize) -> f64 {
    let parts: Vec<usize> = table.with(Role::Score).filter(|&at| at != column).collect();
    let mut moments = Moments::default();
    for &row in table.sample.iter().take(100) {
        if let Some(own) = points(table, row, column) {
            moments.add(own, parts.iter().filter_map(|&part| points(table, row, part)).sum());
        }
    }
    moments.correlation().filter(|_| moments.count >= 5.0 && parts.len() > 1).unwrap_or(0.0)
}

/// Whether a column is a percentage, grade or rank.
fn follows_the_sum(table: &Table<'_>, column: usize) -> bool {
    !(-0.9..0.92).contains(&correlation(table, column))
}

/// Of the columns that are called a total, the one that most often equals the questions' sum.
fn best_total(table: &Table<'_>) -> Option<(usize, f32)> {
    let parts: Vec<usize> = table.with(Role::Score).collect();
    let is_total = |column: &Column| {
        column.is_undecided() && matches!(column.word, Some(Word::Total | Word::Score)) && column.profile.is_marks()
    };
    let totals = (0..table.columns.len()).filter(|&at| is_total(&table.columns[at]));
    let scored = totals.map(|at| (at, agreement(table, at, &parts), correlation(table, at)));
    scored.max_by(|a, b| (a.1 + a.2 as f32).total_cmp(&(b.1 + b.2 as f32))).map(|(at, agreement, _)| (at, agreement))
}

fn find_total(table: &mut Table<'_>) {
    let Some((at, agreement)) = best_total(table) else { return };
    // A bare `Grade` may be a band from 1 to 9, which no sum equals.
    let banded = matches!(&*fold(&table.columns[at].heading), "grade" | "note" | "nota" | "cijfer");
    if agreement > 0.5 || !banded {
        table.columns[at].role = Role::Total;
    }
}

/// Takes each question's maximum out of its heading. A bare `/4` or `(4)` counts only if most
/// headings have one, and the labels stay apart without it.
fn take_maxima(columns: &mut [Column]) {
    let asking = |column: &&mut Column| matches!(column.role, Role::Score | Role::Answer) && column.max.is_none();
    let mut questions: Vec<_> = columns.iter_mut().filter(asking).collect();
    let bare: Vec<_> = questions
        .iter()
        .filter(|c| c.group.is_none())
        .map(|c| Heading::of(&c.label))
        .filter(|h| h.max.is_some())
        .collect();
    let labels: foldhash::HashSet<_> = bare.iter().map(|heading| heading.label).collect();
    let usual = bare.len() * 10 >= questions.len() * 8 && labels.len() == bare.len();
    for column in &mut questions {
        let heading = Heading::of(&column.label);
        if heading.certain || usual && heading.max.is_some() {
            (column.max, column.label) = (heading.max, heading.label.to_owned());
        }
    }
}
