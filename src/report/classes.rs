//! The class-by-concept map, and each class's reteach list. Classes are never ranked.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{Context, Language, charts, tr, wide, words};
use crate::diagnosis::{
    Diagnosed, Share, Verdict,
    classes::{Group, GroupEstimate},
    signal::Finding,
};

const RETEACH: usize = 3;

/// A group's colour: whether its whole interval lies on one side of the pass level.
pub fn style(estimate: &GroupEstimate, pass: Share) -> &'static str {
    words::style(standing(estimate, pass))
}

fn standing(estimate: &GroupEstimate, pass: Share) -> Verdict {
    match estimate {
        GroupEstimate { assessed: 0, .. } => Verdict::NotAssessed,
        GroupEstimate { low, .. } if *low >= pass => Verdict::Secure,
        GroupEstimate { high, .. } if *high < pass => Verdict::NeedsWork,
        _ => Verdict::Unclear,
    }
}

pub fn gap(estimate: &GroupEstimate, language: Language) -> String {
    let points = |gap: f32| (-gap * 100.0).round().max(0.0);
    let [gap, least, most] = [0.0, 1.0, -1.0].map(|sign| points(estimate.gap + sign * estimate.gap_reach));
    tr!(
        language,
        "About {gap} points behind the rest of the year ({least} to {most}), which is more than chance.",
        "比年级其他班低约 {gap} 个百分点（{least}–{most}），并非偶然。"
    )
}

/// A list of people. Those past `most` are folded away on the page, and counted on paper.
pub fn names<'a>(context: &Context<'_>, people: impl Iterator<Item = &'a str> + Clone, most: usize) -> Markup {
    let count = people.clone().count();
    html! {
        @if count > most && context.live {
            details { summary { (context.language.students(count)) } (context.language.list(people, 500)) }
        } @else { (context.language.list(people, most.max(40))) }
    }
}

/// Concepts down the side, because their names are long and classes' are short.
pub fn map(context: &Context<'_>, at: usize, classes: std::ops::Range<usize>) -> Markup {
    let (subject, language) = (&context.subjects()[at], context.language);
    let groups = || [&subject.diagnosis.year].into_iter().chain(&subject.diagnosis.classes[classes.clone()]);
    let in_doubt = words::in_doubt(subject);
    let cell = |estimate: &GroupEstimate| {
        let verdict = standing(estimate, context.pass);
        html! {
            td.(words::style(verdict)).behind[estimate.behind] title={ (estimate.low.percent()) "–" (estimate.high.percent()) "%" } {
                (words::sign(verdict))
                @if estimate.assessed > 0 { " " (estimate.mastery.percent()) }
                @if estimate.behind { " ⚑" }
            }
        }
    };
    let title = context.say("Mastery by class and concept", "各班各知识点的掌握度");
    let table = html! {
        table.map.by-class {
            thead { tr {
                th scope="col" { (context.say("Concept", "知识点")) }
                th scope="col" { (context.say("Everyone", "全体")) }
                @for number in classes.clone() {
                    th scope="col" { (context.link("classes", &[at, number], &subject.diagnosis.classes[number].name)) }
                }
            } }
            tbody {
                @for concept in 0..subject.diagnosis.concepts.len() {
                    @let name = words::concept(subject, concept, language);
                    tr {
                        th scope="row" title=(name) { (words::short(name, 120))
                            @if words::questions_on(subject, concept).count() == 1 { (words::one_question(context)) }
                            @if in_doubt[concept] { (words::doubt_mark(context)) } }
                        @for group in groups() { (cell(&group.concepts[concept])) }
                    }
                }
            }
        }
    };
    let pass = context.pass.percent();
    html! {
        (wide(title, table))
        ul.legend {
            li { span.chip.secure { "●" } " " (tr!(language, "average clearly above {pass}%", "平均水平明显高于 {pass}%")) }
            li { span.chip.unclear { "○" } " " (tr!(language, "near {pass}%", "接近 {pass}%")) }
            li { span.chip.needs { "▼" } " " (tr!(language, "clearly below {pass}%", "明显低于 {pass}%")) }
            li { "⚑ " (context.say("behind the rest of the year by more than chance; other differences may be noise", "明显落后于年级其他班；其余差异可能只是偶然")) }
        }
    }
}

/// A concept to teach again, and the seats of the students who need it.
pub struct Lesson {
    pub concept: usize,
    pub seats: Vec<usize>,
}

/// Up to three concepts: those on which the class is behind, then those that many have not mastered.
pub fn lessons(subject: &Diagnosed, group: &Group, pass: Share) -> Vec<Lesson> {
    let Diagnosed { paper, diagnosis } = subject;
    let members: Vec<usize> = (0..paper.students.len())
        .filter(|&seat| group.name.is_empty() || paper.students[seat].class == group.name)
        .collect();
    let lesson = |concept: usize| {
        let seats = members
            .iter()
            .copied()
            .filter(|&seat| diagnosis.of(seat)[concept].verdict(pass) == Verdict::NeedsWork)
            .collect();
        let (lesson, estimate) = (Lesson { concept, seats }, &group.concepts[concept]);
        let many = lesson.seats.len() * 4 >= estimate.assessed as usize && lesson.seats.len() >= 2;
        (estimate.behind || many || standing(estimate, pass) == Verdict::NeedsWork).then_some(lesson)
    };
    let (mut order, in_doubt): (Vec<usize>, _) = ((0..group.concepts.len()).collect(), words::in_doubt(subject));
    order.retain(|&concept| diagnosis.quality.signal != Finding::No && group.concepts[concept].assessed > 0);
    order.sort_by_key(|&concept| (!group.concepts[concept].behind, in_doubt[concept], group.concepts[concept].mastery));
    order.into_iter().filter_map(lesson).take(RETEACH).collect()
}

/// The reteach list of a class, or of the whole year if `group` is that.
pub fn reteach(context: &Context<'_>, at: usize, group: &Group) -> Markup {
    let (subject, language) = (&context.subjects()[at], context.language);
    let (lessons, in_doubt) = (lessons(subject, group, context.pass), words::in_doubt(subject));
    let name = |concept: usize| words::short(words::concept(subject, concept, language), 90);
    let people = |seats: &[usize]| names(context, seats.iter().map(|&seat| subject.paper.students[seat].called()), 40);
    let mut needs = BTreeMap::<usize, Vec<usize>>::new();
    lessons
        .iter()
        .for_each(|lesson| lesson.seats.iter().for_each(|&seat| needs.entry(seat).or_default().push(lesson.concept)));
    let mut groups = BTreeMap::<Vec<usize>, Vec<usize>>::new();
    needs.into_iter().for_each(|(seat, concepts)| groups.entry(concepts).or_default().push(seat));
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(concepts, seats)| std::cmp::Reverse((concepts.len(), seats.len())));
    html! {
        @if lessons.is_empty() {
            p { (words::caution(subject, language).filter(|_| subject.diagnosis.quality.signal == Finding::No).unwrap_or(
                context.say("No concept needs teaching again to the class as a whole.", "没有需要全班重讲的知识点。"))) }
        }
        ol.lessons {
            @for Lesson { concept, seats } in &lessons {
                @let estimate = &group.concepts[*concept];
                @let questions: Vec<_> = words::questions_on(subject, *concept).map(|result| words::label(subject, result)).collect();
                li {
                    p.lesson {
                        strong { (name(*concept)) }
                        @if estimate.behind { span.tag.alert { "⚑ " (context.say("behind", "落后")) } }
                        @if questions.len() == 1 { (words::one_question(context)) }
                        @if in_doubt[*concept] { (words::doubt_mark(context)) }
                        span.bar { (charts::interval([estimate.low, estimate.mastery, estimate.high], context.pass, style(estimate, context.pass))) }
                    }
                    p {
                        (tr!(language, "Mastery {}–{}%; {}% of the marks earned. ", "掌握度 {}–{}%，实际得分率 {}%。", estimate.low.percent(), estimate.high.percent(), estimate.marks.percent()))
                        @if estimate.behind { (gap(estimate, language)) }
                    }
                    dl.facts {
                        dt { (context.say("Questions", "相关试题")) } dd { (language.list(&questions, 12)) }
                        dt { (tr!(language, "Need it ({})", "需加强（{}）", seats.len())) } dd { (people(seats)) }
                    }
                }
            }
        }
        @if groups.len() > 1 {
            div.groups {
                p { strong { (context.say("Suggested groups", "分组建议")) } }
                dl.facts { @for (concepts, seats) in &groups {
                    dt { (concepts.iter().map(|&concept| words::short(&name(concept), 24)).collect::<Vec<_>>().join(" + ")) }
                    dd { (people(seats)) }
                } }
            }
        }
    }
}
