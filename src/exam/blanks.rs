//! Tells the blanks of options and booklets from questions that a student skipped.

use foldhash::HashMap;

use super::{Mark, Marks, Question, Student};

/// A table with more blanks than this is a sparse design, not a set of scripts.
const SPARSE: f32 = 0.3;
/// A class this large that all left a question blank was not given it.
const WHOLE_CLASS: u32 = 5;

fn blanks(marks: &Marks, student: usize) -> impl Iterator<Item = usize> {
    marks.of(student).filter(|entry| entry.mark == Mark::Unanswered).map(|entry| entry.question)
}

pub(super) fn mark_optional(questions: &mut [Question], students: &[Student], marks: &Marks) {
    let mut counts = vec![0_u32; questions.len()];
    let mut sizes = HashMap::<&str, u32>::default();
    let mut by_class = HashMap::<(&str, usize), u32>::default();
    for (seat, student) in students.iter().enumerate() {
        *sizes.entry(&student.class).or_default() += 1;
        for question in blanks(marks, seat) {
            counts[question] += 1;
            *by_class.entry((&student.class, question)).or_default() += 1;
        }
    }
    let sparse = counts.iter().sum::<u32>() as f32 > SPARSE * marks.len() as f32;
    let often: Vec<bool> = counts.iter().map(|&count| count as usize * 8 >= students.len()).collect();
    let options = is_choice_among(&often, students.len(), marks);
    for (number, question) in questions.iter_mut().enumerate() {
        let by_all = counts[number] as usize == students.len();
        question.optional = counts[number] > 0 && (sparse || by_all || (options && often[number]));
    }
    for ((class, question), count) in by_class {
        questions[question].optional |= count >= WHOLE_CLASS && count == sizes[class];
    }
}

/// With a choice of questions, nearly everyone leaves some of them blank and does others.
/// Students who run out of time are unlike that: many of their classmates finish.
fn is_choice_among(often: &[bool], students: usize, marks: &Marks) -> bool {
    let offered = often.iter().filter(|&&often| often).count();
    let skipped = |seat| blanks(marks, seat).filter(|&question| often[question]).count();
    students >= 6
        && offered >= 2
        && (0..students).filter(|&seat| (1..offered).contains(&skipped(seat))).count() * 10 >= students * 9
}
