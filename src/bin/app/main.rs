//! The page. It owns all state, and leaves every heavy step to Web Workers.

mod platform;
mod route;
mod state;
mod views;

use leptos::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
    if let Some(placeholder) = document().get_element_by_id("loading") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(|| views::Shell(views::ShellProps { app: state::App::start() }));
    platform::offline::install();
}
