//! The service worker, which keeps the app's own files for use without a network.

use js_sys::Promise;
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::property;

/// Only secure origins have service workers.
fn container() -> Option<web_sys::ServiceWorkerContainer> {
    property(&window().navigator(), "serviceWorker").map(JsCast::unchecked_into)
}

pub fn install() {
    if let Some(container) = container() {
        // Where that is refused, the page still works while there is a network.
        wasm_bindgen_futures::spawn_local(async move { drop(JsFuture::from(container.register("sw.js")).await) });
    }
}

async fn copies() -> Vec<String> {
    let Ok(caches) = window().caches() else { return Vec::new() };
    let Some(keys) = property(&window(), "caches").map(|_| caches.keys()) else { return Vec::new() };
    let names = JsFuture::from(keys).await.map(|names| js_sys::Array::from(&names).to_vec()).unwrap_or_default();
    names.iter().filter_map(JsValue::as_string).filter(|name| name.starts_with("tlcd ")).collect()
}

pub async fn is_ready() -> bool {
    !copies().await.is_empty()
}

pub async fn erase() -> Result<(), JsValue> {
    if let Some(container) = container() {
        let registration = JsFuture::from(container.get_registration()).await?;
        if let Some(unregister) = property(&registration, "unregister") {
            JsFuture::from(
                unregister.unchecked_into::<js_sys::Function>().call0(&registration)?.unchecked_into::<Promise>(),
            )
            .await?;
        }
    }
    for name in copies().await {
        JsFuture::from(window().caches()?.delete(&name)).await?;
    }
    Ok(())
}
