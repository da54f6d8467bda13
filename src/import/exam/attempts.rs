//! Decides between rows with one id: other students, other attempts, or a mistake.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::people::People;
use crate::{
    exam::{Attempt, Cause, Choices, LeftOut, Role, Student, fold},
    import::{Fault, Table, words::Word},
};

/// One row of a wide table.
pub struct Script {
    pub row: usize,
    pub student: Student,
    pub sat: bool,
    pub finished: bool,
    pub points: f32,
}

/// A key that orders attempt numbers, and times that start with the year or name their month.
fn moment(text: &str) -> Option<Vec<u32>> {
    const MONTHS: [&str; 12] = [
        "jan ene gen",
        "feb fev",
        "mar maa",
        "apr avr abr",
        "may mai mag mei",
        "jun juin giu",
        "jul juil lug",
        "aug aou ago",
        "sep set",
        "oct okt out ott",
        "nov",
        "dec dez dic",
    ];
    let mut numbers: Vec<u32> = text.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok()).collect();
    let words: Vec<String> = text.split(|c: char| !c.is_alphabetic()).map(fold).collect();
    let month = words
        .iter()
        .rev()
        .find_map(|word| MONTHS.iter().position(|names| names.split(' ').any(|name| word.starts_with(name))));
    match (month, &numbers[..]) {
        (Some(month), &[day, year, ..]) if year > 1900 => drop(numbers.splice(..2, [year, month as u32 + 1, day])),
        (None, [_]) => {}
        (None, [year, ..]) if *year > 1900 => {}
        _ => return None,
    }
    if let (Some(hour), Some(half)) = (numbers.get_mut(3), words.iter().find(|word| matches!(&***word, "am" | "pm"))) {
        *hour = *hour % 12 + if half == "pm" { 12 } else { 0 };
    }
    Some(numbers)
}

/// Keeps one script for each student, and notes the others.
pub fn choose(
    table: &Table<'_>,
    people: &People<'_>,
    choices: &Choices,
    mut scripts: Vec<Script>,
    notes: &mut Vec<Fault>,
) -> Result<Vec<Script>, Fault> {
    tell_namesakes_apart(people, &mut scripts, notes);
    let mut by_id = IndexMap::<String, Vec<Script>, RandomState>::default();
    scripts.into_iter().for_each(|script| by_id.entry(script.student.id.clone()).or_default().push(script));

    let order = table.with(Role::Attempt).next();
    let mut repeated = 0;
    let pick = |mut tries: Vec<Script>| {
        if let [first, second, ..] = tries.iter().filter(|script| script.sat).collect::<Vec<_>>()[..] {
            // Two responses under one name may be two people, whatever their times.
            let numbered = order.is_some_and(|at| table.columns[at].word == Some(Word::Attempt));
            let same_person =
                !people.id(first.row).is_empty() && fold(&first.student.name) == fold(&second.student.name);
            if choices.attempt.is_none() && !(numbered || order.is_some() && same_person) {
                let cause = Cause::DuplicateStudent {
                    id: first.student.id.clone(),
                    first_row: table.grid.cell(first.row, 0).row + 1,
                };
                return Err(table.grid.fault(second.row, people.columns().next().unwrap_or(0), cause));
            }
            repeated += 1;
        }
        if tries.len() > 1 {
            if tries.iter().all(|script| moment(table.get(script.row, order)).is_some() || !script.sat) {
                tries.sort_by_cached_key(|script| moment(table.get(script.row, order)));
            }
            match choices.attempt.unwrap_or(Attempt::First) {
                Attempt::First => {}
                Attempt::Last => tries.reverse(),
                Attempt::Best => tries.sort_by(|a, b| b.points.total_cmp(&a.points)),
            }
            tries.sort_by_key(|script| (!script.sat, !script.finished));
            notes.extend(tries[1..].iter().map(|script| table.left_out(script.row, LeftOut::OtherAttempt)));
        }
        Ok(tries.swap_remove(0))
    };
    let kept = by_id.into_values().map(pick).collect::<Result<_, Fault>>()?;
    notes.extend((repeated > 0).then(|| Cause::Attempts { students: repeated }.into()));
    Ok(kept)
}

/// Namesakes in different classes are different students, and so are those with different names
/// whose id is only their seat in their class.
fn tell_namesakes_apart(people: &People<'_>, scripts: &mut [Script], notes: &mut Vec<Fault>) {
    let mut first = foldhash::HashMap::<&str, &Script>::default();
    let (mut namesakes, mut seats) = (indexmap::IndexSet::new(), 0);
    for script in scripts.iter() {
        let other = *first.entry(&script.student.id).or_insert(script);
        if other.student.class != script.student.class {
            if people.id(script.row).is_empty() {
                namesakes.insert(script.student.id.clone());
            } else if other.student.name != script.student.name {
                seats += 1;
            }
        }
    }
    let by_seat = seats * 4 > scripts.len();
    for Student { id, class, .. } in scripts.iter_mut().map(|script| &mut script.student) {
        if by_seat {
            *id = format!("{class}-{id}");
        } else if namesakes.contains(id) {
            *id = format!("{id} ({class})");
        }
    }
    notes.extend(namesakes.into_iter().map(|name| Cause::SameName { name }.into()));
}

#[cfg(test)]
mod tests {
    use super::moment;

    #[test]
    fn times_are_ordered_only_when_day_and_month_are_certain() {
        assert!(moment("28 February 2026  1:00 PM") < moment("2 March 2026  9:00 AM"));
        assert!(moment("2026/03/02 9:31:00 AM GMT+1") < moment("2026/03/02 1:05:00 PM GMT+1"));
        assert_eq!(moment("3/2/26 9:00:00"), None);
    }
}
