//! Merges the files of several classes, or the parts of a log, into one paper.

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;

use super::{Cause, Entry, MarksBuilder, Paper, Question, Student, roster::same_name};

/// Whether the papers give one id to students with different names, as seat numbers do.
fn ids_clash<'a>(papers: impl Iterator<Item = &'a Paper>) -> bool {
    let mut names = HashMap::default();
    let mut students = papers.flat_map(|paper| paper.students.iter());
    students.any(|student| names.insert(&student.id, &student.name).is_some_and(|name| !same_name(name, &student.name)))
}

/// Each part comes with the class that its students belong to unless the file says otherwise.
pub(super) fn merge(parts: &[(&Paper, String)]) -> Result<Paper, Cause> {
    let joinable = parts.iter().all(|(paper, _)| paper.joinable);
    let qualify = !joinable || ids_clash(parts.iter().map(|(paper, _)| *paper));
    let mut students = IndexMap::<String, (Student, bool), RandomState>::default();
    let mut questions = IndexMap::<&str, Question, RandomState>::default();
    let mut marks = MarksBuilder::default();
    for (part, (paper, class)) in parts.iter().enumerate() {
        let numbers: Vec<usize> =
            paper.questions.iter().map(|q| add_question(&mut questions, q)).collect::<Result<_, _>>()?;
        for (seat, student) in paper.students.iter().chain(paper.absent.iter()).enumerate() {
            let mut student = student.clone();
            if student.class.is_empty() {
                student.class.clone_from(class);
            }
            if qualify {
                let group = if student.class.is_empty() { (part + 1).to_string() } else { student.class.clone() };
                student.id = format!("{group}-{}", student.id);
            }
            let entry = students.entry(student.id.clone());
            let number = entry.index();
            let known = entry.or_insert((student.clone(), false));
            if seat < paper.students.len() {
                *known = (student, true);
                for entry in paper.marks.of(seat) {
                    marks.push(number, Entry { question: numbers[entry.question], ..entry });
                }
            }
        }
    }
    let sorted = questions.len() > parts[0].0.questions.len();
    let paper = Paper::new(students.into_values().collect(), questions.into_values().collect(), sorted, marks);
    paper.map(|paper| Paper { joinable, ..paper }).map_err(|(_, cause)| cause)
}

fn add_question<'a>(known: &mut IndexMap<&'a str, Question, RandomState>, new: &'a Question) -> Result<usize, Cause> {
    let entry = known.entry(&new.label);
    let number = entry.index();
    let question = entry.or_insert_with(|| new.clone());
    if let (Some(first), Some(second)) = (question.stated_max, new.stated_max)
        && first != second
    {
        return Err(Cause::MaximumDiffers { question: new.label.clone(), first, second });
    }
    if question.key.is_some() && new.key.is_some() && question.key != new.key {
        return Err(Cause::KeyDiffers { question: new.label.clone() });
    }
    question.stated_max = question.stated_max.or(new.stated_max);
    question.key = question.key.take().or_else(|| new.key.clone());
    question.has_choices |= new.has_choices;
    if new.top.points > question.top.points {
        question.top = new.top.clone();
    }
    if question.concepts.is_empty() {
        question.concepts.clone_from(&new.concepts);
    }
    Ok(number)
}
