//! Narrows results to one class, or replaces names with codes, before anything is exported.

use std::{borrow::Cow, sync::Arc};

use foldhash::HashMap;
use indexmap::IndexSet;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde::{Deserialize, Serialize};

use crate::{
    diagnosis::{Diagnosed, Diagnosis, Fit, Results},
    exam::{Paper, Student},
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audience {
    /// The empty name stands for students in no class.
    pub class: Option<String>,
    /// A random secret that the codes are drawn from. It is in no export.
    pub pseudonyms: Option<[u8; 32]>,
}

/// Each subject's codes: for those who sat it, and then for the absent.
fn codes(results: &Results, secret: [u8; 32]) -> Vec<Vec<String>> {
    // No sign can be misread, and a letter comes first so that no spreadsheet sees a number.
    const SIGNS: &[u8] = b"BCDFGHJKLMNPQRSTVWXZ23456789";
    let (mut rng, mut drawn) = (StdRng::from_seed(secret), IndexSet::new());
    let mut draw = || loop {
        let sign = |at| char::from(SIGNS[rng.random_range(0..if at < 2 { 20_u32 } else { 28 }) as usize]);
        let code: String = (0..6).map(sign).collect();
        if drawn.insert(code.clone()) {
            return code;
        }
    };
    let roster = results.roster();
    let people: Vec<String> = roster.people.iter().map(|_| draw()).collect();
    let mut by_id = HashMap::default();
    for (subject, persons) in
        results.subjects.iter().zip(&roster.person_at).filter(|(subject, _)| subject.paper.joinable)
    {
        by_id.extend(
            subject
                .paper
                .students
                .iter()
                .zip(persons)
                .map(|(student, &person)| (&student.id, people[person as usize].clone())),
        );
    }
    let mut all = Vec::new();
    for (Diagnosed { paper, .. }, persons) in results.subjects.iter().zip(&roster.person_at) {
        let mut own: Vec<String> = persons.iter().map(|&person| people[person as usize].clone()).collect();
        for student in paper.absent.iter() {
            own.push(if paper.joinable { by_id.entry(&student.id).or_insert_with(&mut draw).clone() } else { draw() });
        }
        all.push(own);
    }
    all
}

impl Audience {
    fn includes(&self, student: &Student) -> bool {
        self.class.as_ref().is_none_or(|class| *class == student.class)
    }

    /// The results as this audience may see them, without the marks or the fitted students.
    pub fn view<'a>(&self, results: &'a Results) -> Cow<'a, Results> {
        if *self == Self::default() {
            return Cow::Borrowed(results);
        }
        let codes = self.pseudonyms.map(|secret| codes(results, secret));
        let narrow = |(at, subject): (usize, _)| {
            self.narrow(subject, codes.as_ref().map(|codes: &Vec<Vec<String>>| &codes[at][..]))
        };
        Cow::Owned(Results {
            subjects: results.subjects.iter().enumerate().filter_map(narrow).collect(),
            settings: results.settings.clone(),
        })
    }

    fn narrow(&self, Diagnosed { paper, diagnosis }: &Diagnosed, codes: Option<&[String]>) -> Option<Diagnosed> {
        let shown = |students: &[Student], first: usize| {
            let coded = |(seat, student): (usize, &Student)| match codes {
                Some(codes) => (
                    seat,
                    Student { id: codes[first + seat].clone(), name: String::new(), class: student.class.clone() },
                ),
                None => (seat, student.clone()),
            };
            let mut shown: Vec<_> =
                students.iter().enumerate().filter(|(_, student)| self.includes(student)).map(coded).collect();
            // Ordering by a random code shuffles the rows.
            if codes.is_some() {
                shown.sort_by(|a, b| a.1.id.cmp(&b.1.id));
            }
            shown.into_iter().unzip::<_, _, Vec<usize>, Vec<Student>>()
        };
        let ((seats, students), (_, absent)) = (shown(&paper.students, 0), shown(&paper.absent, paper.students.len()));
        let diagnosis = Diagnosis {
            concepts: diagnosis.concepts.clone(),
            estimates: seats.iter().flat_map(|&seat| diagnosis.of(seat)).copied().collect(),
            standings: seats.iter().map(|&seat| diagnosis.standings[seat]).collect(),
            year: diagnosis.year.clone(),
            classes: diagnosis
                .classes
                .iter()
                .filter(|class| self.class.as_ref().is_none_or(|name| *name == class.name))
                .cloned()
                .collect(),
            questions: diagnosis.questions.clone(),
            quality: diagnosis.quality.clone(),
            contributions: diagnosis.contributions.clone(),
            metrics: diagnosis.metrics,
            fit: Fit::default(),
        };
        let paper =
            Paper { students: students.into(), absent: absent.into(), marks: Arc::default(), ..Paper::clone(paper) };
        (!seats.is_empty()).then(|| Diagnosed { paper: paper.into(), diagnosis: diagnosis.into() })
    }

    /// Who each code stands for.
    pub fn key(&self, results: &Results) -> Vec<(String, Student)> {
        let mut key = std::collections::BTreeMap::<String, Student>::new();
        for (Diagnosed { paper, .. }, codes) in
            results.subjects.iter().zip(self.pseudonyms.map(|secret| codes(results, secret)).unwrap_or_default())
        {
            for (student, code) in paper
                .students
                .iter()
                .chain(paper.absent.iter())
                .zip(codes)
                .filter(|(student, _)| self.includes(student))
            {
                let known = key.entry(code).or_insert_with(|| student.clone());
                if known.name.is_empty() {
                    known.name.clone_from(&student.name);
                }
            }
        }
        key.into_iter().collect()
    }
}
