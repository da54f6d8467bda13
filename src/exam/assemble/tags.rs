//! Matches tag files, blueprints and keys to their subjects and questions.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Subject, names};
use crate::exam::{Cause, Note, Paper, Scale, Sheet, TagRow, corrections::tidy, fold, question_key};

/// Each row's question: by label, or else by label without its decoration.
fn by_label(paper: &Paper, rows: &[TagRow]) -> Vec<Option<usize>> {
    let matched = |key: fn(&str) -> String| -> Vec<Option<usize>> {
        let places: HashMap<_, _> = paper.questions.iter().enumerate().map(|(at, q)| (key(&q.label), at)).collect();
        let unambiguous = places.len() == paper.questions.len();
        rows.iter().map(|row| places.get(&key(&row.label)).copied().filter(|_| unambiguous)).collect()
    };
    let exact = matched(str::to_owned);
    if count(&exact) == rows.len().min(paper.questions.len()) {
        return exact;
    }
    let loose = matched(question_key);
    if count(&loose) > count(&exact) { loose } else { exact }
}

fn count(places: &[Option<usize>]) -> usize {
    places.iter().flatten().count()
}

/// Whether the rows are only numbered 1, 2, 3 and so on, one for each question.
fn are_numbered(paper: &Paper, rows: &[TagRow]) -> bool {
    rows.len() == paper.questions.len() && rows.iter().zip(1..).all(|(row, n)| row.label == n.to_string())
}

/// Whether a bare 0/1 table is the Q-matrix of another sheet, and not marks of its own.
pub fn is_matrix_for_another(sheet: &Sheet, all: &[&Sheet]) -> bool {
    let describes = |tags: &Sheet, marks: &Sheet| match (&tags.tags, &marks.paper) {
        (Some(rows), Some(paper)) => {
            rows.len() == paper.questions.len()
                && (are_numbered(paper, rows) || count(&by_label(paper, rows)) == rows.len())
        }
        _ => false,
    };
    let named_q = |sheet: &Sheet| fold(names::stem(sheet)).starts_with('q');
    let mut others = all.iter().filter(|other| !std::ptr::eq(**other, sheet));
    others.any(|other| describes(sheet, other) && (!describes(other, sheet) || named_q(sheet) && !named_q(other)))
}

/// The subject that a tag sheet is for, or none if its marks file has a problem of its own.
pub fn owner(
    sheet: &Sheet,
    rows: &[TagRow],
    subjects: &[Subject],
    origins: &[&Sheet],
    all: &[&Sheet],
) -> Result<Option<usize>, Cause> {
    let stated = names::stated(sheet);
    let only = |test: &dyn Fn(usize) -> bool| {
        let mut found = (0..subjects.len()).filter(|&at| test(at));
        found.next().filter(|_| found.next().is_none())
    };
    let refused: Vec<_> = all.iter().filter(|other| other.error().is_some()).collect();
    let stem = fold(names::stem(sheet));
    let own_name = |at: usize| fold(&subjects[at].paper.subject);
    if let Some(at) = only(&|at| Some(subjects[at].paper.subject.as_str()) == stated) {
        return Ok(Some(at));
    }
    let shares_name = |other: &&&Sheet| match stated {
        Some(_) => names::stated(other) == stated,
        None => other.file == sheet.file || stem.contains(&fold(names::stem(other))),
    };
    if refused.iter().any(shares_name) || subjects.is_empty() && !refused.is_empty() {
        return Ok(None);
    }
    if subjects.is_empty() || stated.is_some() && subjects.len() > 1 {
        return Err(Cause::NoMarksFile);
    }
    let fits = |at: usize| count(&by_label(&subjects[at].paper, rows)) == subjects[at].paper.questions.len();
    only(&|_| refused.is_empty())
        .or_else(|| only(&|at| origins[at].file == sheet.file))
        .or_else(|| only(&|at| stem.contains(&own_name(at)) || fold(&sheet.tab).contains(&own_name(at))))
        .or_else(|| only(&|at| names::folder(origins[at]) == names::folder(sheet) && refused.is_empty()))
        .or_else(|| only(&|at| fits(at) && rows.len() == subjects[at].paper.questions.len()))
        .map(Some)
        .ok_or(Cause::WhichSubject)
}

/// Gives the subject's questions the sheet's concepts, maxima and key.
pub fn give(subject: &mut Subject, sheet: &Sheet, rows: &[TagRow]) -> Result<(), Cause> {
    let title = sheet.title();
    let mut causes = Vec::from_iter(sheet.paper.is_some().then_some(Cause::ReadAsTags));
    let mut paper = Paper::clone(&subject.paper);
    let mut places = by_label(&paper, rows);
    let by_number = sheet.paper.is_some() && are_numbered(&paper, rows) && count(&places) < rows.len();
    if by_number || count(&places) == 0 {
        if rows.len() != paper.questions.len() {
            return Err(Cause::NoTagMatches);
        }
        places = (0..rows.len()).map(Some).collect();
        causes.push(Cause::MatchedByPosition);
    }

    let as_shares = paper.questions.iter().all(|question| question.stated_max.is_none() && question.top.points <= 1.0)
        && rows.iter().any(|row| row.max.is_some_and(|max| max != 1.0))
        // Cells that never pass a maximum below 1 are points already.
        && rows.iter().zip(&places).all(|(row, place)| match (row.max, place) {
            (Some(max), Some(place)) => max >= 1.0 || paper.questions[*place].top.points > max,
            _ => true,
        });
    let mut unused = Vec::new();
    for (row, place) in rows.iter().zip(places) {
        let Some(question) = place.map(|place| &mut paper.questions[place]) else {
            unused.push(row.label.clone());
            paper.spare_tags.push(row.clone());
            continue;
        };
        question.concepts = tidy([&question.concepts[..], &row.concepts[..]].concat());
        question.stated_max = question.stated_max.or(row.max);
        question.key = question.key.take().or_else(|| row.key.clone());
        if as_shares && question.scale == Scale::Points {
            question.scale = Scale::Shares;
        }
    }
    causes.extend(paper.questions.iter().any(|q| as_shares && q.scale == Scale::Shares).then_some(Cause::ReadAsShares));
    causes.extend((!unused.is_empty()).then_some(Cause::UnusedTags { questions: unused }));

    subject.paper = Arc::new(paper);
    if sheet.paper.is_none() {
        subject.notes.extend(sheet.notes.iter().cloned());
    }
    subject.notes.extend(causes.into_iter().map(|cause| Note::new(&title, cause)));
    subject.sheets.push(title);
    Ok(())
}
