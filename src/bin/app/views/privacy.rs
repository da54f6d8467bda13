//! Saving the project, and everything that the browser stores.

use leptos::{ev, prelude::*, task::spawn_local};
use tlcd::tr;

use super::parts::{button, live, phrase, tick};
use crate::{
    platform::offline,
    state::{App, memory},
};

pub fn page(app: App) -> AnyView {
    view! {
        <h1>{app.say("Save and privacy", "保存与隐私")}</h1>
        <p class="lead">{app.say(
            "This page sends nothing anywhere. Your files are read and diagnosed on this device, and are forgotten when you close the tab unless you save or keep them.",
            "本页不会向任何地方发送数据。文件的读取和诊断都在本机完成；除非您保存或保留，关闭标签页后即被清除。",
        )}</p>
        <div class="cards">{saving(app)}{stored(app)}</div>
    }
    .into_any()
}

fn saving(app: App) -> AnyView {
    let (passphrase, again) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let differ = move || passphrase.get() != again.get();
    let save = move |event: ev::SubmitEvent| {
        event.prevent_default();
        app.save(Some(passphrase.get_untracked()).filter(|passphrase| !passphrase.is_empty()));
    };
    let secret = |label: &'static str, text: RwSignal<String>| view! { <label class="field"><span>{label}</span><input type="password" autocomplete="new-password" bind:value=text/></label> };
    let status = move || match (app.assembly.read().subjects.is_empty(), app.changes.get() == app.changes_saved.get()) {
        (true, _) => app.say("There is nothing to save yet.", "还没有可保存的内容。"),
        _ if differ() => app.say("The two passphrases differ.", "两次输入的口令不一致。"),
        (_, true) => app.say("Everything is saved.", "全部已保存。"),
        (_, false) => app.say("There are unsaved changes.", "有尚未保存的修改。"),
    };
    view! {
        <form class="card" on:submit=save>
            <input hidden autocomplete="username" value="tlcd project"/>
            <h2>{app.say("Save a project file", "保存项目文件")}</h2>
            <p class="muted">{app.say(
                "It holds the marks, your corrections and tags, the settings and the results. To open it, add it under Files. A lost passphrase cannot be recovered.",
                "项目文件包含成绩、您的修改和标注、设置及结果。在“文件”中添加即可打开。口令遗失后无法找回。",
            )}</p>
            <div class="row">{secret(app.say("Passphrase (optional)", "口令（可选）"), passphrase)}{secret(app.say("Passphrase again", "再次输入口令"), again)}</div>
            <div class="row">
                <button class="primary" disabled=move || differ() || app.assembly.read().subjects.is_empty()>{app.say("Save project", "保存项目")}</button>
                <span class="muted" role="status">{phrase(status)}</span>
            </div>
        </form>
    }
    .into_any()
}

fn stored(app: App) -> AnyView {
    let offline_copy = RwSignal::new(false);
    let refresh = move || {
        spawn_local(async move {
            offline_copy.try_set(offline::is_ready().await);
        });
    };
    refresh();
    let inventory = move || {
        let (papers, language) = (memory::papers(), app.lang());
        let concepts: indexmap::IndexSet<_> =
            papers.iter().flat_map(|paper| &paper.edits).flat_map(|(_, edit)| edit.concepts.iter().flatten()).collect();
        let tags = if concepts.is_empty() { String::new() } else { format!(" ({})", language.list(concepts, 8)) };
        let kept = app.keep.get() || crate::platform::store::get("keep") == Some(true);
        let facts = [
            (
                app.say("Students’ data", "学生数据"),
                if kept {
                    app.say("the whole project, not encrypted", "整个项目，未加密")
                } else {
                    app.say("none", "无")
                }
                .to_owned(),
            ),
            (
                app.say("Tags and maxima", "标注和满分"),
                tr!(language, "papers: {}{tags}", "{} 份试卷{tags}", papers.len()),
            ),
            (app.say("Column choices", "列设置"), tr!(language, "tables: {}", "{} 张表", memory::columns().len())),
            (
                app.say("The app, for offline use", "离线使用的程序文件"),
                if offline_copy.get() { app.say("stored", "已存储") } else { app.say("not stored", "未存储") }
                    .to_owned(),
            ),
        ];
        facts.map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).into_any()
    };
    let erase = move || {
        spawn_local(async move {
            app.erase().await;
            refresh();
        });
    };
    view! {
        <section class="card">
            <h2>{app.say("Stored in this browser", "此浏览器中存储的内容")}</h2>
            <dl class="facts stored">{live(inventory)}</dl>
            <p>{tick(app.say("Keep on this device", "保留在本机"), move || app.keep.get(), move |keep| spawn_local(app.set_keep(keep)))}</p>
            <p class="muted">{app.say(
                "The project then reopens by itself, for anyone who uses this browser. Leave it off on a shared computer.",
                "开启后，任何使用此浏览器的人打开本页都会看到该项目。公用电脑请勿开启。",
            )}</p>
            {button(app.say("Erase everything stored", "清除全部存储内容"), "danger", erase)}
        </section>
    }
    .into_any()
}
