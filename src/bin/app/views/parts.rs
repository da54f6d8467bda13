//! Controls that several views use.

use std::ops::Range;

use leptos::prelude::*;
use tlcd::{
    exam::{Note, Weight},
    report::notes,
    tr,
};

use crate::{route::View, state::App};

pub fn button(label: impl Into<String>, class: &'static str, action: impl Fn() + 'static) -> AnyView {
    fn build(label: String, class: &'static str, action: Box<dyn Fn()>) -> AnyView {
        view! { <button type="button" class=class on:click=move |_| action()>{label}</button> }.into_any()
    }
    build(label.into(), class, Box::new(action))
}

pub fn link(view: View, numbers: &[usize], label: impl Into<String>) -> AnyView {
    view! { <a href=view.href(numbers)>{label.into()}</a> }.into_any()
}

/// Markup from the library's `report` module, which escapes whatever comes from the user.
pub fn markup(markup: maud::Markup) -> AnyView {
    view! { <div inner_html=markup.into_string()></div> }.into_any()
}

/// A part of the page that is built again whenever what it reads changes.
pub fn live(build: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let build: Box<dyn Fn() -> AnyView + Send + Sync> = Box::new(build);
    (move || build()).into_any()
}

/// Text that follows whatever it reads. Boxing it keeps the page to one copy of the code that does.
pub fn phrase<T: Into<String>>(text: impl Fn() -> T + Send + Sync + 'static) -> AnyView {
    fn build(text: Box<dyn Fn() -> String + Send + Sync>) -> AnyView {
        (move || text()).into_any()
    }
    build(Box::new(move || text().into()))
}

pub fn nothing() -> AnyView {
    ().into_any()
}

/// A list to choose from. `chosen` gives the position of the current choice.
pub fn choice(
    label: impl Into<String>,
    options: Vec<String>,
    chosen: impl Fn() -> usize + Send + Sync + 'static,
    choose: impl Fn(usize) + 'static,
) -> AnyView {
    fn build(label: String, options: Vec<String>, chosen: Signal<usize>, choose: Box<dyn Fn(usize)>) -> AnyView {
        // A district has thousands of classes, and one piece of markup is far quicker than a view for each.
        let options = maud::html! { @for (at, text) in options.iter().enumerate() { option value=(at) { (text) } } };
        view! {
            <label class="field">
                <span>{label.clone()}</span>
                <select
                    aria-label=label
                    inner_html=options.into_string()
                    prop:selectedIndex=chosen
                    on:change=move |event| event_target_value(&event).parse().into_iter().for_each(&choose)
                ></select>
            </label>
        }
        .into_any()
    }
    build(label.into(), options, Signal::derive(chosen), Box::new(choose))
}

/// A list of named values to choose from.
pub fn pick<T: Clone + PartialEq + Send + Sync + 'static>(
    label: impl Into<String>,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
    current: impl Fn() -> T + Send + Sync + 'static,
    choose: impl Fn(T) + 'static,
) -> AnyView {
    let (values, names): (Vec<T>, _) = options.into_iter().map(|(value, name)| (value, name.into())).unzip();
    let known = values.clone();
    let chosen = move || {
        let current = current();
        known.iter().position(|value| *value == current).unwrap_or(0)
    };
    choice(label, names, chosen, move |at| choose(values[at].clone()))
}

/// A box whose text is taken when the user leaves it or presses Enter.
pub fn field(
    label: impl Into<String>,
    kind: &'static str,
    value: impl Fn() -> String + Send + Sync + 'static,
    set: impl Fn(String) + 'static,
) -> AnyView {
    fn build(label: String, kind: &'static str, value: Signal<String>, set: Box<dyn Fn(String)>) -> AnyView {
        let change = move |event: web_sys::Event| {
            let input: web_sys::HtmlInputElement = event_target(&event);
            set(input.value().trim().to_owned());
            // Text that was refused must not stay as if it had been taken.
            if let Some(value) = value.try_get_untracked() {
                input.set_value(&value);
            }
        };
        view! { <label class="field"><span>{label}</span><input type=kind step="any" autocomplete="off" spellcheck="false" prop:value=value on:change=change/></label> }.into_any()
    }
    build(label.into(), kind, Signal::derive(value), Box::new(set))
}

pub fn tick(
    label: impl Into<String>,
    checked: impl Fn() -> bool + Send + Sync + 'static,
    set: impl Fn(bool) + 'static,
) -> AnyView {
    fn build(label: String, checked: Signal<bool>, set: Box<dyn Fn(bool)>) -> AnyView {
        view! { <label class="tick"><input type="checkbox" prop:checked=checked on:change=move |event| set(event_target_checked(&event))/><span>{label}</span></label> }.into_any()
    }
    build(label.into(), Signal::derive(checked), Box::new(set))
}

/// A box that searches as the user types. The browser is told not to keep what is typed.
pub fn search(label: &'static str, text: RwSignal<String>) -> AnyView {
    view! { <label class="field"><span>{label}</span><input type="search" autocomplete="off" spellcheck="false" bind:value=text/></label> }.into_any()
}

/// Links to the same view for each subject.
pub fn subject_tabs(app: App, view: View, names: Vec<String>, current: Memo<usize>) -> AnyView {
    let tab = |(at, name): (usize, String)| view! { <a href=view.href(&[at]) aria-current=move || (current.get() == at).then_some("true")>{name}</a> };
    view! { <nav class="pills" aria-label=app.say("Subjects", "学科")>{names.into_iter().enumerate().map(tab).collect_view()}</nav> }.into_any()
}

/// Shows a long list a page at a time, so that no view grows with the data.
#[derive(Clone, Copy)]
pub struct Pages {
    page: RwSignal<usize>,
    size: usize,
    count: Memo<usize>,
}

impl Pages {
    pub fn new(size: usize, count: impl Fn() -> usize + Send + Sync + 'static) -> Self {
        Self { page: RwSignal::new(0), size, count: Memo::new(move |_| count()) }
    }

    pub fn range(self) -> Range<usize> {
        let first = self.page.get().min(self.count.get().saturating_sub(1) / self.size) * self.size;
        first..self.count.get().min(first + self.size)
    }

    pub fn controls(self, app: App) -> AnyView {
        let turn =
            move |by: isize| self.page.set((untrack(|| self.range()).start / self.size).saturating_add_signed(by));
        let place = move || {
            tr!(
                app.lang(),
                "{}–{} of {}",
                "第 {}–{} 项，共 {} 项",
                self.range().start + 1,
                self.range().end,
                self.count.get()
            )
        };
        view! {
            <div class="pager" hidden=move || { self.count.get() <= self.size }>
                <button type="button" disabled=move || self.range().start == 0 on:click=move |_| turn(-1)>{app.say("Previous", "上一页")}</button>
                <span class="muted">{phrase(place)}</span>
                <button type="button" disabled=move || self.range().end == self.count.get() on:click=move |_| turn(1)>{app.say("Next", "下一页")}</button>
            </div>
        }
        .into_any()
    }
}

pub fn note_list<'a>(app: App, list: impl IntoIterator<Item = &'a Note>) -> AnyView {
    let item = |note: &Note| {
        let class = match note.cause.weight() {
            Weight::Error => "error",
            Weight::Warning => "warning",
            Weight::Info => "info",
        };
        view! { <li class=class>{notes::sentence(note, app.lang())}</li> }
    };
    view! { <ul class="notes">{list.into_iter().take(300).map(item).collect_view()}</ul> }.into_any()
}

/// What a view shows when an earlier step has not been done.
pub fn empty(app: App, text: &'static str) -> AnyView {
    let next = if app.sound().is_empty() {
        link(View::Files, &[], app.say("Add exam files", "添加考试文件"))
    } else {
        diagnose_button(app)
    };
    view! { <section class="card empty"><p>{text}</p>{next}</section> }.into_any()
}

pub fn diagnose_button(app: App) -> AnyView {
    let start = move |_| {
        View::Diagnose.open(&[]);
        app.diagnose();
    };
    let blocked = move || app.is_reading() || app.sound().is_empty() || app.job.read().is_some();
    view! { <button type="button" class="primary large" disabled=blocked on:click=start>{app.say("Diagnose", "开始诊断")}</button> }.into_any()
}
