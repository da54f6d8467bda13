//! The languages of the page and its reports. Each text stands beside its translation.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

/// `tr!(language, "{count} students", "{count} 名学生")` formats the text in that language.
#[macro_export]
macro_rules! tr {
    ($language:expr, $english:literal, $chinese:literal $(, $($arguments:tt)*)?) => {
        match $language {
            $crate::report::Language::English => format!($english $(, $($arguments)*)?),
            $crate::report::Language::Chinese => format!($chinese $(, $($arguments)*)?),
        }
    };
}

impl Language {
    /// From a tag such as `zh-CN`.
    pub fn from_tag(tag: &str) -> Self {
        if tag.to_ascii_lowercase().starts_with("zh") { Self::Chinese } else { Self::English }
    }

    pub fn tag(self) -> &'static str {
        self.pick("en", "zh-Hans")
    }

    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }

    /// The first `most` items, and how many more there are.
    pub fn list<T: AsRef<str>>(self, items: impl IntoIterator<Item = T>, most: usize) -> String {
        let mut items = items.into_iter();
        let shown: Vec<T> = items.by_ref().take(most).collect();
        let has_commas = shown.iter().any(|item| item.as_ref().contains(','));
        let shown = shown
            .iter()
            .map(AsRef::as_ref)
            .collect::<Vec<_>>()
            .join(self.pick(if has_commas { "; " } else { ", " }, "、"));
        match items.count() {
            0 => shown,
            more => tr!(self, "{shown} and {more} more", "{shown}，另有 {more} 个"),
        }
    }

    fn count(self, count: usize, [one, many, chinese]: [&str; 3]) -> String {
        format!("{count} {}", self.pick(if count == 1 { one } else { many }, chinese))
    }

    pub fn students(self, count: usize) -> String {
        self.count(count, ["student", "students", "名学生"])
    }

    pub fn questions(self, count: usize) -> String {
        self.count(count, ["question", "questions", "道题"])
    }

    pub fn concepts(self, count: usize) -> String {
        self.count(count, ["concept", "concepts", "个知识点"])
    }

    pub fn classes(self, count: usize) -> String {
        self.count(count, ["class", "classes", "个班"])
    }
}
