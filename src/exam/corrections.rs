//! The user's changes to a paper. They are filed by label, so they outlive a fresh read.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Blanks, Paper, Question, Scale, natural_key};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct QuestionEdit {
    pub max: Option<f32>,
    pub key: Option<String>,
    pub concepts: Option<Vec<String>>,
    pub dropped: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Corrections {
    pub name: Option<String>,
    pub blanks: Blanks,
    pub questions: BTreeMap<String, QuestionEdit>,
    /// Ids in this paper that the user has confirmed to be another id.
    pub ids: BTreeMap<String, String>,
}

impl Corrections {
    pub fn question(&mut self, label: &str) -> &mut QuestionEdit {
        self.questions.entry(label.to_owned()).or_default()
    }

    /// The corrected paper, which shares its marks with the original.
    pub fn apply(&self, paper: &Paper) -> Paper {
        let mut paper = paper.clone();
        paper.subject = self.name.clone().unwrap_or(paper.subject);
        paper.blanks = self.blanks;
        for question in &mut paper.questions {
            if let Some(edit) = self.questions.get(&question.label) {
                edit.apply(question);
            }
        }
        if !self.ids.is_empty() {
            for student in Arc::make_mut(&mut paper.students) {
                if let Some(id) = self.ids.get(&student.id) {
                    student.id.clone_from(id);
                }
            }
        }
        paper
    }
}

impl QuestionEdit {
    fn apply(&self, question: &mut Question) {
        question.dropped |= self.dropped;
        question.stated_max = self.max.filter(|max| max.is_finite() && *max > 0.0).or(question.stated_max);
        let key = self.key.as_deref().map(Question::spell_choice).filter(|key| !key.is_empty());
        if key.is_some() && key != question.key && question.has_choices {
            (question.key, question.scale) = (key, Scale::Key);
        }
        if let Some(concepts) = &self.concepts {
            question.concepts = tidy(concepts.clone());
        }
    }
}

/// Concepts in one order and without repeats, so that the order of tag rows does not matter.
pub(super) fn tidy(mut concepts: Vec<String>) -> Vec<String> {
    concepts.sort_by_cached_key(|name| natural_key(name));
    concepts.dedup();
    concepts
}
