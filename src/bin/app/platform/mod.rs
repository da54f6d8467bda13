//! What the page needs from the browser.

pub mod offline;
pub mod pool;
pub mod store;
mod worker;

use gloo::{
    file::{Blob, ObjectUrl},
    timers::{callback::Timeout, future::TimeoutFuture},
};
use leptos::prelude::document;

use wasm_bindgen::prelude::*;
use web_sys::HtmlAnchorElement;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_at_random(bytes: &mut [u8]);
}

pub fn secret() -> [u8; 32] {
    let mut bytes = [0; 32];
    fill_at_random(&mut bytes);
    bytes
}

pub fn download((name, contents): (String, Blob)) {
    let url = ObjectUrl::from(contents);
    let link: HtmlAnchorElement = document().create_element("a").expect("`a` is a tag").unchecked_into();
    link.set_href(&url);
    link.set_download(&name);
    link.click();
    // The browser reads the address after the click returns.
    Timeout::new(60_000, move || drop(url)).forget();
}

/// A property, if the browser has it.
fn property(object: &JsValue, name: &str) -> Option<JsValue> {
    js_sys::Reflect::get(object, &name.into()).ok().filter(|value| !value.is_undefined() && !value.is_null())
}

pub fn focus(id: &str) {
    if let Some(element) = document().get_element_by_id(id) {
        let _ = element.unchecked_into::<web_sys::HtmlElement>().focus();
    }
}

/// A number as the user typed it. The browser reads it, so the page need not fetch a parser.
pub fn number(text: &str) -> Option<f32> {
    let number = JsValue::from(text.replace(',', ".")).unchecked_into_f64() as f32;
    (number.is_finite() && !text.is_empty()).then_some(number)
}

/// Ends the current task, so that the page can respond before more work is done.
pub async fn breathe() {
    TimeoutFuture::new(0).await;
}
