//! The table for tagging questions from the keyboard, and for their maxima and keys.

use std::collections::BTreeSet;

use leptos::{ev, prelude::*};
use tlcd::{
    exam::{Question, QuestionEdit, tagging},
    report::words,
    tr,
};
use web_sys::HtmlInputElement;

use super::Open;
use crate::{
    platform,
    views::parts::{Pages, field, tick},
};

#[derive(Clone, Copy)]
struct Editor {
    open: Open,
    /// Questions that take the same tags as whichever of them is typed in.
    selected: RwSignal<BTreeSet<usize>>,
}

impl Editor {
    fn question(self, place: usize) -> Question {
        self.open.paper().questions.get(place).cloned().unwrap_or_default()
    }

    fn edit(self, places: &[usize], change: impl Fn(&mut QuestionEdit)) {
        self.open.app.edit(self.open.at, |own, paper| {
            places.iter().for_each(|&place| change(own.question(&paper.questions[place].label)))
        });
    }

    /// Takes what is typed for a question, and returns the last question that it went to.
    fn commit(self, place: usize, text: &str) -> usize {
        let selected = self.selected.get_untracked();
        let places: Vec<usize> = if selected.contains(&place) { selected.into_iter().collect() } else { vec![place] };
        // A tag file's names may hold the very signs that divide a typed list.
        let own = untrack(|| self.question(place)).concepts;
        let concepts = if own.join("; ") == text { own.clone() } else { tagging::parse_list(text) };
        if concepts != own || places.len() > 1 {
            self.edit(&places, |edit| edit.concepts = Some(concepts.clone()));
        }
        if places.len() > 1 {
            self.selected.write().clear();
        }
        places[places.len() - 1]
    }

    /// Completes the name being typed as a spreadsheet does, with the added part selected.
    fn complete(self, input: &HtmlInputElement) {
        let text = input.value();
        let length = |text: &str| text.encode_utf16().count() as u32;
        if input.selection_start() == Ok(Some(length(&text)))
            && let Some(whole) = tagging::complete(&text, &untrack(|| self.open.paper()).concepts())
        {
            input.set_value(&whole);
            let _ = input.set_selection_range(length(&text), length(&whole));
        }
    }

    fn key(self, place: usize, event: &ev::KeyboardEvent) {
        let input: HtmlInputElement = event_target(event);
        let (command, above) = (event.ctrl_key() || event.meta_key(), place.saturating_sub(1));
        let next = match event.key().as_str() {
            _ if event.is_composing() => return,
            "ArrowDown" | "ArrowUp" if event.shift_key() => {
                let next = if event.key() == "ArrowUp" {
                    above
                } else {
                    (place + 1).min(untrack(|| self.open.paper()).questions.len() - 1)
                };
                self.selected.write().extend([place, next]);
                next
            }
            "Enter" => self.commit(place, &input.value()) + 1,
            "ArrowDown" => place + 1,
            "ArrowUp" => above,
            "d" if command => self.commit(place, &untrack(|| self.question(above)).concepts.join("; ")) + 1,
            "z" if command && input.value() == untrack(|| self.question(place)).concepts.join("; ") => {
                self.open.app.undo();
                place
            }
            "Escape" => {
                self.selected.write().clear();
                input.set_value(&untrack(|| self.question(place)).concepts.join("; "));
                place
            }
            _ => return,
        };
        event.prevent_default();
        platform::focus(&format!("concepts-{next}"));
    }

    fn paste(self, place: usize, event: &ev::ClipboardEvent) {
        let text =
            event.clipboard_data().and_then(|clipboard| clipboard.get_data("text/plain").ok()).unwrap_or_default();
        if text.trim().contains(['\n', '\t']) {
            event.prevent_default();
            self.open.app.edit(self.open.at, |own, paper| tagging::paste(own, paper, place, &text));
        }
    }
}

pub(super) fn table(open: Open) -> AnyView {
    let (app, editor) = (open.app, Editor { open, selected: RwSignal::default() });
    let pages = Pages::new(60, move || open.paper().questions.len());
    let keyed = Memo::new(move |_| open.paper().questions.iter().any(|question| question.has_choices));
    let rows = move || {
        let (paper, keyed) = (open.paper(), keyed.get());
        pages
            .range()
            .filter_map(|place| Some((place, paper.questions.get(place)?.label.clone(), keyed)))
            .collect::<Vec<_>>()
    };
    view! {
        <section class="card">
            <div class="row spread">
                <h2>{app.say("Questions and their concepts", "试题与知识点")}</h2>
                <button type="button" disabled=move || app.history.read().is_empty() on:click=move |_| app.undo()>{app.say("Undo", "撤销")}</button>
            </div>
            <p class="muted small">{app.say(
                "Type a concept and press Enter. Put a semicolon between two. Ctrl+D copies the one above. To tag several at once, tick them or use Shift+↓. You can paste a column from a spreadsheet.",
                "输入知识点后按回车，多个知识点用分号隔开。Ctrl+D 复制上一行。勾选多道题或按 Shift+↓ 可批量标注，也可以从表格中粘贴一整列。",
            )}</p>
            <div class="scroll">
                <table class="plain editor">
                    <thead><tr>
                        <th scope="col">{app.say("Question", "试题")}</th>
                        <th scope="col">{app.say("Concepts", "知识点")}</th>
                        <th scope="col">{app.say("Out of", "满分")}</th>
                        {move || keyed.get().then(|| view! { <th scope="col">{app.say("Key", "答案")}</th> })}
                        <th scope="col">{app.say("Drop", "剔除")}</th>
                    </tr></thead>
                    <tbody><For each=rows key=Clone::clone children=move |(place, label, keyed)| row(editor, place, &label, keyed)/></tbody>
                </table>
            </div>
            {pages.controls(app)}
        </section>
    }
    .into_any()
}

fn row(editor: Editor, place: usize, label: &str, keyed: bool) -> AnyView {
    let (language, label) = (editor.open.app.lang(), words::short(label, 50));
    let question = Memo::new(move |_| editor.question(place));
    let is_selected = move || editor.selected.read().contains(&place);
    let select = move |on: bool| {
        editor
            .selected
            .update(|selected| if on { selected.extend([place]) } else { selected.retain(|&other| other != place) });
    };
    let typed = move |event: web_sys::Event| {
        if js_sys::Reflect::get(&event, &"inputType".into()).is_ok_and(|kind| kind == "insertText") {
            editor.complete(&event_target(&event));
        }
    };
    let left = move |event: ev::FocusEvent| {
        let text = event_target_value(&event);
        if question.try_get_untracked().is_some_and(|question| question.concepts.join("; ") != text) {
            editor.commit(place, &text);
        }
    };
    let select_all = |event: ev::FocusEvent| event_target::<HtmlInputElement>(&event).select();
    let set_max = move |text: String| editor.edit(&[place], |edit| edit.max = platform::number(&text));
    let set_key = move |text: String| editor.edit(&[place], |edit| edit.key = Some(text.clone()));
    let key = keyed.then(|| {
        let input = question.read_untracked().has_choices.then(|| {
            field(
                tr!(language, "Key of {label}", "{label} 的答案"),
                "text",
                move || question.get().key.unwrap_or_default(),
                set_key,
            )
        });
        view! { <td class="bare narrow">{input}</td> }
    });
    view! {
        <tr class:selected=is_selected class:dropped=move || question.read().dropped>
            <th scope="row">{tick(label.clone(), is_selected, select)}</th>
            <td class="wide">
                <input
                    id=format!("concepts-{place}")
                    aria-label=tr!(language, "Concepts of {label}", "{label} 的知识点")
                    autocomplete="off"
                    prop:value=move || question.read().concepts.join("; ")
                    on:focus=select_all
                    on:input=typed
                    on:compositionend=move |event| editor.complete(&event_target(&event))
                    on:keydown=move |event| editor.key(place, &event)
                    on:paste=move |event| editor.paste(place, &event)
                    on:blur=left
                />
            </td>
            <td class="bare narrow" class:guessed=move || question.read().max_is_guessed()>
                {field(tr!(language, "Maximum of {label}", "{label} 的满分"), "text", move || words::number(question.read().max()), set_max)}
            </td>
            {key}
            <td class="bare">{tick(tr!(language, "Drop {label}", "剔除 {label}"), move || question.read().dropped, move |on| editor.edit(&[place], |edit| edit.dropped = on))}</td>
        </tr>
    }
    .into_any()
}
