//! The overview: what to look at first, then each subject in brief.

use maud::{Markup, html};

use super::{Context, charts, classes, questions, tr, words};
use crate::diagnosis::{Diagnosed, Verdict, classes::GroupEstimate, signal::Finding};

const WEAKEST: usize = 4;

/// What the evidence singles out, the most pressing first: papers with no signal, questions whose
/// key is probably wrong, concepts on which a class is behind, and then other suspect questions.
pub fn findings(context: &Context<'_>) -> Vec<Markup> {
    let (language, mut found) = (context.language, Vec::new());
    for (at, subject) in context.subjects().iter().enumerate() {
        let name = &subject.paper.subject;
        if subject.diagnosis.quality.signal == Finding::No {
            found.push((-3.0, html! { strong { (name) } " " (words::caution(subject, language).unwrap_or_default()) }));
        }
        for result in subject.diagnosis.questions.iter().filter(|result| result.is_suspect()) {
            let heading = html! { strong { (name) " · " (words::label(subject, result)) } };
            let rank = if result.distractors.is_empty() { 0.0 } else { -2.0 };
            found.push((
                rank,
                html! { (context.link("questions", &[at], heading)) " " (questions::flag(subject, result, language)) },
            ));
        }
        for (number, class) in subject.diagnosis.classes.iter().enumerate() {
            for (concept, estimate) in class.concepts.iter().enumerate().filter(|(_, estimate)| estimate.behind) {
                let heading = html! { strong { (name) " · " (class.name) " · " (words::short(words::concept(subject, concept, language), 60)) } };
                found.push((
                    estimate.gap,
                    html! { (context.link("classes", &[at, number], heading)) " " (classes::gap(estimate, language)) },
                ));
            }
        }
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.into_iter().map(|(_, markup)| markup).collect()
}

pub fn first_things(context: &Context<'_>, most: usize) -> Markup {
    let findings = findings(context);
    let more = findings.len().saturating_sub(most);
    html! {
        section.card.findings {
            h2 { (context.say("Look at these first", "请先看这里")) }
            @if findings.is_empty() {
                p { (context.say("No question looks wrongly marked, and no class is behind on a concept by more than chance explains.", "没有发现评分可疑的试题，也没有班级在某个知识点上明显落后。")) }
            } @else {
                ol { @for finding in findings.iter().take(most) { li { (finding) } } }
            }
            @if more > 0 { p.muted { (tr!(context.language, "{more} more are marked under Classes and Questions.", "另有 {more} 项，见“班级”和“试题”。")) } }
        }
    }
}

pub fn view(context: &Context<'_>) -> Markup {
    html! {
        (first_things(context, 8))
        div.cards { @for at in 0..context.subjects().len() { (card(context, at)) } }
    }
}

/// The year's estimates, or the class's if the results are narrowed to one.
pub fn group<'a>(context: &Context<'_>, subject: &'a Diagnosed) -> &'a crate::diagnosis::classes::Group {
    subject.diagnosis.classes.first().filter(|_| context.class.is_some()).unwrap_or(&subject.diagnosis.year)
}

/// The assessed concepts with the lowest mastery.
pub fn weakest<'a>(context: &Context<'_>, subject: &'a Diagnosed, most: usize) -> Vec<(usize, &'a GroupEstimate)> {
    let mut concepts: Vec<_> =
        group(context, subject).concepts.iter().enumerate().filter(|(_, estimate)| estimate.assessed > 0).collect();
    concepts.sort_by_key(|(_, estimate)| estimate.mastery);
    concepts.truncate(most);
    concepts
}

fn card(context: &Context<'_>, at: usize) -> Markup {
    let (subject, language) = (&context.subjects()[at], context.language);
    let Diagnosed { paper, diagnosis } = subject;
    let needing = |concept: usize| {
        (0..paper.students.len())
            .filter(|&seat| diagnosis.of(seat)[concept].verdict(context.pass) == Verdict::NeedsWork)
            .count()
    };
    let (in_doubt, flagged) = (words::in_doubt(subject), questions::flagged(subject));
    let mut lenders: Vec<_> = diagnosis.contributions.iter().filter(|source| source.explains >= 0.005).collect();
    lenders.sort_by(|a, b| b.explains.total_cmp(&a.explains));
    html! {
        section.card.subject {
            h2 { (context.link("map", &[at], &paper.subject)) }
            p.muted {
                (language.students(paper.students.len())) " · " (language.questions(diagnosis.questions.len())) " · "
                (tr!(language, "average {}%", "平均得分率 {}%", group(context, subject).overall.marks.percent()))
            }
            table.plain {
                thead { tr {
                    th scope="col" { (context.say("Weakest concepts", "最薄弱的知识点")) }
                    th scope="col" colspan="2" { (context.say("Mastery", "掌握度")) }
                    th.number scope="col" { (context.say("Need work", "需加强人数")) }
                } }
                tbody { @for (concept, estimate) in weakest(context, subject, WEAKEST) {
                    @let name = words::concept(subject, concept, language);
                    tr {
                        th scope="row" title=(name) {
                            (words::short(name, 70))
                            @if words::questions_on(subject, concept).count() == 1 { (words::one_question(context)) }
                            @if in_doubt[concept] { (words::doubt_mark(context)) }
                        }
                        td.bar { (charts::interval([estimate.low, estimate.mastery, estimate.high], context.pass, classes::style(estimate, context.pass))) }
                        td.number { (estimate.mastery.percent()) "%" }
                        td.number { (needing(concept)) }
                    }
                } }
            }
            dl.facts {
                dt { (context.say("Check first", "先核查")) }
                dd { @if flagged.is_empty() { (context.say("no question", "无")) } @else {
                    (context.link("questions", &[at], language.list(flagged.iter().map(|result| words::label(subject, result)), 6)))
                } }
                dt { (context.say("Absent", "缺考")) }
                dd { @if paper.absent.is_empty() { (context.say("nobody", "无")) } @else { (classes::names(context, paper.absent.iter().map(|s| s.called()), 6)) } }
                @if !diagnosis.contributions.is_empty() {
                    dt { (context.say("Borrowed", "借鉴")) }
                    dd title=(context.say("The share of the differences between students here that each other subject accounts for", "其他学科能解释本学科学生差异的比例")) {
                        @if lenders.is_empty() { (context.say("nothing: other subjects do not predict this one", "无：其他学科不能预测本学科")) } @else {
                            (language.list(lenders.iter().map(|source| format!("{} {:.0}%", source.subject, source.explains * 100.0)), 7))
                        }
                    }
                }
            }
            @if let Some(caution) = words::caution(subject, language) { p.caution { (caution) } }
        }
    }
}
