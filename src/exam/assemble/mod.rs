//! Decides which sheets make up which subject, and gives each subject its tags.

mod groups;
mod names;
mod tags;

use std::sync::Arc;

use groups::Marked;

use serde::{Deserialize, Serialize};

use super::{Cause, Note, Paper, Sheet, merge};

/// A paper as its files give it, before any correction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub paper: Arc<Paper>,
    /// The titles of the sheets that it was made from.
    pub sheets: Vec<String>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assembly {
    pub subjects: Vec<Subject>,
    /// Why some sheets are in no subject.
    pub problems: Vec<Note>,
}

/// Makes subjects of sheets, after any that were `saved` in a project. A sheet that cannot be used
/// is a problem and stops no other.
pub fn assemble(saved: &[Subject], sheets: &[&Sheet]) -> Assembly {
    make::<true>(saved, sheets)
}

/// The same, if the sheets' names rule out any merging. It touches no mark, and so is quick at any size.
pub fn assemble_quickly(saved: &[Subject], sheets: &[&Sheet]) -> Option<Assembly> {
    (!groups::may_merge(sheets)).then(|| make::<false>(saved, sheets))
}

fn make<const MERGING: bool>(saved: &[Subject], sheets: &[&Sheet]) -> Assembly {
    let mut problems = Vec::new();
    let (mut marks, mut tag_sheets) = (Vec::new(), Vec::new());
    for &sheet in sheets {
        match (&sheet.paper, &sheet.tags) {
            (Some(paper), _) if !tags::is_matrix_for_another(sheet, sheets) => marks.push((sheet, paper)),
            (_, Some(rows)) => tag_sheets.push((sheet, rows)),
            _ => problems.extend(sheet.notes.iter().cloned()),
        }
    }

    let mut subjects: Vec<Subject> = saved.to_vec();
    let no_file = Sheet::default();
    let mut origins = vec![&no_file; saved.len()];
    let groups = if MERGING { groups::group(&marks) } else { marks.into_iter().map(|alone| vec![alone]).collect() };
    for group in &groups {
        match subject_of::<MERGING>(group, sheets) {
            Ok(mut subject) => {
                let paper = Arc::make_mut(&mut subject.paper);
                paper.subject = names::unused(&paper.subject, |name| subjects.iter().any(|s| s.paper.subject == name));
                subjects.push(subject);
                origins.push(group[0].0);
            }
            Err(note) => problems.push(note),
        }
    }

    for (sheet, rows) in tag_sheets {
        let given = tags::owner(sheet, rows, &subjects, &origins, sheets).and_then(|owner| match owner {
            Some(owner) => tags::give(&mut subjects[owner], sheet, rows),
            None => Ok(()),
        });
        problems.extend(given.err().map(|cause| Note::new(&sheet.title(), cause)));
    }
    Assembly { subjects, problems }
}

fn subject_of<const MERGING: bool>(group: &[Marked<'_>], all: &[&Sheet]) -> Result<Subject, Note> {
    let sheets: Vec<&Sheet> = group.iter().map(|&(sheet, _)| sheet).collect();
    let titles: Vec<String> = sheets.iter().map(|sheet| sheet.title()).collect();
    let mut notes: Vec<Note> = sheets.iter().flat_map(|sheet| sheet.notes.clone()).collect();
    let (name, classes) = names::of_group(&sheets, all);
    let paper = if MERGING && group.len() > 1 {
        notes.push(Note::new(&name, Cause::Merged { files: titles.clone() }));
        let parts: Vec<_> = group.iter().map(|&(_, paper)| paper).zip(classes).collect();
        merge::merge(&parts).map_err(|cause| Note::new(&titles.join(", "), cause))?
    } else {
        group[0].1.clone()
    };
    let mut paper = Paper { subject: name, ..paper };
    for question in &mut paper.questions {
        question.concepts = super::corrections::tidy(std::mem::take(&mut question.concepts));
    }
    Ok(Subject { paper: Arc::new(paper), sheets: titles, notes })
}
