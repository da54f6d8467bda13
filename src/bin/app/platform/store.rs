//! The browser's storage: small settings in `localStorage`, and a kept project in IndexedDB.

use futures::channel::oneshot;
use gloo::file::Blob;
use idb::{Database, DatabaseEvent, Factory, ObjectStoreParams, TransactionMode};
use js_sys::{Function, JSON, Object, Promise, Reflect};
use leptos::prelude::window;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

use super::property;

const DATABASE: &str = "tlcd";
const PROJECT: &str = "project";
const PREFIX: &str = "tlcd.";

/// The store is full, blocked or missing.
#[derive(Debug)]
pub struct Refused;

impl From<JsValue> for Refused {
    fn from(_: JsValue) -> Self {
        Self
    }
}

impl From<idb::Error> for Refused {
    fn from(_: idb::Error) -> Self {
        Self
    }
}

fn local() -> Result<web_sys::Storage, Refused> {
    window().local_storage()?.ok_or(Refused)
}

pub fn get<T: DeserializeOwned>(key: &str) -> Option<T> {
    let text = local().ok()?.get_item(&format!("{PREFIX}{key}")).ok()??;
    serde_wasm_bindgen::from_value(JSON::parse(&text).ok()?).ok()
}

pub fn set(key: &str, value: &impl Serialize) -> Result<(), Refused> {
    let value = value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).map_err(JsValue::from)?;
    Ok(local()?.set_item(&format!("{PREFIX}{key}"), &String::from(JSON::stringify(&value)?))?)
}

async fn database() -> Result<Database, Refused> {
    let mut request = Factory::new()?.open(DATABASE, Some(1))?;
    request.on_upgrade_needed(|event| {
        let _ = event.database().map(|database| database.create_object_store(PROJECT, ObjectStoreParams::new()));
    });
    Ok(request.await?)
}

pub async fn put_project(file: &Blob) -> Result<(), Refused> {
    let database = database().await?;
    let write = async {
        let transaction = database.transaction(&[PROJECT], TransactionMode::ReadWrite)?;
        transaction.object_store(PROJECT)?.put(file.as_ref(), Some(&PROJECT.into()))?.await?;
        // A full disk shows only here, as an aborted transaction.
        if transaction.await?.is_committed() { Ok(()) } else { Err(Refused) }
    };
    let written = write.await;
    database.close();
    written
}

pub async fn project() -> Result<Option<Blob>, Refused> {
    let database = database().await?;
    let read = async {
        database
            .transaction(&[PROJECT], TransactionMode::ReadOnly)?
            .object_store(PROJECT)?
            .get(JsValue::from(PROJECT))?
            .await
    };
    let found = read.await;
    database.close();
    Ok(found?.map(|file| file.unchecked_into::<web_sys::Blob>().into()))
}

pub async fn erase_project() -> Result<(), Refused> {
    Ok(Factory::new()?.delete(DATABASE)?.await?)
}

pub async fn erase() -> Result<(), Refused> {
    let storage = local()?;
    for key in Object::keys(&storage).iter().filter_map(|key| key.as_string()).filter(|key| key.starts_with(PREFIX)) {
        storage.remove_item(&key)?;
    }
    erase_project().await?;
    Ok(super::offline::erase().await?)
}

/// Whether this tab may write the kept project. The first to ask may, until it closes.
pub async fn claim() -> bool {
    let Some(locks) = property(&window().navigator(), "locks") else { return true };
    let (sender, receiver) = oneshot::channel();
    let hold = Closure::once_into_js(move |lock: JsValue| {
        let _ = sender.send(!lock.is_null());
        Promise::new(&mut |_, _| ())
    });
    let options = Object::new();
    let _ = Reflect::set(&options, &"ifAvailable".into(), &true.into());
    let asked = property(&locks, "request")
        .map(|request| request.unchecked_into::<Function>().call3(&locks, &DATABASE.into(), &options, &hold));
    let Some(Ok(asked)) = asked else { return true };
    // The request is rejected where storage is blocked, and otherwise never settles.
    let rejected = wasm_bindgen_futures::JsFuture::from(asked.unchecked_into::<Promise>());
    !matches!(futures::future::select(receiver, rejected).await, futures::future::Either::Left((Ok(false), _)))
}
