//! One Web Worker. Dropping it terminates it, which is how a stage is cancelled.

use futures::{StreamExt, channel::mpsc};
use gloo::{
    events::{EventListener, EventListenerOptions},
    file::{Blob, ObjectUrl},
};
use leptos::prelude::window;

use tlcd::protocol::{
    BUILD, Failure, Outcome, Progress, Request,
    wire::{self, Header, Joiner, Message},
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Url, WorkerOptions, WorkerType};

/// The bytes of memory from which a worker is large.
const LARGE: f64 = 200e6;

/// A stage's outcome. The bytes of a file that it made are in `file`, and not in the outcome.
pub struct Reply {
    pub outcome: Outcome,
    pub file: Option<Blob>,
}

pub struct Worker {
    inner: web_sys::Worker,
    messages: mpsc::UnboundedReceiver<Result<Message, Failure>>,
    pub reusable: bool,
    pub is_large: bool,
    _listeners: [EventListener; 2],
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.inner.terminate();
    }
}

fn crashed(error: JsValue) -> Failure {
    Failure::Crashed(super::property(&error, "message").and_then(|message| message.as_string()).unwrap_or_default())
}

/// A worker from a URL ignores the page's content security policy; one from a blob inherits it.
fn bootstrap(name: &str) -> Result<ObjectUrl, JsValue> {
    let base = window().location().href()?;
    let address = |file: String| js_sys::JSON::stringify(&Url::new_with_base(&file, &base)?.href().into());
    let (script, wasm) = (address(format!("{name}.js"))?, address(format!("{name}_bg.wasm"))?);
    let source = format!(
        "import init from {script};\n\
         addEventListener('unhandledrejection', (event) => {{ event.preventDefault(); reportError(event.reason); }});\n\
         init({{ module_or_path: {wasm} }});"
    );
    Ok(Blob::new_with_options(source.as_str(), Some("text/javascript")).into())
}

impl Worker {
    pub async fn start(name: &str) -> Result<Self, Failure> {
        let (url, options) = (bootstrap(name).map_err(crashed)?, WorkerOptions::new());
        options.set_type(WorkerType::Module);
        options.set_name(name);
        let inner = web_sys::Worker::new_with_options(&url, &options).map_err(crashed)?;
        let (sender, messages) = mpsc::unbounded();
        let errors = sender.clone();
        let listeners = [
            EventListener::new(&inner, "message", move |event| {
                let _ = sender.unbounded_send(
                    Message::unpack(event.unchecked_ref::<MessageEvent>().data()).ok_or(Failure::OtherBuild),
                );
            }),
            EventListener::new_with_options(
                &inner,
                "error",
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    event.prevent_default();
                    let _ = errors.unbounded_send(Err(crashed(event.into())));
                },
            ),
        ];
        let mut worker = Self { inner, messages, reusable: true, is_large: false, _listeners: listeners };
        match worker.next().await.map(|message| message.header) {
            Ok(Header::Ready(Ok(build))) if build == BUILD => Ok(worker),
            Ok(Header::Ready(Err(failure))) => Err(failure),
            Err(Failure::Crashed(_)) => Err(Failure::NotLoaded),
            _ => Err(Failure::OtherBuild),
        }
    }

    async fn next(&mut self) -> Result<Message, Failure> {
        match self.messages.next().await.expect("the listeners live as long as the worker")? {
            Message { header: Header::Panicked(place), .. } => Err(Failure::Crashed(place)),
            message => Ok(message),
        }
    }

    /// `file` is read by the worker, and takes the place of a `Read` stage's bytes.
    pub async fn run(
        &mut self,
        request: &Request,
        file: Option<&Blob>,
        listener: &dyn Fn(Progress),
    ) -> Result<Reply, Failure> {
        self.reusable = false;
        for message in wire::pack(&Header::Run, request, file.map(AsRef::as_ref)) {
            self.inner.post_message_with_transfer(&message.data, &message.transfer).map_err(crashed)?;
            // The answer comes in a task of its own and, unlike a timer, is not delayed in a hidden tab.
            if !message.is_last {
                self.next().await?;
            }
        }
        let mut slices = Joiner::default();
        loop {
            let message = self.next().await?;
            match message.header {
                Header::Progress(progress) => listener(progress),
                Header::Slice => message.add_to(&mut slices)?,
                Header::Done { memory } => {
                    (self.reusable, self.is_large) = (true, memory >= LARGE);
                    let outcome = message.body::<Result<_, _>>(slices)??;
                    return Ok(Reply { outcome, file: message.file.map(Blob::from) });
                }
                _ => return Err(Failure::OtherBuild),
            }
        }
    }
}
