//! The first screen: adding files, and what was found in them.

use leptos::{ev, prelude::*};
use tlcd::{
    exam::{Cause, Note, Paper, Weight},
    report::Language,
    tr,
};
use web_sys::{FileList, HtmlInputElement};

use super::{
    check::sheet,
    parts::{Pages, button, diagnose_button, link, live, note_list, nothing, phrase},
};
use crate::{
    platform,
    route::View,
    state::{App, Entry},
};

pub fn add_all(app: App, list: FileList) {
    app.add(
        (0..list.length())
            .filter_map(|at| list.get(at))
            .map(|file| (file.name(), web_sys::Blob::from(file).into()))
            .collect(),
    );
}

pub fn page(app: App) -> AnyView {
    let pasting = window_event_listener(ev::paste, move |event| {
        let typing = document()
            .active_element()
            .is_some_and(|element| element.matches("input:not([type=file])").unwrap_or(false));
        let Some(clipboard) = event.clipboard_data().filter(|_| !typing) else { return };
        match (clipboard.get_data("text/plain").ok().filter(|text| !text.trim().is_empty()), clipboard.files()) {
            (Some(text), _) => app.add_pasted(&text),
            (None, Some(list)) => add_all(app, list),
            (None, None) => {}
        }
    });
    on_cleanup(move || pasting.remove());
    let chosen = move |event: web_sys::Event| {
        let input: HtmlInputElement = event_target(&event);
        input.files().into_iter().for_each(|list| add_all(app, list));
        input.set_value("");
    };
    let empty = Memo::new(move |_| app.is_empty());
    let try_sample = move || app.with_sample(move |file| app.add(vec![file]));
    view! {
        <section class="hero" class:compact=move || !empty.get()>
            <h1>{app.say("See what each student has mastered", "看清每个学生掌握了什么")}</h1>
            <p class="lead">{app.say(
                "Add the marks from an exam. In seconds you have each student’s and each class’s concepts, what to teach again, and reports to print. Nothing leaves this device.",
                "添加考试的小题分，几秒钟即可看到每个学生和班级的知识点掌握情况、重讲建议和可打印的报告。数据不会离开本机。",
            )}</p>
            <label class="drop">
                <input type="file" multiple on:change=chosen/>
                <strong>{app.say("Choose exam files, or drop them here", "选择考试文件，或拖放到这里")}</strong>
                <span class="muted">{app.say(
                    "Excel, CSV or a zip of them, or a saved project. You can also paste cells from a spreadsheet.",
                    "支持 Excel、CSV、压缩包和已保存的项目，也可以直接粘贴表格中的单元格。",
                )}</span>
            </label>
            <div class="row centred" hidden=move || !empty.get()>
                {button(app.say("Try a sample school", "试用示例学校"), "primary large", try_sample)}
                {button(app.say("Download its files as templates", "下载示例文件作为模板"), "quiet", move || app.with_sample(platform::download))}
            </div>
        </section>
        {live(move || if empty.get() { guide(app) } else { found(app) })}
    }
    .into_any()
}

fn guide(app: App) -> AnyView {
    let point = |title: &'static str, text: &'static str| view! { <section><h2>{title}</h2><p class="muted">{text}</p></section> };
    view! {
        <div class="guide">
            {point(app.say("Use the files you have", "现成的文件即可"), app.say(
                "Your own mark sheet, or an export from Moodle, Canvas, Google or Microsoft Forms, Gradescope, ZipGrade or Blackboard. It needs a mark for each question.",
                "自制的成绩表、小题分表和双向细目表，或 Moodle、Canvas 等平台的导出文件均可，只需包含每道题的得分。",
            ))}
            {point(app.say("Name each question’s concept", "标注每道题的知识点"), app.say(
                "A topic row in the sheet is enough, or type them in at the Check step. Without them you still get overall levels and question analysis.",
                "表中有一行知识点即可，也可以在“核对”步骤中输入。没有知识点时仍可得到总体水平和试题分析。",
            ))}
            {point(app.say("Add more subjects", "加入更多学科"), app.say(
                "What one paper shows about a student sharpens the diagnosis of another, above all of a short one.",
                "一份试卷反映的学生情况能让另一份的诊断更准确，对题量少的试卷尤其有用。",
            ))}
        </div>
    }
    .into_any()
}

pub fn describe(paper: &Paper, language: Language) -> String {
    let mut parts = vec![language.students(paper.students.len()), language.questions(paper.kept().count())];
    parts.push(match paper.concepts().len() {
        0 => language.pick("no concepts yet", "尚无知识点").to_owned(),
        count => language.concepts(count),
    });
    parts.extend((!paper.absent.is_empty()).then(|| tr!(language, "{} absent", "{} 人缺考", paper.absent.len())));
    parts.join(" · ")
}

fn found(app: App) -> AnyView {
    let subjects = move || {
        let (assembly, checked) = (app.assembly.get(), app.checked.get());
        let row = |(at, (subject, checked)): (usize, (&tlcd::exam::Subject, &crate::state::Checked))| {
            let serious = |note: &&Note| {
                note.cause.weight() < Weight::Info || matches!(note.cause, Cause::Merged { .. } | Cause::ReadAsTags)
            };
            let untagged = checked.paper.concepts().is_empty() && app.calibration.read().is_none();
            view! {
                <li>
                    <div class="row spread">
                        <div><strong>{checked.paper.subject.clone()}</strong>" "<span class="muted">{describe(&checked.paper, app.lang())}</span></div>
                        {link(View::Check, &[at], if untagged { app.say("Add concepts", "添加知识点") } else { app.say("Check", "核对") })}
                    </div>
                    {note_list(app, checked.notes.iter().chain(&subject.notes).filter(serious).take(4))}
                </li>
            }
        };
        assembly.subjects.iter().zip(checked.iter()).enumerate().map(row).collect_view().into_any()
    };
    let problems = Memo::new(move |_| app.assembly.read().problems.clone());
    let problem = move |note: Note| {
        let fixable = untrack(|| app.sheet(&note.file)).is_some_and(|sheet| !sheet.columns.is_empty());
        view! { <li>{note_list(app, [&note])}{fixable.then(|| sheet::preview(app, note.file.clone(), note.is_error()))}</li> }
    };
    let problem_pages = Pages::new(20, move || problems.read().len());
    let pages = Pages::new(50, move || app.files.read().len());
    let listed = move || {
        let row = |(name, entry): (&String, &Entry)| (name.clone(), entry.reading, entry.locked);
        app.files.read().get_range(pages.range()).into_iter().flatten().map(row).collect::<Vec<_>>()
    };
    let start_again = move || {
        if app.may_discard() {
            app.clear();
        }
    };
    view! {
        <section class="card">
            <div class="row spread">
                <h2>{phrase(move || if app.is_reading() { app.say("Reading…", "正在读取……") } else { app.say("Subjects", "学科") })}</h2>
                {diagnose_button(app)}
            </div>
            <ul class="list problems">{live(move || problems.read()[problem_pages.range()].iter().cloned().map(problem).collect_view().into_any())}</ul>
            {problem_pages.controls(app)}
            <ul class="list subjects">{live(subjects)}</ul>
        </section>
        <section class="card">
            <div class="row spread"><h2>{app.say("Files", "文件")}</h2>{button(app.say("Start again", "重新开始"), "quiet", start_again)}</div>
            <ul class="list">
                <For each=listed key=Clone::clone children=move |(name, reading, locked)| file_row(app, name, reading, locked)/>
                {live(move || stored_rows(app))}
            </ul>
            {pages.controls(app)}
        </section>
    }
    .into_any()
}

fn removable(app: App, name: String, extra: AnyView, remove: impl Fn() + 'static) -> AnyView {
    let label = tr!(app.lang(), "Remove {name}", "移除 {name}");
    view! { <li class="row spread"><span class="name">{name}</span>{extra}<button class="quiet" aria-label=label on:click=move |_| remove()>{app.say("Remove", "移除")}</button></li> }.into_any()
}

fn file_row(app: App, name: String, reading: bool, locked: bool) -> AnyView {
    let (name, passphrase) = (StoredValue::new(name), RwSignal::new(String::new()));
    let unlock = move |event: ev::SubmitEvent| {
        event.prevent_default();
        app.read(vec![name.get_value()], Some(passphrase.get_untracked()));
    };
    let extra = match (reading, locked) {
        (true, _) => view! { <span class="muted">{app.say("reading…", "读取中……")}</span> }.into_any(),
        (_, true) => view! {
            <form class="row" on:submit=unlock>
                <input hidden autocomplete="username" value="tlcd project"/>
                <label class="field inline"><span>{app.say("Passphrase", "口令")}</span><input type="password" autocomplete="current-password" bind:value=passphrase/></label>
                <button class="primary">{app.say("Open", "打开")}</button>
            </form>
        }
        .into_any(),
        _ => nothing(),
    };
    removable(app, name.get_value(), extra, move || app.remove(&name.get_value()))
}

/// What came from a project or a calibration, and so has no file on the page.
fn stored_rows(app: App) -> AnyView {
    let subject = |(at, subject): (usize, &tlcd::exam::Subject)| {
        removable(
            app,
            tr!(app.lang(), "{} (from the project)", "{}（来自项目）", subject.paper.subject),
            nothing(),
            move || {
                app.saved.write().remove(at);
                app.removed();
            },
        )
    };
    let calibration = app.calibration.get().map(|calibration| {
        let names = app.lang().list(calibration.papers.iter().map(|paper| &paper.subject), 8);
        removable(
            app,
            tr!(app.lang(), "Calibration for {names}: marks are diagnosed against it", "{names}的标定：将据此诊断成绩"),
            nothing(),
            move || {
                app.calibration.set(None);
                app.revise();
            },
        )
    });
    app.saved.read().iter().enumerate().map(subject).chain(calibration).collect_view().into_any()
}
