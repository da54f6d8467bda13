//! Finding a student, and their page.

use leptos::prelude::*;
use tlcd::{
    exam::{Paper, Roster, Student},
    report::student,
    tr,
};

use super::Scene;
use crate::{
    route::View,
    views::parts::{button, live, nothing, search},
};

const LISTED: usize = 24;

/// A person that a search found: their number in the roster, and a subject and seat of theirs.
pub struct Found<'a> {
    pub person: usize,
    pub place: [usize; 2],
    pub student: &'a Student,
}

/// The first people whose name, id or class has every word of the search in it.
pub fn find<'a>(papers: &[&'a Paper], roster: &Roster, text: &str, most: usize) -> Vec<Found<'a>> {
    let words: Vec<String> = text.split_whitespace().map(tlcd::exam::fold).collect();
    let matches = |student: &Student| {
        let all = [&student.name, &student.id, &student.class].map(|part| tlcd::exam::fold(part));
        words.iter().all(|word| all.iter().any(|part| part.contains(word)))
    };
    let each = roster.people.iter().enumerate().filter_map(|(person, own)| {
        let seats = own.seats.iter().enumerate().filter_map(|(at, seat)| Some([at, (*seat)? as usize]));
        let place = seats.min_by_key(|&[at, seat]| papers[at].students[seat].name.is_empty())?;
        Some(Found { person, place, student: &papers[place[0]].students[place[1]] })
    });
    each.filter(|found| matches(found.student)).take(most).collect()
}

pub(super) fn page(scene: Scene) -> AnyView {
    let (app, text) = (scene.app, RwSignal::new(String::new()));
    let person = Memo::new(move |_| {
        let (route, shown) = (app.route.get(), scene.shown.get_value());
        shown
            .roster
            .person_at
            .get(route.subject?)?
            .get(route.item?)
            .map(|&person| shown.roster.people[person as usize].clone())
    });
    Effect::new(move || {
        person.track();
        text.set(String::new());
    });
    let list = move || {
        if person.read().is_some() && text.read().is_empty() {
            return nothing();
        }
        let shown = scene.shown.get_value();
        let papers: Vec<&Paper> = shown.results.subjects.iter().map(|subject| &*subject.paper).collect();
        let found = find(&papers, &shown.roster, &text.get(), LISTED);
        let entry = |Found { place, student, .. }: &Found<'_>| {
            let details = [if student.called() == student.id { "" } else { &student.id }, &student.class].join(" ");
            view! { <li><a href=View::Students.href(place)>{student.called().to_owned()}<small>{details}</small></a></li> }
        };
        let remark = match found.len() {
            0 => app.say("Nobody who sat a paper matches that.", "没有符合条件的考生。").to_owned(),
            LISTED => tr!(
                app.lang(),
                "The first {LISTED} are shown. Type to narrow the list.",
                "仅显示前 {LISTED} 人，请输入以缩小范围。"
            ),
            _ => String::new(),
        };
        view! { <ul class="people">{found.iter().map(entry).collect_view()}</ul><p class="muted" role="status">{remark}</p> }.into_any()
    };
    let print = move || {
        let pages = untrack(|| scene.with(|context| person.get().map(|person| student::view(context, &person, true))));
        pages.into_iter().for_each(|pages| app.print(pages.into_string()));
    };
    view! {
        <div class="row spread finder">
            {search(app.say("Search by name, id or class", "按姓名、学号或班级查找"), text)}
            <span hidden=move || person.read().is_none()>{button(app.say("Print this student", "打印该生报告"), "", print)}</span>
        </div>
        {live(list)}
        {scene.draw(move |context| person.get().map(|person| student::view(context, &person, false)).unwrap_or_default())}
    }
    .into_any()
}
