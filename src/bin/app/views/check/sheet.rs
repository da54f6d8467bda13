//! One table's columns and their roles.

use leptos::prelude::*;
use tlcd::{
    exam::{Attempt, Cause, Cell, Choices, Column, LeftOut, Negatives, Role, Sheet},
    report::{notes, words},
    tr,
};

use crate::{
    state::App,
    views::parts::{Pages, button, live, nothing, phrase, pick},
};

const LEFT_OUT: Role = Role::Ignored(LeftOut::ByUser);
const ROLES: [Role; 16] = [
    LEFT_OUT,
    Role::Student,
    Role::Name,
    Role::Class,
    Role::Score,
    Role::Answer,
    Role::Total,
    Role::Question,
    Role::Concept,
    Role::Max,
    Role::Key,
    Role::ManualScore,
    Role::Status,
    Role::Attempt,
    Role::Version,
    Role::Subject,
];

#[derive(Clone, Copy)]
struct Table {
    app: App,
    title: StoredValue<String>,
}

impl Table {
    fn with<T>(self, look: impl FnOnce(&Sheet) -> T) -> Option<T> {
        self.app.sheet(&self.title.get_value()).map(|sheet| look(&sheet))
    }

    fn choices(self) -> Choices {
        self.app.choices.read().get(&self.title.get_value()).cloned().unwrap_or_default()
    }

    fn choose(self, change: impl FnOnce(&mut Choices)) {
        self.app.choose(&self.title.get_value(), change);
    }

    fn has(self, test: fn(&Cause) -> bool) -> bool {
        self.with(|sheet| sheet.notes.iter().any(|note| test(&note.cause))).unwrap_or(false)
    }
}

/// Nothing for a table that came from a project, whose source file is not kept.
pub fn preview(app: App, title: String, is_problem: bool) -> AnyView {
    let table = Table { app, title: StoredValue::new(title.clone()) };
    if untrack(|| table.with(|_| ())).is_none() {
        return nothing();
    }
    let open = RwSignal::new(false);
    let toggled = move |event: web_sys::Event| open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    view! {
        {live(move || questions(table, is_problem))}
        <details on:toggle=toggled>
            <summary>{tr!(app.lang(), "Columns of {title}", "{title} 的各列")}</summary>
            {live(move || if open.get() { untrack(|| columns(table)) } else { nothing() })}
        </details>
    }
    .into_any()
}

/// The choices that the table's contents call for.
fn questions(table: Table, is_problem: bool) -> AnyView {
    let (app, choices) = (table.app, table.choices());
    let repeats = table.has(|cause| {
        matches!(cause, Cause::DuplicateStudent { .. } | Cause::DuplicateAnswer { .. } | Cause::Attempts { .. })
    });
    let attempts = [
        (
            None,
            if is_problem {
                app.say("Choose…", "请选择……")
            } else {
                app.say("the first finished (default)", "首次完成的（默认）")
            },
        ),
        (Some(Attempt::First), app.say("the first finished", "首次完成的")),
        (Some(Attempt::Last), app.say("the last finished", "最后完成的")),
        (Some(Attempt::Best), app.say("the best", "得分最高的")),
    ];
    let attempt = repeats.then(|| {
        pick(
            app.say("Which attempt counts", "采用哪次作答"),
            attempts,
            move || choices.attempt,
            move |attempt| table.choose(|own| own.attempt = attempt),
        )
    });
    let meanings = [
        (None, app.say("Choose…", "请选择……")),
        (Some(Negatives::Zero), app.say("a wrong answer", "答错（倒扣）")),
        (Some(Negatives::Missing), app.say("a missing answer", "缺失")),
    ];
    let negatives = (choices.negatives.is_some() || table.has(|cause| matches!(cause, Cause::NegativeMark { .. })))
        .then(|| {
            pick(
                app.say("A mark below zero is", "负分表示"),
                meanings,
                move || choices.negatives,
                move |meaning| table.choose(|own| own.negatives = meaning),
            )
        });
    let stray = is_problem && table.with(|sheet| sheet.error().is_none()).unwrap_or(false);
    view! { <div class="row">{attempt}{negatives}{stray.then(|| owner(table))}</div> }.into_any()
}

fn owner(Table { app, title }: Table) -> AnyView {
    let names = app.checked.read_untracked().iter().map(|checked| checked.paper.subject.clone()).collect::<Vec<_>>();
    let options = names.into_iter().enumerate().map(|(at, name)| (Some(Some(at)), name));
    let ends = [
        (None, app.say("Choose…", "请选择……").to_owned()),
        (Some(None), app.say("a subject of its own", "单独作为一个学科").to_owned()),
    ];
    let current = move || {
        app.assembly.read().subjects.iter().position(|subject| subject.sheets.contains(&title.get_value())).map(Some)
    };
    let assign = move |subject: Option<Option<usize>>| {
        subject.into_iter().for_each(|subject| app.assign(&title.get_value(), subject))
    };
    pick(app.say("This file belongs to", "此文件属于"), ends.into_iter().chain(options), current, assign)
}

fn columns(table: Table) -> AnyView {
    let app = table.app;
    let all = Memo::new(move |_| table.with(|sheet| sheet.columns.clone()).unwrap_or_default());
    let pages = Pages::new(40, move || all.read().len());
    let range = Memo::new(move |_| pages.range());
    let row = move |at: usize| {
        let column = move || {
            all.read().get(at).cloned().unwrap_or(Column {
                place: 0,
                heading: String::new(),
                role: LEFT_OUT,
                examples: Vec::new(),
            })
        };
        let letters = Cell::letters(untrack(column).place);
        let roles = ROLES.map(|role| (role, notes::role(role, app.lang())));
        let set = move |role| table.choose(|own| own.roles.extend([(at as u32, role)]));
        let reason = move || if let Role::Ignored(why) = column().role { notes::reason(why, app.lang()) } else { "" };
        view! {
            <tr>
                <td class="muted">{letters.clone()}</td>
                <th scope="row">{phrase(move || words::short(&column().heading, 60))}</th>
                <td class="muted">{phrase(move || column().examples.join(" · "))}</td>
                <td class="bare">{pick(tr!(app.lang(), "Role of column {letters}", "{letters} 列的用途"), roles, move || column().role, set)}</td>
                <td class="muted">{phrase(reason)}</td>
            </tr>
        }
    };
    let headings = [
        app.say("Column", "列"),
        app.say("Heading", "表头"),
        app.say("Examples", "示例"),
        app.say("Read as", "用途"),
        app.say("Why", "原因"),
    ];
    view! {
        <div class="row">{owner(table)}{button(app.say("Reset the columns", "恢复默认列设置"), "quiet", move || table.choose(|own| own.roles.clear()))}</div>
        <div class="scroll">
            <table class="plain">
                <thead><tr>{headings.map(|heading| view! { <th scope="col">{heading}</th> })}</tr></thead>
                <tbody>{live(move || range.get().map(|at| untrack(|| row(at))).collect_view().into_any())}</tbody>
            </table>
        </div>
        {pages.controls(app)}
    }
    .into_any()
}
