//! A Web Worker's message loop.

use std::sync::Arc;

use burn::tensor::Device;
use futures::{StreamExt, channel::mpsc};
use gloo::{events::EventListener, file::Blob};
use js_sys::WebAssembly;

use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use crate::{
    exam::{Cause, Limit, Note, limits},
    protocol::{
        BUILD, Failure, Outcome, Progress, Request,
        wire::{self, Header, Joiner, Message, Packed},
    },
};

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: Packed) {
    scope().post_message_with_transfer(&message.data, &message.transfer).expect("the page can be reached");
}

fn memory() -> f64 {
    let memory: WebAssembly::Memory = wasm_bindgen::memory().unchecked_into();
    memory.buffer().unchecked_into::<js_sys::ArrayBuffer>().byte_length().into()
}

fn signal(header: &Header) {
    post(Packed::signal(header));
}

fn answer(mut outcome: Result<Outcome, Failure>) {
    let bytes = outcome.as_mut().ok().and_then(wire::file_of).map(|file| std::mem::take(&mut file.bytes));
    let file = bytes.map(|bytes| Blob::new_with_options(&bytes[..], Some("application/octet-stream")));
    wire::pack(&Header::Done { memory: memory() }, &outcome, file.as_ref().map(AsRef::as_ref)).for_each(post);
}

async fn request(message: Message, slices: Joiner) -> Result<Request, Failure> {
    let mut request = message.body(slices)?;
    if let (Request::Read(stage), Some(file)) = (&mut request, message.file) {
        // Asking a file its size waits for the disk, so the page leaves that to the worker too.
        if file.size() > limits::FILE_BYTES as f64 {
            return Err(Failure::Paper(Note::new(&stage.file.name, Cause::TooLarge(Limit::FileBytes))));
        }
        let bytes = gloo::file::futures::read_as_bytes(&file.into()).await.map_err(|_| Failure::FileGone)?;
        stage.file.bytes = Arc::new(bytes.into());
    }
    Ok(request)
}

/// Serves stages on a device, one at a time, until the page terminates the worker.
pub fn serve(
    device: impl Future<Output = Result<Device, Failure>> + 'static,
    execute: impl AsyncFn(Request, &Device, &dyn Fn(Progress)) -> Result<Outcome, Failure> + 'static,
) {
    // Only the place goes to the page. A panic's own words may quote a student's cell.
    std::panic::set_hook(Box::new(|panic| {
        signal(&Header::Panicked(panic.location().map(ToString::to_string).unwrap_or_default()));
    }));
    wasm_bindgen_futures::spawn_local(async move {
        let (sender, mut messages) = mpsc::unbounded();
        let _listener = EventListener::new(&scope(), "message", move |event| {
            let _ = sender.unbounded_send(Message::unpack(event.unchecked_ref::<MessageEvent>().data()));
        });
        let device = device.await;
        signal(&Header::Ready(device.as_ref().map(|_| BUILD.to_owned()).map_err(Failure::clone)));
        let Ok(device) = device else { return };
        let mut slices = Joiner::default();
        while let Some(message) = messages.next().await {
            let message = message.expect("the page has checked this worker's build");
            if let Header::Slice = message.header {
                signal(&Header::Taken);
                message.add_to(&mut slices).expect("the page has checked this worker's build");
                continue;
            }
            answer(match request(message, std::mem::take(&mut slices)).await {
                Ok(request) => execute(request, &device, &|progress| signal(&Header::Progress(progress))).await,
                Err(failure) => Err(failure),
            });
        }
    });
}
