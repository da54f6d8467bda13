//! Joins subjects by student id. Near matches are suggested and never merged.

use std::borrow::Borrow;

use foldhash::{HashMap, HashSet};

use super::{Paper, Student, fold};

/// One person's seat in each paper.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    pub seats: Vec<Option<u32>>,
}

/// Everyone who sat at least one paper.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roster {
    pub people: Vec<Person>,
    /// For each paper, each seat's person.
    pub person_at: Vec<Vec<u32>>,
}

/// A student who is in one paper only.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmatched {
    pub student: Student,
    pub near: Option<NearMatch>,
}

/// A student of another paper who may be the same person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NearMatch {
    pub subject: String,
    pub student: Student,
}

/// Whether two spellings could be one person's name. A missing name agrees with any.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    let words = |name: &str| {
        let mut words: Vec<_> = name.split([' ', ',']).map(fold).filter(|word| !word.is_empty()).collect();
        words.sort();
        words
    };
    if a == b || a.is_empty() || b.is_empty() {
        return true;
    }
    let (a, b) = (words(a), words(b));
    let within =
        |few: &[String], many: &[String]| few.iter().all(|word| many.iter().any(|other| other.starts_with(word)));
    let digits = |words: &[String]| words.concat().chars().filter(char::is_ascii_digit).collect::<String>();
    digits(&a) == digits(&b)
        && (within(&a, &b) || within(&b, &a) || strsim::normalized_levenshtein(&a.concat(), &b.concat()) > 0.75)
}

/// An id without what spreadsheets and typists change: case, punctuation and leading zeros.
fn loose_id(id: &str) -> String {
    fold(id.strip_suffix(".0").unwrap_or(id)).trim_start_matches('0').to_owned()
}

impl Roster {
    /// One id is one person, unless the files give it to students with different names.
    pub fn new(papers: &[impl Borrow<Paper>]) -> Self {
        let mut roster = Self::default();
        let mut known = HashMap::<&str, (u32, &str)>::default();
        for (at, paper) in papers.iter().map(Borrow::borrow).enumerate() {
            let mut persons = Vec::with_capacity(paper.students.len());
            for (seat, student) in paper.students.iter().enumerate() {
                let fresh = roster.people.len() as u32;
                let mut person = fresh;
                if paper.joinable {
                    let own = (fresh, student.name.as_str());
                    // No later paper will look for the last one's students.
                    let (found, name) = if at + 1 < papers.len() {
                        *known.entry(&student.id).or_insert(own)
                    } else {
                        known.get(&*student.id).copied().unwrap_or(own)
                    };
                    let free = roster.people.get(found as usize).is_some_and(|person| person.seats[at].is_none());
                    if free && same_name(name, &student.name) {
                        person = found;
                    }
                }
                if person == fresh {
                    roster.people.push(Person { seats: vec![None; papers.len()] });
                }
                roster.people[person as usize].seats[at] = Some(seat as u32);
                persons.push(person);
            }
            roster.person_at.push(persons);
        }
        roster
    }

    /// The seat in paper `to` of each student of paper `from`.
    pub fn seats(&self, from: usize, to: usize) -> impl Iterator<Item = Option<u32>> {
        self.person_at[from].iter().map(move |&person| self.people[person as usize].seats[to])
    }

    /// The students of one paper who sat no other, those with a near match first.
    pub fn unmatched(&self, papers: &[impl Borrow<Paper>], at: usize) -> Vec<Unmatched> {
        let papers: Vec<&Paper> = papers.iter().map(Borrow::borrow).collect();
        let others = || papers.iter().enumerate().filter(|&(other, paper)| other != at && paper.joinable);
        if !papers[at].joinable || others().next().is_none() {
            return Vec::new();
        }
        let absent: HashSet<&str> =
            others().flat_map(|(_, paper)| paper.absent.iter().map(|s| s.id.as_str())).collect();
        let seats = |person: u32| &self.people[person as usize].seats;
        let students = papers[at].students.iter().zip(&self.person_at[at]);
        let alone =
            students.filter(|&(s, &person)| seats(person).iter().flatten().count() == 1 && !absent.contains(&*s.id));
        let alone: Vec<&Student> = alone.map(|(student, _)| student).collect();

        let keys =
            |student: &Student| [loose_id(&student.id), fold(&student.name)].into_iter().filter(|key| !key.is_empty());
        let mut candidates = HashMap::default();
        let mut seen = vec![alone.is_empty(); self.people.len()];
        for (other, paper) in others() {
            for (student, &person) in paper.students.iter().zip(&self.person_at[other]) {
                if seats(person)[at].is_none() && !std::mem::replace(&mut seen[person as usize], true) {
                    candidates.extend(keys(student).map(|key| (key, (paper, student))));
                }
            }
        }
        let near = |student: &Student| {
            let (paper, found) = keys(student).find_map(|key| candidates.get(&key))?;
            Some(NearMatch { subject: paper.subject.clone(), student: (*found).clone() })
        };
        let mut unmatched: Vec<_> =
            alone.into_iter().map(|s| Unmatched { near: near(s), student: s.clone() }).collect();
        unmatched.sort_by_key(|entry| entry.near.is_none());
        unmatched
    }
}
