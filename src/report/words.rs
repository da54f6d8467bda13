//! The words and numbers that several views share.

use maud::{Markup, html};

use super::{Context, Language, tr};
use crate::{
    diagnosis::{Diagnosed, Estimate, Share, Verdict, questions::QuestionResult, signal::Finding},
    exam::OVERALL,
};

/// A second cue beside each verdict's colour.
pub fn sign(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Secure => "●",
        Verdict::NeedsWork => "▼",
        Verdict::Unclear => "○",
        Verdict::NotAssessed => "–",
    }
}

pub fn style(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Secure => "secure",
        Verdict::NeedsWork => "needs",
        Verdict::Unclear => "unclear",
        Verdict::NotAssessed => "unasked",
    }
}

pub fn verdict(verdict: Verdict, language: Language) -> &'static str {
    let chinese = match verdict {
        Verdict::Secure => "已掌握",
        Verdict::NeedsWork => "需加强",
        Verdict::Unclear => "尚不确定",
        Verdict::NotAssessed => "未考查",
    };
    language.pick(verdict.name(), chinese)
}

pub fn verdict_means(which: Verdict, pass: Share, language: Language) -> String {
    let (name, pass) = (verdict(which, language), pass.percent());
    match which {
        Verdict::Secure => tr!(language, "{name}: probably at or above {pass}%", "{name}：很可能达到 {pass}%"),
        Verdict::NeedsWork => tr!(language, "{name}: probably below {pass}%", "{name}：很可能低于 {pass}%"),
        Verdict::Unclear => tr!(language, "{name}: too close to say", "{name}：证据不足以判断"),
        Verdict::NotAssessed => tr!(language, "{name}: no question was put", "{name}：没有相关试题"),
    }
}

pub fn mastery_means(language: Language) -> &'static str {
    language.pick(
        "Mastery is the share of a concept’s marks that a student would be expected to earn. It can differ from the marks earned, because it also weighs the rest of the paper.",
        "掌握度是学生在某知识点的试题上预期的得分率。它还参考了整卷表现，因此可能与实际得分不同。",
    )
}

pub fn legend(context: &Context<'_>) -> Markup {
    html! {
        ul.legend {
            @for which in [Verdict::Secure, Verdict::Unclear, Verdict::NeedsWork] {
                li { span.chip.(style(which)) { (sign(which)) } " " (verdict_means(which, context.pass, context.language)) }
            }
            li { "† " (context.say("rests on one question", "仅依据一道题")) }
        }
    }
}

/// A concept's name. Only the stand-in for a paper without tags is translated.
pub fn concept(subject: &Diagnosed, at: usize, language: Language) -> &str {
    match &subject.diagnosis.concepts[..] {
        [only] if only == OVERALL => language.pick(OVERALL, "整卷"),
        names => &names[at],
    }
}

/// The text, cut to about `most` letters. A Chinese character counts as two.
pub fn short(text: &str, most: usize) -> String {
    let mut width = 0;
    let fits = |c: &char| {
        width += if c.len_utf8() > 2 { 2 } else { 1 };
        width <= most
    };
    let kept: String = text.chars().take_while(fits).collect();
    if kept.len() < text.len() { format!("{}…", kept.trim_end()) } else { kept }
}

/// A number with at most two decimals.
pub fn number(value: f32) -> String {
    ((f64::from(value) * 100.0).round() / 100.0).to_string()
}

pub fn marks(estimate: &Estimate) -> String {
    format!("{}/{}", number(estimate.earned), number(estimate.possible))
}

/// A student's mastery, to the nearest 5 points if it is well known and otherwise to the nearest 10.
pub fn about(estimate: &Estimate) -> u16 {
    let step = if estimate.high.value() - estimate.low.value() <= 0.3 { 5.0 } else { 10.0 };
    (((estimate.mastery.value() * 100.0 / step).round() * step) as u16).clamp(5, 95)
}

/// The interval, rounded outwards to 5 points and holding the rounded mastery.
pub fn range(estimate: &Estimate) -> String {
    let (low, high) = (estimate.low.percent() / 5 * 5, estimate.high.percent().div_ceil(5) * 5);
    format!("{}–{}%", low.min(about(estimate)), high.max(about(estimate)))
}

/// The results of the questions that are tagged with a concept.
pub fn questions_on(subject: &Diagnosed, concept: usize) -> impl Iterator<Item = &QuestionResult> {
    let name = &subject.diagnosis.concepts[concept];
    let untagged = subject.diagnosis.concepts.len() == 1 && name == OVERALL;
    subject
        .diagnosis
        .questions
        .iter()
        .filter(move |result| untagged || subject.paper.questions[result.place as usize].concepts.contains(name))
}

pub fn label(subject: &Diagnosed, result: &QuestionResult) -> String {
    short(&subject.paper.questions[result.place as usize].label, 40)
}

/// For each concept, whether one of its questions may be marked wrongly.
pub fn in_doubt(subject: &Diagnosed) -> Vec<bool> {
    let suspects = subject.diagnosis.questions.iter().filter(|result| result.is_suspect());
    let names: foldhash::HashSet<_> =
        suspects.flat_map(|result| &subject.paper.questions[result.place as usize].concepts).collect();
    subject.diagnosis.concepts.iter().map(|name| names.contains(name)).collect()
}

pub fn one_question(context: &Context<'_>) -> Markup {
    html! { " " span.tag { (context.say("one question", "仅一题")) } }
}

pub fn doubt_mark(context: &Context<'_>) -> Markup {
    html! { " " span.tag.warn { (context.say("a question needs checking", "有试题待核查")) } }
}

/// What the paper cannot tell, if anything.
pub fn caution(subject: &Diagnosed, language: Language) -> Option<&'static str> {
    let quality = &subject.diagnosis.quality;
    Some(match (quality.signal, quality.profiles) {
        (Finding::No, _) => language.pick(
            "These answers look like coin flips: doing well on one question says nothing about another. Check the key and the columns, and do not act on the results for individual students.",
            "这些作答如同抛硬币：一道题答得好与另一道题毫无关系。请核查答案和各列，不要依据个人结果采取措施。",
        ),
        (Finding::TooFewAnswers, _) => language.pick(
            "There are too few answers to tell whether this paper separates stronger from weaker students. Treat each student’s result as a rough guide.",
            "作答太少，无法判断这份试卷能否区分学生水平。个人结果仅供粗略参考。",
        ),
        _ if subject.diagnosis.concepts.len() == 1 => return None,
        (_, Finding::No) => language.pick(
            "A student’s concepts move together on this paper: differences between them mostly show which concepts are harder for everyone.",
            "在这份试卷上，学生各知识点的表现基本一致：知识点之间的差异主要反映其对所有人的难易程度。",
        ),
        (_, Finding::TooFewAnswers) => language.pick(
            "There are too few questions on each concept, or too few students, to tell personal strengths from the overall level.",
            "每个知识点的试题或学生人数太少，无法把个人强弱项与总体水平区分开。",
        ),
        (_, Finding::Yes) => return None,
    })
}
