//! The Check step: what was read for each subject, and the user's corrections to it.

mod concepts;
mod questions;
pub mod sheet;

use std::sync::Arc;

use leptos::prelude::*;
use tlcd::{
    exam::{Blanks, Cause, Note, Paper, Roster, Unmatched},
    tr,
};

use super::{
    files::describe,
    parts::{Pages, button, diagnose_button, empty, field, live, note_list, nothing, phrase, pick, subject_tabs},
};
use crate::{
    route::View,
    state::{App, memory},
};

/// The subject being checked.
#[derive(Clone, Copy)]
struct Open {
    app: App,
    at: usize,
}

impl Open {
    /// The corrected paper. It is empty for the moment after its file is removed.
    fn paper(self) -> Arc<Paper> {
        self.app.checked.read().get(self.at).map(|checked| checked.paper.clone()).unwrap_or_default()
    }
}

pub fn page(app: App) -> AnyView {
    let names =
        Memo::new(move |_| app.checked.read().iter().map(|checked| checked.paper.subject.clone()).collect::<Vec<_>>());
    let current = Memo::new(move |_| app.route.get().subject.filter(|&at| at < names.read().len()).unwrap_or(0));
    let any = Memo::new(move |_| !names.read().is_empty());
    let body = move || match (any.get(), current.get()) {
        (true, at) => untrack(|| subject(Open { app, at })),
        (false, _) => empty(app, app.say("There is nothing to check yet.", "还没有可核对的内容。")),
    };
    view! {
        <div class="row spread"><h1>{app.say("Check what was read", "核对读取结果")}</h1>{diagnose_button(app)}</div>
        {live(move || subject_tabs(app, View::Check, names.get(), current))}
        {live(body)}
    }
    .into_any()
}

fn subject(open: Open) -> AnyView {
    let Open { app, at } = open;
    let notes = Memo::new(move |_| {
        let mut notes = app.assembly.read().subjects.get(at).map(|subject| subject.notes.clone()).unwrap_or_default();
        notes.sort_by_key(|note| note.cause.weight());
        notes
    });
    let is_detail = |note: &Note| {
        matches!(note.cause, Cause::RowLeftOut { .. } | Cause::ColumnLeftOut { .. })
            && note.cause.weight() == tlcd::exam::Weight::Info
    };
    let details = move || {
        let details: Vec<Note> = notes.get().into_iter().filter(is_detail).collect();
        let title = tr!(app.lang(), "Rows and columns left out ({})", "未使用的行和列（{}）", details.len());
        (!details.is_empty())
            .then(|| view! { <details><summary>{title}</summary>{note_list(app, &details)}</details> })
            .into_any()
    };
    let absent = move || {
        let paper = open.paper();
        (!paper.absent.is_empty()).then(|| {
            tr!(
                app.lang(),
                "Absent: {}",
                "缺考：{}",
                app.lang().list(paper.absent.iter().map(|student| student.called()), 30)
            )
        })
    };
    let blanks = [
        (Blanks::Auto, app.say("zero, unless blanks come in blocks", "零分（成片空白除外）")),
        (Blanks::Zero, app.say("zero", "零分")),
        (Blanks::NotAsked, app.say("not asked", "未考查")),
    ];
    let checks = move || note_list(app, app.checked.read().get(at).iter().flat_map(|checked| &checked.notes));
    let sheets = Memo::new(move |_| {
        app.assembly.read().subjects.get(at).map(|subject| subject.sheets.clone()).unwrap_or_default()
    });
    let pages = Pages::new(10, move || sheets.read().len());
    let previews = move || {
        let preview = |title: &String| untrack(|| sheet::preview(app, title.clone(), false));
        sheets.read()[pages.range()].iter().map(preview).collect_view().into_any()
    };
    view! {
        <section class="card">
            <div class="row">
                {field(app.say("Subject", "学科名称"), "text", move || open.paper().subject.clone(), move |name| app.rename(at, &name))}
                {pick(app.say("A blank counts as", "空白计为"), blanks, move || open.paper().blanks, move |blanks| app.edit(at, |own, _| own.blanks = blanks))}
            </div>
            <p><strong>{phrase(move || describe(&open.paper(), app.lang()))}</strong></p>
            <p class="muted">{phrase(move || absent().unwrap_or_default())}</p>
            {live(move || note_list(app, notes.read().iter().filter(|note| !is_detail(note))))}

            {live(details)}
            {live(move || unmatched(open))}
            {live(previews)}
            {pages.controls(app)}
        </section>
        <div class="split">
            {questions::table(open)}
            // What an edit changes stands beside the table, so that nothing moves under the pointer.
            <div>
                <div class="checks" role="status">{live(checks)}{live(move || offers(open))}</div>
                {concepts::panel(open)}
            </div>
        </div>
    }
    .into_any()
}

/// One-click answers: confirming guessed maxima, and reusing the tags of a paper like this one.
fn offers(open: Open) -> AnyView {
    let Open { app, at } = open;
    let paper = open.paper();
    let confirm = paper.kept().any(|question| question.max_is_guessed()).then(|| {
        button(app.say("The maxima are right", "确认满分无误"), "", move || {
            app.edit(at, |own, paper| {
                paper.kept().filter(|q| q.max_is_guessed()).for_each(|q| own.question(&q.label).max = Some(q.max()))
            });
        })
    });
    let reuse = paper.concepts().is_empty().then(|| memory::find(&paper)).flatten().and_then(|(known, _)| {
        let names: indexmap::IndexSet<_> =
            known.edits.iter().flat_map(|(_, edit)| edit.concepts.iter().flatten()).collect();
        let label = tr!(
            app.lang(),
            "Use the tags of an earlier paper with these labels: {}",
            "沿用题号相同的试卷的标注：{}",
            app.lang().list(&names, 3)
        );
        (!names.is_empty())
            .then_some(label)
            .map(|label| button(label, "", move || app.edit(at, |own, paper| known.restore(own, paper))))
    });
    view! { <div class="row">{confirm}{reuse}</div> }.into_any()
}

fn unmatched(Open { app, at }: Open) -> AnyView {
    // Only a change of ids or files matters here, and joining a district is not free.
    let ids = Memo::new(move |_| app.corrections.read().values().map(|own| own.ids.len()).sum::<usize>());
    live(move || {
        app.assembly.track();
        ids.track();
        let checked = app.checked.get_untracked();
        let papers: Vec<_> = checked.iter().map(|checked| checked.paper.clone()).collect();
        let alone = if at < papers.len() { Roster::new(&papers).unmatched(&papers, at) } else { Vec::new() };
        if alone.is_empty() {
            return nothing();
        }
        let row = |Unmatched { student, near }: &Unmatched| {
            let both = |student: &tlcd::exam::Student| {
                if student.called() == student.id {
                    student.id.clone()
                } else {
                    format!("{} {}", student.id, student.name)
                }
            };
            let offer = near.as_ref().map(|near| {
                let (from, to) = (student.id.clone(), near.student.id.clone());
                let text =
                    tr!(app.lang(), " may be {} in {}. ", " 可能是{1}中的 {0}。", both(&near.student), near.subject);
                let join = move || app.edit(at, |own, _| drop(own.ids.insert(from.clone(), to.clone())));
                let free = papers[at].students.iter().all(|other| other.id != near.student.id);
                view! { {text}{free.then(|| button(app.say("Same student", "是同一人"), "", join))} }
            });
            view! { <li>{both(student)}{offer}</li> }
        };
        let title =
            tr!(app.lang(), "In no other subject: {}", "未在其他学科出现：{}", app.lang().students(alone.len()));
        view! { <details open=alone[0].near.is_some()><summary>{title}</summary><ul class="notes">{alone.iter().take(50).map(row).collect_view()}</ul></details> }.into_any()
    })
}
