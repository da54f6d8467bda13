//! One subject's exam.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cause, Cell, Entry, Limit, Mark, Marks, MarksBuilder, Note, Repeat, TagRow, blanks, limits, natural_key};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Student {
    pub id: String,
    /// Empty when the file gives none, as is `class`.
    pub name: String,
    pub class: String,
}

impl Student {
    /// What to call the student: the name if there is one, or else the id.
    pub fn called(&self) -> &str {
        if self.name.is_empty() { &self.id } else { &self.name }
    }
}

/// How a question's cells become points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scale {
    #[default]
    Points,
    /// Cells are fractions of the maximum.
    Shares,
    /// The chosen option earns the maximum if it is the key, and otherwise nothing.
    Key,
}

/// The highest cell of a question, kept so that a wrong maximum can be traced to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TopMark {
    pub points: f32,
    pub file: String,
    pub cell: Cell,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub label: String,
    /// The maximum, if a file or the user gave it.
    pub stated_max: Option<f32>,
    pub top: TopMark,
    pub scale: Scale,
    pub concepts: Vec<String>,
    /// The right option; several accepted ones are joined by `/`.
    pub key: Option<String>,
    /// Whether the students' options are known, so that the question can be re-keyed.
    pub has_choices: bool,
    /// Whether its blanks come in a block, as those of an option or a booklet do.
    pub optional: bool,
    pub dropped: bool,
}

/// Exporters round marks and maxima to two places, and not always the same way.
const ROUNDING: f32 = 0.0101;

impl Question {
    pub fn max(&self) -> f32 {
        self.stated_max.unwrap_or(self.top.points.max(1.0))
    }

    /// Whether the maximum is only the highest mark that anyone got.
    pub fn max_is_guessed(&self) -> bool {
        self.stated_max.is_none() && self.top.points > 1.0
    }

    pub fn accepts(&self, choice: &str) -> bool {
        self.key.as_ref().is_some_and(|key| key.split('/').any(|option| option == choice))
    }

    /// The entry in points, after the scale and the key.
    pub fn mark(&self, entry: &Entry<'_>) -> Mark {
        match (self.scale, entry.mark) {
            (Scale::Key, _) if !entry.choice.is_empty() && self.key.is_some() => {
                Mark::Scored(if self.accepts(entry.choice) { self.max() } else { 0.0 })
            }
            (Scale::Shares, Mark::Scored(share)) => Mark::Scored(share * self.max()),
            (_, Mark::Scored(points)) => Mark::Scored(points.min(self.max())),
            (_, mark) => mark,
        }
    }

    /// An option or key in one spelling: capitals, with several letters in order.
    pub fn spell_choice(text: &str) -> String {
        let option = |part: &str| {
            let mut signs: Vec<char> = super::fold(part).to_uppercase().chars().collect();
            if signs.iter().all(char::is_ascii_alphabetic) {
                signs.sort_unstable();
            }
            if signs.is_empty() { part.trim().to_owned() } else { signs.into_iter().collect() }
        };
        text.split('/').map(option).collect::<Vec<_>>().join("/")
    }
}

/// What an unanswered question counts as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blanks {
    /// Zero, except on [`Question::optional`] questions.
    #[default]
    Auto,
    Zero,
    NotAsked,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Paper {
    pub subject: String,
    /// Those who sat the paper, in the natural order of their ids.
    #[cfg_attr(any(feature = "browser", test), serde(with = "crate::bulk::slices::students"))]
    pub students: Arc<Vec<Student>>,
    #[cfg_attr(any(feature = "browser", test), serde(with = "crate::bulk::slices::students"))]
    pub absent: Arc<Vec<Student>>,
    /// Whether the ids mean anything outside this paper. Row numbers do not.
    pub joinable: bool,
    pub questions: Vec<Question>,
    /// Tags of questions that nobody answered.
    pub spare_tags: Vec<TagRow>,
    pub marks: Arc<Marks>,
    pub blanks: Blanks,
}

impl Paper {
    /// Builds a paper from students and questions in the order in which `marks` numbers them.
    /// Each student comes with whether they sat the paper; `sorted` orders questions by label.
    pub fn new(
        students: Vec<(Student, bool)>,
        questions: Vec<Question>,
        sorted: bool,
        marks: MarksBuilder,
    ) -> Result<Self, (Repeat, Cause)> {
        let mut students: Vec<_> = students.into_iter().enumerate().collect();
        students.sort_by_cached_key(|(_, (student, _))| natural_key(&student.id));
        let mut seats = vec![None; students.len()];
        let (mut sitters, mut absent) = (Vec::new(), Vec::new());
        for (number, (student, sat)) in students {
            seats[number] = sat.then_some(sitters.len() as u32);
            if sat { &mut sitters } else { &mut absent }.push(student);
        }

        let mut questions: Vec<_> = questions.into_iter().enumerate().collect();
        if sorted {
            questions.sort_by_cached_key(|(_, question)| natural_key(&question.label));
        }
        let mut places = vec![0; questions.len()];
        for (place, (number, _)) in questions.iter().enumerate() {
            places[*number] = place as u32;
        }
        let mut questions: Vec<_> = questions.into_iter().map(|(_, question)| question).collect();

        let marks = marks.finish(&seats, &places).map_err(|repeat| {
            let student = sitters[repeat.student].id.clone();
            (repeat, Cause::DuplicateAnswer { student, question: questions[repeat.question].label.clone() })
        })?;
        blanks::mark_optional(&mut questions, &sitters, &marks);
        Ok(Self {
            students: Arc::new(sitters),
            absent: Arc::new(absent),
            joinable: true,
            questions,
            marks: Arc::new(marks),
            ..Self::default()
        })
    }

    /// The share of the marks that an entry earned, if it counts at all.
    pub fn share(&self, entry: &Entry<'_>) -> Option<f32> {
        let question = &self.questions[entry.question];
        match (question.mark(entry), self.blanks) {
            _ if question.dropped => None,
            (Mark::Scored(points), _) => Some(points / question.max()),
            (Mark::Unanswered, Blanks::Zero) => Some(0.0),
            (Mark::Unanswered, Blanks::Auto) if !question.optional => Some(0.0),
            _ => None,
        }
    }

    pub fn kept(&self) -> impl Iterator<Item = &Question> {
        self.questions.iter().filter(|question| !question.dropped)
    }

    /// The concepts of the questions that count, in the order in which the paper meets them.
    pub fn concepts(&self) -> Vec<String> {
        let names: indexmap::IndexSet<_> = self.kept().flat_map(|question| &question.concepts).collect();
        names.into_iter().cloned().collect()
    }

    /// Whether both are the same exam. Quick for papers that share their marks.
    pub fn same_as(&self, other: &Self) -> bool {
        self.questions == other.questions
            && self.blanks == other.blanks
            && self.spare_tags == other.spare_tags
            && self.students == other.students
            && (Arc::ptr_eq(&self.marks, &other.marks) || self.marks == other.marks)
    }

    /// What stands in the way of a diagnosis or deserves a look, the most serious first.
    pub fn check(&self) -> Vec<Note> {
        let labels = |test: &dyn Fn(&Question) -> bool| {
            let found: Vec<_> = self.kept().filter(|q| test(q)).map(|q| q.label.clone()).collect();
            (!found.is_empty()).then_some(found)
        };
        let concepts = self.concepts().len();
        let optional = labels(&|q| q.optional && self.blanks == Blanks::Auto);
        let causes = [
            labels(&|_| true).is_none().then_some(Cause::NothingScored),
            labels(&|q| q.scale == Scale::Key && q.key.is_none()).map(|questions| Cause::NoKey { questions }),
            (self.students.len() as u64 * concepts as u64 > limits::RESULTS).then_some(Cause::TooLarge(Limit::Results)),
            labels(&Question::max_is_guessed).map(|questions| Cause::GuessedMaximum { questions }),
            optional.map(|labels| Cause::BlanksNotAsked { questions: labels.len() as u32 }),
            labels(&|q| concepts > 0 && q.concepts.is_empty()).map(|questions| Cause::Untagged { questions }),
        ];
        let too_high = self.kept().filter(|q| q.scale == Scale::Points && q.top.points > q.max() + ROUNDING);
        let too_high = too_high.map(|q| Note {
            file: q.top.file.clone(),
            cell: Some(q.top.cell),
            cause: Cause::AboveMaximum { question: q.label.clone(), points: q.top.points, max: q.max() },
        });
        too_high.take(10).chain(causes.into_iter().flatten().map(|cause| Note::new(&self.subject, cause))).collect()
    }

    /// The same paper with only the entries that `keep(student, question)` accepts.
    pub fn filtered(&self, mut keep: impl FnMut(usize, usize) -> bool) -> Self {
        let mut marks = MarksBuilder::default();
        for student in 0..self.students.len() {
            for entry in self.marks.of(student).filter(|entry| keep(student, entry.question)) {
                marks.push(student, entry);
            }
        }
        let marks = marks.in_place(self.students.len(), self.questions.len());
        Self { marks: Arc::new(marks), ..self.clone() }
    }
}
