//! A Web Worker's message loop.

use std::sync::Arc;

use burn::tensor::Device;
use futures::{StreamExt, channel::mpsc};
use gloo::events::EventListener;
use js_sys::WebAssembly;
use serde::Serialize;
use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::execute;
use crate::protocol::{
    BUILD, Failure, Request,
    wire::{self, Header, Message},
};

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(header: &Header, body: &impl Serialize) {
    let (message, transfer) = wire::pack(header, body, None);
    scope().post_message_with_transfer(&message, &transfer).expect("the page can be reached");
}

fn memory() -> f64 {
    let memory: WebAssembly::Memory = wasm_bindgen::memory().unchecked_into();
    memory.buffer().unchecked_into::<js_sys::ArrayBuffer>().byte_length().into()
}

async fn request(message: Option<Message>) -> Result<Request, Failure> {
    let message = message.ok_or(Failure::OtherBuild)?;
    let mut request = message.body()?;
    if let (Request::Read(stage), Some(file)) = (&mut request, message.file) {
        let bytes = gloo::file::futures::read_as_bytes(&file.into()).await.map_err(|_| Failure::FileGone)?;
        stage.file.bytes = Arc::new(bytes.into());
    }
    Ok(request)
}

/// Serves stages on a device, one at a time, until the page terminates the worker.
pub fn serve(device: impl Future<Output = Result<Device, Failure>> + 'static) {
    // Only the place goes to the page. A panic's own words may quote a student's cell.
    std::panic::set_hook(Box::new(|panic| {
        post(&Header::Panicked(panic.location().map(ToString::to_string).unwrap_or_default()), &());
    }));
    wasm_bindgen_futures::spawn_local(async {
        let (sender, mut messages) = mpsc::unbounded();
        let _listener = EventListener::new(&scope(), "message", move |event| {
            let _ = sender.unbounded_send(Message::unpack(event.unchecked_ref::<MessageEvent>().data()));
        });
        let device = device.await;
        post(&Header::Ready(device.as_ref().map(|_| BUILD.to_owned()).map_err(Failure::clone)), &());
        let Ok(device) = device else { return };
        while let Some(message) = messages.next().await {
            let outcome = match request(message).await {
                Ok(request) => execute(request, &device, &|progress| post(&Header::Progress(progress), &())).await,
                Err(failure) => Err(failure),
            };
            post(&Header::Done { memory: memory() }, &outcome);
        }
    });
}
