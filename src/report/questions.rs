//! Question analysis.

use maud::{Markup, html};

use super::{Context, Language, charts, tr, wide, words};
use crate::diagnosis::{
    Diagnosed,
    questions::{Flag, QuestionResult},
};

/// The flagged questions, the most serious first.
pub fn flagged(subject: &Diagnosed) -> Vec<&QuestionResult> {
    let mut flagged: Vec<_> = subject.diagnosis.questions.iter().filter(|result| result.flag.is_some()).collect();
    flagged.sort_by_key(|result| &result.flag);
    flagged
}

pub fn flag(subject: &Diagnosed, result: &QuestionResult, language: Language) -> String {
    match (&result.flag, &subject.paper.questions[result.place as usize].key) {
        (Some(Flag::WrongKey { likely }), Some(key)) => {
            tr!(
                language,
                "The key is probably wrong: it says {key}, but the stronger students chose {likely}.",
                "答案很可能有误：现为 {key}，但成绩较好的学生选了 {likely}。"
            )
        }
        (Some(Flag::WrongKey { likely }), None) => {
            tr!(
                language,
                "The key is probably wrong: the stronger students chose {likely}.",
                "答案很可能有误：成绩较好的学生选了 {likely}。"
            )
        }
        (Some(Flag::Reversed), _) => tr!(
            language,
            "Stronger students did worse on it. Check its key and marking.",
            "成绩较好的学生反而得分更低，请核查答案和评分。"
        ),
        (Some(Flag::Flat), _) => {
            tr!(language, "Stronger students did no better on it than weaker ones.", "此题不能区分学生水平。")
        }
        (None, _) => String::new(),
    }
}

/// The paper's reliability, and the concepts that it cannot tell apart.
pub fn summary(context: &Context<'_>, at: usize) -> Markup {
    let (subject, language) = (&context.subjects()[at], context.language);
    let quality = &subject.diagnosis.quality;
    html! {
        @if let Some(reliability) = quality.reliability {
            p {
                strong { (tr!(language, "Reliability {reliability:.2}. ", "信度 {reliability:.2}。")) }
                (match reliability {
                    0.8.. => context.say("A similar paper would put students in much the same order.", "换一份类似的试卷，学生的排序会大致相同。"),
                    0.6.. => context.say("Good for classes, and a fair guide to individuals.", "适合评价班级，对个人有一定参考价值。"),
                    _ => context.say("Too low to judge individuals on this paper alone.", "偏低，不宜单凭本卷评价个人。"),
                })
            }
        }
        @for set in quality.inseparable.iter().take(5) {
            p.caution { (tr!(
                language,
                "These concepts never appear apart, so the paper cannot tell them from each other: {}.",
                "以下知识点总是同时出现，本卷无法将其区分：{}。",
                language.list(set.iter().map(|&concept| words::short(&subject.diagnosis.concepts[concept], 40)), 6)
            )) }
        }
    }
}

/// A run of the questions, with the flagged ones first.
pub fn table(context: &Context<'_>, at: usize, skip: usize, take: usize) -> Markup {
    let subject = &context.subjects()[at];
    let plain = subject.diagnosis.questions.iter().filter(|result| result.flag.is_none());
    let has_options = subject.diagnosis.questions.iter().any(|result| !result.distractors.is_empty());
    let table = html! {
        table.plain.questions {
            thead { tr {
                th scope="col" { (context.say("Question", "试题")) }
                th.number scope="col" { (context.say("Marks earned", "得分率")) }
                th.number scope="col" { (context.say("Discrimination", "区分度")) }
                th scope="col" { (context.say("Weakest to strongest", "由弱到强")) }
                @if has_options { th scope="col" { (context.say("Options chosen", "各选项比例")) } }
                @if context.live { th scope="col" { span.hidden { (context.say("Actions", "操作")) } } }
            } }
            tbody { @for result in flagged(subject).into_iter().chain(plain).skip(skip).take(take) { (row(context, subject, result, has_options)) } }
        }
    };
    html! {
        (wide(context.say("Questions", "试题"), table))
        p.muted.small { (context.say(
            "Discrimination is how well a question agrees with the rest of the paper; above 0.2 is healthy. Dots are the marks that each fifth of the students earned, and the line is what the model expects.",
            "区分度表示该题与整卷其余部分的一致程度，高于 0.2 为宜。圆点为由弱到强五组学生的实际得分率，曲线为模型的预期。",
        )) }
    }
}

fn row(context: &Context<'_>, subject: &Diagnosed, result: &QuestionResult, has_options: bool) -> Markup {
    let (question, language) = (&subject.paper.questions[result.place as usize], context.language);
    let (label, mut options) = (words::label(subject, result), result.distractors.iter().collect::<Vec<_>>());
    options.sort_by_key(|option| std::cmp::Reverse(option.chosen));
    options.truncate(6);
    options.sort_by_key(|option| &option.option);
    let observed = language.list(
        result.bands.iter().filter(|band| band.answers > 0).map(|band| format!("{}%", band.observed.percent())),
        5,
    );
    html! {
        tr.flagged[result.flag.is_some()] {
            th scope="row" {
                strong title=(question.label) { (label) }
                small { (tr!(language, "out of {}", "满分 {}", words::number(question.max()))) @for name in &question.concepts { " · " (words::short(name, 50)) } }
                @if result.flag.is_some() { p.flag { "⚑ " (flag(subject, result, language)) } }
            }
            td.number { (result.facility.percent()) "%" }
            td.number { (result.discrimination.map_or("–".into(), |value| format!("{value:.2}"))) }
            td { (charts::question_curve(&result.bands, &observed)) }
            @if has_options { td.options { @for option in options {
                @let right = question.accepts(&option.option);
                span.option.right[right] { (words::short(&option.option, 8)) @if right { "✓" } " " (option.chosen.percent()) "%" } " "
            } } }
            @if context.live { td.actions {
                @if let (Some(Flag::WrongKey { likely }), true) = (&result.flag, question.has_choices) {
                    button.primary type="button" data-place=(result.place) data-key=(likely) { (tr!(language, "Make {likely} the key and rerun", "改答案为 {likely} 并重算")) }
                } @else if question.has_choices {
                    select data-place=(result.place) aria-label=(tr!(language, "Change the key of {label} and rerun", "修改 {label} 的答案并重算")) {
                        option value="" { (context.say("Re-key…", "改答案…")) }
                        @for option in result.distractors.iter().take(12).filter(|option| !question.accepts(&option.option)) { option { (option.option) } }
                    }
                }
                " "
                button type="button" data-place=(result.place) aria-label=(tr!(language, "Drop {label} and rerun", "剔除 {label} 并重算")) { (context.say("Drop", "剔除")) }
            } }
        }
    }
}
