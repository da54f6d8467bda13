//! One student's page, across all subjects.

use maud::{Markup, html};

use super::{Context, charts, tr, words};
use crate::{
    diagnosis::{Diagnosed, Estimate, Verdict, signal::Finding},
    exam::{Person, Student},
};

/// The lines in each of a printed page's two columns, and what a subject's heading costs of them.
const PRINTED_LINES: usize = 42;
const HEADING_LINES: usize = 5;

/// One of the student's estimates, in its subject.
#[derive(Clone, Copy)]
struct Claim<'a> {
    subject: &'a Diagnosed,
    concept: usize,
    estimate: &'a Estimate,
    in_doubt: bool,
}

/// The person as their papers know them. One paper may have the name, and another the class.
pub fn who(context: &Context<'_>, person: &Person) -> Student {
    let records = context
        .subjects()
        .iter()
        .zip(&person.seats)
        .filter_map(|(subject, seat)| Some(&subject.paper.students[(*seat)? as usize]));
    let first = |field: fn(&Student) -> &String| {
        records.clone().map(field).find(|text| !text.is_empty()).cloned().unwrap_or_default()
    };
    Student { id: first(|s| &s.id), name: first(|s| &s.name), class: first(|s| &s.class) }
}

fn claims(subject: &Diagnosed, seat: usize) -> Vec<Claim<'_>> {
    let each = subject.diagnosis.of(seat).iter().zip(words::in_doubt(subject)).enumerate();
    each.map(|(concept, (estimate, in_doubt))| Claim { subject, concept, estimate, in_doubt })
        .filter(|claim| claim.estimate.questions > 0)
        .collect()
}

/// With `printed`, each subject shows only as many of its weakest concepts as keep it to one page.
pub fn view(context: &Context<'_>, person: &Person, printed: bool) -> Markup {
    let student = who(context, person);
    let sat: Vec<_> = context
        .subjects()
        .iter()
        .zip(&person.seats)
        .filter_map(|(subject, seat)| Some((subject, (*seat)? as usize)))
        .collect();
    let all: Vec<Vec<Claim<'_>>> = sat.iter().map(|&(subject, seat)| claims(subject, seat)).collect();
    let lines = |most: usize| {
        all.chunks(2).map(|pair| pair.iter().map(Vec::len).max().unwrap_or(0).min(most) + HEADING_LINES).sum::<usize>()
    };
    let most = if printed { (1..=36).rfind(|&most| lines(most) <= PRINTED_LINES).unwrap_or(0) } else { usize::MAX };
    let long_names = all.iter().flatten().any(|claim| claim.subject.diagnosis.concepts[claim.concept].len() > 45);
    let missed = context
        .subjects()
        .iter()
        .filter(|s| s.paper.joinable && s.paper.absent.iter().any(|absent| absent.id == student.id));
    let missed: Vec<_> = missed.map(|subject| &subject.paper.subject).collect();
    html! {
        article.student.sheet[printed] {
            header {
                h2 { (words::short(student.called(), 60)) }
                p.muted {
                    ([if student.called() == student.id { "" } else { &student.id }, &student.class].iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(" · "))
                    @if !missed.is_empty() { " · " (tr!(context.language, "absent for {}", "缺考：{}", context.language.list(&missed, 8))) }
                }
            }
            (advice(context, all.iter().flatten().copied().collect()))
            div.cards.roomy[long_names] { @for (&(subject, seat), claims) in sat.iter().zip(&all) { (one_subject(context, subject, seat, claims.clone(), most, printed)) } }
            (words::legend(context))
            p.muted.small { (words::mastery_means(context.language)) " " (context.say("The bar is its likely range, and the tick is the pass level.", "色条为可能范围，竖线为达标线。")) }
            @if printed { p.made-with { (context.made_with()) } }
        }
    }
}

/// Strengths and next steps, from claims that rest on more than one sound question.
fn advice(context: &Context<'_>, mut claims: Vec<Claim<'_>>) -> Markup {
    claims.retain(|claim| {
        claim.estimate.questions > 1 && !claim.in_doubt && claim.subject.diagnosis.quality.signal != Finding::No
    });
    claims.sort_by_key(|claim| (claim.estimate.lean, claim.estimate.mastery));
    // Advice is given only where the marks themselves lie on the verdict's side of the pass level.
    let passed = |estimate: &Estimate| estimate.earned >= context.pass.value() * estimate.possible;
    let with = |verdict| {
        claims.iter().filter(move |claim| {
            claim.estimate.verdict(context.pass) == verdict && passed(claim.estimate) == (verdict == Verdict::Secure)
        })
    };
    let (steps, strengths): (Vec<_>, Vec<_>) =
        (with(Verdict::NeedsWork).take(3).collect(), with(Verdict::Secure).rev().take(3).collect());
    let item = |claim: &Claim<'_>, retry: bool| {
        let (language, marks) = (context.language, words::marks(claim.estimate));
        let questions = language.list(
            words::questions_on(claim.subject, claim.concept)
                .map(|result| words::short(&words::label(claim.subject, result), 12)),
            4,
        );
        html! { li {
            strong { (words::short(words::concept(claim.subject, claim.concept, language), 48)) } " "
            span.muted {
                (tr!(language, "{}, {marks} marks", "{}，得分 {marks}", words::short(&claim.subject.paper.subject, 24)))
                @if retry { (tr!(language, "; go over {questions}", "；订正 {questions}")) }
            }
        } }
    };
    let thin = context.say("No concept has enough sound questions to say.", "各知识点的可靠试题不足，无法判断。");
    html! {
        div.advice {
            section.card {
                h3 { (context.say("Next steps", "下一步")) }
                @if claims.is_empty() { p { (thin) } }
                @else if steps.is_empty() { p { (context.say("No concept is clearly below the pass level.", "没有明显未达标的知识点。")) } }
                @else { ol { @for claim in &steps { (item(claim, true)) } } }
            }
            section.card {
                h3 { (context.say("Strengths", "优势")) }
                @if claims.is_empty() { p { (thin) } }
                @else if strengths.is_empty() { p { (context.say("No concept is clearly above the pass level yet.", "暂时没有明显达标的知识点。")) } }
                @else { ul { @for claim in &strengths { (item(claim, false)) } } }
            }
        }
    }
}

fn one_subject(
    context: &Context<'_>,
    subject: &Diagnosed,
    seat: usize,
    mut claims: Vec<Claim<'_>>,
    most: usize,
    printed: bool,
) -> Markup {
    let (language, standing) = (context.language, &subject.diagnosis.standings[seat]);
    let flat = claims.len() > 1 && claims.iter().all(|claim| claim.estimate.lean == 0);
    let hidden = claims.len().saturating_sub(most);
    if hidden > 0 {
        claims.sort_by_key(|claim| claim.estimate.mastery);
        claims.truncate(most);
    }
    let borrowed = (standing.borrowed.percent() + 2) / 5 * 5;
    html! {
        section.card {
            h3 { (words::short(&subject.paper.subject, 40)) " " span.muted { (words::marks(&standing.overall)) } }
            @if !claims.is_empty() {
                table.plain.claims {
                    thead { tr {
                        th scope="col" { (context.say("Concept", "知识点")) }
                        th.number scope="col" { (context.say("Marks", "得分")) }
                        th scope="col" colspan="2" { (context.say("Mastery", "掌握度")) }
                        th scope="col" { span.hidden { (context.say("Verdict", "结论")) } }
                    } }
                    tbody { @for claim in &claims { (row(context, claim, printed)) } }
                }
            }
            p.muted.small {
                @if hidden > 0 { (tr!(language, "The weakest are shown; {hidden} more are not. ", "仅列最弱项，另有 {hidden} 项。")) }
                @if subject.diagnosis.quality.signal == Finding::No { strong { (context.say("This paper’s answers look like coin flips. ", "本卷作答如同抛硬币。")) } }
                @else if flat { (context.say("Flat profile: no concept stands out from the overall level. ", "表现均衡：没有明显偏离总体水平的知识点。")) }
                @if standing.disagrees != 0 { strong { (context.say("Unlike the other subjects, so judged on this paper alone.", "与其他学科表现不符，仅依据本卷判断。")) } }
                @else if borrowed > 0 { (tr!(language, "About {borrowed}% of the evidence is from other subjects.", "约 {borrowed}% 的依据来自其他学科。")) }
            }
        }
    }
}

fn row(context: &Context<'_>, claim: &Claim<'_>, printed: bool) -> Markup {
    let Claim { subject, concept, estimate, in_doubt } = *claim;
    let (name, verdict) = (words::concept(subject, concept, context.language), estimate.verdict(context.pass));
    html! {
        tr {
            th scope="row" title=(name) {
                // On paper the line's end may be cut off, so the warning goes first.
                @if in_doubt && printed { span.tag.warn { (context.say("check", "待核查")) } " " }
                (words::short(name, 140))
                @if in_doubt && !printed { (words::doubt_mark(context)) }
                @if !printed && estimate.lean > 0 { " " span.tag { (context.say("above own level", "高于自身水平")) } }
                @if !printed && estimate.lean < 0 { " " span.tag { (context.say("below own level", "低于自身水平")) } }
            }
            td.number { (words::marks(estimate)) }
            td.bar { (charts::interval([estimate.low, estimate.mastery, estimate.high], context.pass, words::style(verdict))) }
            td.number { (words::range(estimate)) }
            td.verdict {
                span.chip.(words::style(verdict)) { (words::sign(verdict)) span.word { " " (words::verdict(verdict, context.language)) } }
                @if estimate.questions == 1 { "†" }
            }
        }
    }
}
