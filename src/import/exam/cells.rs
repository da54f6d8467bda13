//! Turns the cells about one student and one question into a mark.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::{
    exam::{Cause, Choices, Entry, Mark, MarksBuilder, Negatives, Question, Role, Scale, TopMark},
    import::{
        Fault, Table,
        value::{Value, is_choice},
        words::State,
    },
};

/// The columns that hold one question's cells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Source {
    pub score: Option<usize>,
    pub manual: Option<usize>,
    pub answer: Option<usize>,
    pub key: Option<usize>,
    pub max: Option<usize>,
    pub text: Option<usize>,
}

impl Source {
    pub fn take(&mut self, role: Role, column: usize) {
        let slot = match role {
            Role::Score => &mut self.score,
            Role::ManualScore => &mut self.manual,
            Role::Answer => &mut self.answer,
            Role::Key => &mut self.key,
            Role::Max => &mut self.max,
            Role::Question => &mut self.text,
            _ => return,
        };
        slot.get_or_insert(column);
    }

    /// The column that decides this row's mark.
    pub fn deciding(&self, table: &Table<'_>, row: usize) -> Option<usize> {
        self.manual.filter(|&at| !table.grid.get(row, at).is_empty()).or(self.score).or(self.manual).or(self.answer)
    }

    fn is_keyed(&self) -> bool {
        self.score.is_none() && self.manual.is_none()
    }

    /// The row's mark as a value. A chosen option counts as a mark of zero until a key scores it.
    pub fn value(&self, table: &Table<'_>, row: usize) -> Value {
        let text = table.get(row, self.deciding(table, row));
        match Value::of(text) {
            _ if self.is_keyed() && is_choice(text) => Value::Number(0.0),
            Value::Number(_) | Value::OutOf(..) | Value::Text if self.is_keyed() => Value::Number(0.0),
            Value::Blank if !matches!(Value::of(table.get(row, self.answer)), Value::Blank | Value::State(_)) => {
                Value::State(State::Unmarked)
            }
            value => value,
        }
    }
}

/// Gathers a table's questions and marks.
pub struct Collector<'a> {
    table: &'a Table<'a>,
    negatives: Option<Negatives>,
    pub questions: IndexMap<String, Question, RandomState>,
    pub marks: MarksBuilder,
    /// For each question, whether its marks are percentages. They cannot mix with points.
    in_percent: Vec<Option<bool>>,
    unmarked: u32,
    first_unmarked: Option<(usize, usize)>,
}

pub fn maximum(table: &Table<'_>, row: usize, column: Option<usize>) -> Result<Option<f32>, Fault> {
    let text = table.get(row, column);
    match Value::of(text.trim_start_matches('/')) {
        Value::Blank | Value::State(State::Unanswered | State::NotAsked) => Ok(None),
        Value::Number(max) if max >= 0.0 => Ok(Some(max)),
        _ => Err(table.grid.fault(row, column.unwrap_or(0), Cause::BadMaximum { text: text.to_owned() })),
    }
}

impl<'a> Collector<'a> {
    pub fn new(table: &'a Table<'a>, choices: &Choices) -> Self {
        let (questions, marks) = Default::default();
        Self {
            table,
            negatives: choices.negatives,
            questions,
            marks,
            in_percent: Vec::new(),
            unmarked: 0,
            first_unmarked: None,
        }
    }

    /// The number of the question that `identity` stands for. If it is new, `make` describes it.
    pub fn question(&mut self, identity: &str, make: impl FnOnce() -> Question) -> usize {
        self.questions
            .get_index_of(identity)
            .unwrap_or_else(|| self.questions.insert_full(identity.to_owned(), make()).0)
    }

    /// Adds the row's mark, and returns it unless the question was not asked.
    pub fn add(
        &mut self,
        student: usize,
        number: usize,
        source: &Source,
        row: usize,
        value: Value,
    ) -> Result<Option<Mark>, Fault> {
        let table = self.table;
        let column = source.deciding(table, row).unwrap_or(0);
        let fault = |cause| table.grid.fault(row, column, cause);
        let text = || table.grid.get(row, column).chars().take(60).collect();
        let mark = match value {
            Value::Number(points) | Value::OutOf(points, _) if points < 0.0 => match self.negatives {
                Some(Negatives::Zero) => Mark::Scored(0.0),
                Some(Negatives::Missing) => return Ok(None),
                None => return Err(fault(Cause::NegativeMark { text: text() })),
            },
            Value::Number(points) | Value::OutOf(points, _) => Mark::Scored(points),
            Value::Blank | Value::State(State::Unanswered) => Mark::Unanswered,
            Value::State(State::Unmarked | State::Unfinished) => Mark::Unmarked,
            Value::State(_) | Value::NotGraded => return Ok(None),
            Value::Text => return Err(fault(Cause::NotAMark { text: text() })),
        };

        if matches!(mark, Mark::Scored(points) if points > 0.0) {
            let in_percent = matches!(value, Value::OutOf(..)) && table.grid.get(row, column).ends_with(['%', '％']);
            self.in_percent.resize(self.questions.len(), None);
            if *self.in_percent[number].get_or_insert(in_percent) != in_percent {
                return Err(fault(Cause::MixedUnits { text: text() }));
            }
        }
        let question = &mut self.questions[number];
        let max = match value {
            Value::OutOf(_, max) => Some(max),
            _ if source.max.is_some() => maximum(table, row, source.max)?,
            _ => None,
        };
        match (question.stated_max, max) {
            (None, _) => question.stated_max = max,
            (Some(first), Some(second)) if first != second => {
                return Err(fault(Cause::MaximumDiffers { question: question.label.clone(), first, second }));
            }
            _ => {}
        }
        match mark {
            Mark::Scored(points) if points > question.top.points => {
                question.top = TopMark { points, file: table.title.to_owned(), cell: table.grid.cell(row, column) };
            }
            Mark::Unmarked => {
                self.unmarked += 1;
                self.first_unmarked.get_or_insert((row, column));
            }
            _ => {}
        }

        // Only options are kept. Free text is of no use to the diagnosis, and may identify its writer.
        let answer = table.get(row, source.answer);
        let chosen = mark != Mark::Unanswered && !answer.is_empty() && (source.is_keyed() || is_choice(answer));
        let choice = if chosen { Question::spell_choice(&answer.replace('/', "")) } else { String::new() };
        question.has_choices |= chosen;
        if source.is_keyed() {
            question.scale = Scale::Key;
        }
        if let key @ [_, ..] = table.get(row, source.key).as_bytes() {
            let key = Question::spell_choice(&String::from_utf8_lossy(key));
            if *question.key.get_or_insert_with(|| key.clone()) != key {
                return Err(table.grid.fault(
                    row,
                    source.key.unwrap_or(0),
                    Cause::KeyDiffers { question: question.label.clone() },
                ));
            }
        }
        self.marks.push(student, Entry { question: number, mark, choice: &choice });
        Ok(Some(mark))
    }

    /// The questions, each with a label of its own, the marks, and a note on any that are unmarked.
    pub fn finish(self) -> (Vec<Question>, MarksBuilder, Option<Fault>) {
        let mut questions: Vec<Question> = self.questions.into_values().collect();
        let mut uses = foldhash::HashMap::<String, usize>::default();
        for question in &mut questions {
            let uses = uses.entry(question.label.clone()).and_modify(|uses| *uses += 1).or_insert(1);
            if *uses > 1 {
                question.label = format!("{} #{uses}", question.label);
            }
            // A question worth nothing, such as a survey field, says nothing of mastery.
            if question.stated_max == Some(0.0) {
                (question.dropped, question.stated_max) = (true, None);
            }
        }
        let unmarked = Cause::Unmarked { count: self.unmarked };
        (questions, self.marks, self.first_unmarked.map(|(row, column)| self.table.grid.fault(row, column, unmarked)))
    }
}

/// A question's text as a label: on one line, and without the markup that some platforms wrap it in.
pub fn label_from(text: &str) -> String {
    static MARKUP: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
        regex_lite::Regex::new(r"(?i)</?(p|br|div|span|b|i|u|em|strong)\b[^<>]*>|&nbsp;").expect("the pattern is valid")
    });
    let text = if text.starts_with('<') { MARKUP.replace_all(text, " ") } else { text.into() };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
