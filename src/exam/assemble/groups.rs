//! Finds the sheets of marks that are one subject's: its classes, or the parts of a log.

use foldhash::{HashMap, HashSet};

use super::names;
use crate::exam::{Paper, Sheet, roster::same_name};

pub type Marked<'a> = (&'a Sheet, &'a Paper);

/// Whether any of the sheets could be merged, going by their names alone.
pub fn may_merge(sheets: &[&Sheet]) -> bool {
    let (mut stated, mut families, mut logs) = (HashSet::default(), HashSet::default(), 0);
    sheets.iter().filter(|sheet| sheet.paper.is_some()).any(|sheet| match names::stated(sheet) {
        Some(name) => !stated.insert(name.to_owned()),
        None => {
            logs += usize::from(names::is_log_part(sheet));
            logs > 1 || !families.insert(names::family(sheet))
        }
    })
}

struct Candidate<'a> {
    stated: Option<&'a str>,
    log_folder: Option<&'a str>,
    /// A number for the family of its name together with its questions, if it can be a class.
    exam: Option<usize>,
    students: usize,
}

impl Candidate<'_> {
    /// Classes sit the same exam with, but for a few who changed class, other students.
    fn belongs_with(&self, other: &Self, shared: usize) -> bool {
        match (self.stated, other.stated, self.log_folder.zip(other.log_folder)) {
            (None, None, Some((own, theirs))) => own == theirs,
            (None, None, None) => {
                self.exam.is_some() && self.exam == other.exam && shared * 4 <= self.students.min(other.students)
            }
            (own, theirs, _) => own == theirs,
        }
    }
}

/// Each sheet joins the first group in which it belongs with every member.
pub fn group<'a>(marks: &[Marked<'a>]) -> Vec<Vec<Marked<'a>>> {
    let (mut exams, mut sheets_of) = (HashMap::default(), vec![0; marks.len()]);
    let candidate = |&(sheet, paper): &Marked<'a>| {
        let (stated, next) = (names::stated(sheet), exams.len());
        let questions: Vec<_> = paper.questions.iter().map(|q| (&q.label, q.stated_max.map(f32::to_bits))).collect();
        let exam = (paper.joinable && stated.is_none())
            .then(|| *exams.entry((names::family(sheet), questions)).or_insert(next))
            .inspect(|&exam| sheets_of[exam] += 1);
        let log_folder = names::is_log_part(sheet).then(|| names::folder(sheet));
        Candidate { stated, log_folder, exam, students: paper.students.len() }
    };
    let candidates: Vec<_> = marks.iter().map(candidate).collect();

    let mut seen = HashMap::<_, Vec<(usize, &str)>>::default();
    let (mut groups, mut shared) = (Vec::<Vec<usize>>::new(), vec![0; marks.len()]);
    for (at, (own, (_, paper))) in candidates.iter().zip(marks).enumerate() {
        shared.fill(0);
        if let Some(exam) = own.exam.filter(|&exam| sheets_of[exam] > 1) {
            for student in paper.students.iter() {
                let earlier = seen.entry((exam, &student.id)).or_default();
                earlier.iter().for_each(|&(other, name)| shared[other] += usize::from(same_name(name, &student.name)));
                earlier.push((at, &student.name));
            }
        }
        let fits = |&other: &usize| own.belongs_with(&candidates[other], shared[other]);
        match groups.iter_mut().find(|group| group.iter().all(fits)) {
            Some(group) => group.push(at),
            None => groups.push(vec![at]),
        }
    }
    groups.iter().map(|group| group.iter().map(|&at| marks[at]).collect()).collect()
}
