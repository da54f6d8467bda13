//! The workers: several on the CPU, and at most one on WebGPU, with the CPU to fall back on.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use futures::channel::oneshot;
use gloo::{file::Blob, timers::callback::Timeout};
use js_sys::{Function, Promise};
use leptos::prelude::window;
use tlcd::{
    diagnosis::Processor,
    exam::File,
    protocol::{Failure, Outcome, Progress, Request, Runner, Stage},
};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use super::{
    property,
    worker::{Reply, Worker},
};

const MOST_CPU_WORKERS: f64 = 6.0;
/// Freeing a large worker's memory stalls the whole tab, so it waits until results have been drawn.
const REST_MS: u32 = 2000;

/// What the pool tells the page.
pub enum News<'a> {
    Progress {
        request: &'a Request,
        on_gpu: bool,
        progress: Progress,
    },
    /// WebGPU was asked for and there is no adapter.
    NoAdapter,
    GpuFailed(Failure),
    Retrying,
}

/// Workers of one kind, and the stages that wait for them in turn.
struct Team {
    name: &'static str,
    /// A free place, with or without a worker already in it.
    free: RefCell<Vec<Option<Worker>>>,
    waiting: RefCell<VecDeque<oneshot::Sender<Place>>>,
    resting: Cell<Option<Timeout>>,
}

/// The right to use one worker. It passes to the next stage when dropped.
struct Place {
    team: Rc<Team>,
    worker: Option<Worker>,
}

impl Drop for Place {
    fn drop(&mut self) {
        let worker = self.worker.take().filter(|worker| worker.reusable);
        let next = self.team.waiting.borrow_mut().pop_front();
        match next {
            // If that stage has been cancelled, the place is dropped again and so moves on.
            Some(next) => drop(next.send(Self { team: self.team.clone(), worker })),
            None => self.team.rest(worker),
        }
    }
}

impl Team {
    fn new(name: &'static str, size: usize) -> Rc<Self> {
        let free = RefCell::new((0..size).map(|_| None).collect());
        Rc::new(Self { name, free, waiting: RefCell::default(), resting: Cell::default() })
    }

    /// Frees a place. WebAssembly memory never shrinks, so a large worker that stays idle is ended.
    fn rest(self: &Rc<Self>, worker: Option<Worker>) {
        self.free.borrow_mut().push(worker);
        let team = self.clone();
        self.resting.set(Some(Timeout::new(REST_MS, move || {
            for place in team.free.borrow_mut().iter_mut() {
                place.take_if(|worker| worker.is_large);
            }
        })));
    }

    async fn place(self: &Rc<Self>) -> Place {
        if let Some(worker) = self.free.borrow_mut().pop() {
            return Place { team: self.clone(), worker };
        }
        let (sender, receiver) = oneshot::channel();
        self.waiting.borrow_mut().push_back(sender);
        receiver.await.expect("a place is always passed on")
    }
}

impl Place {
    async fn worker(&mut self) -> Result<&mut Worker, Failure> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(self.team.name).await?,
        };
        Ok(self.worker.insert(worker))
    }
}

pub struct Pool {
    cpu: Rc<Team>,
    gpu: Rc<Team>,
    gpu_failed: Cell<bool>,
    tell: Box<dyn Fn(News<'_>)>,
}

/// Whether there is a WebGPU adapter, and if so whether it is real hardware.
async fn adapter() -> Option<bool> {
    let gpu = property(&window().navigator(), "gpu")?;
    let asked = property(&gpu, "requestAdapter")?.unchecked_into::<Function>().call0(&gpu).ok()?;
    let adapter = JsFuture::from(asked.unchecked_into::<Promise>()).await.ok().filter(|adapter| !adapter.is_null())?;
    Some(
        !property(&adapter, "info")
            .and_then(|info| property(&info, "isFallbackAdapter"))
            .is_some_and(|flag| flag.is_truthy()),
    )
}

impl Pool {
    pub fn new(tell: impl Fn(News<'_>) + 'static) -> Self {
        let cores = window().navigator().hardware_concurrency().clamp(2.0, MOST_CPU_WORKERS);
        Self {
            cpu: Team::new("worker-cpu", cores as usize),
            gpu: Team::new("worker-gpu", 1),
            gpu_failed: Cell::new(false),
            tell: Box::new(tell),
        }
    }

    /// Starts two CPU workers while the user is still finding their files.
    pub async fn warm_up(&self) {
        let mut places = [self.cpu.place().await, self.cpu.place().await];
        futures::future::join_all(places.iter_mut().map(async |place| drop(place.worker().await))).await;
    }

    async fn on(&self, on_gpu: bool, request: &Request, file: Option<&Blob>) -> Result<Reply, Failure> {
        let mut place = if on_gpu { &self.gpu } else { &self.cpu }.place().await;
        if on_gpu && self.gpu_failed.get() {
            return Err(Failure::Diverged);
        }
        let listener = |progress| (self.tell)(News::Progress { request, on_gpu, progress });
        listener(Progress { done: 0.0, loss: None });
        let worker = place.worker().await?;
        let outcome = worker.run(request, file, &listener).await;
        worker.reusable &= !on_gpu || outcome.is_ok();
        outcome.inspect(|_| listener(Progress { done: 1.0, loss: None }))
    }

    async fn wants_gpu(&self, request: &Request) -> bool {
        let wanted = request.processor();
        if wanted == Processor::Cpu || self.gpu_failed.get() {
            return false;
        }
        let hardware = adapter().await;
        if hardware.is_none() && wanted == Processor::WebGpu {
            (self.tell)(News::NoAdapter);
        }
        hardware.is_some_and(|hardware| hardware || wanted == Processor::WebGpu)
    }

    /// Runs a stage that makes a file, and returns the file's name and contents.
    pub async fn make<S: Stage<Output = File>>(&self, stage: S) -> Result<(String, Blob), Failure> {
        let Reply { outcome, file } = self.submit(stage.into(), None).await?;
        S::output(outcome).map(|made| made.name).zip(file).ok_or(Failure::OtherBuild)
    }

    /// Runs a stage. After any failure on the GPU, or a crash on the CPU, it tries the CPU again.
    pub async fn submit(&self, request: Request, file: Option<&Blob>) -> Result<Reply, Failure> {
        if self.wants_gpu(&request).await {
            match self.on(true, &request, file).await {
                Err(Failure::NoAnswers) => return Err(Failure::NoAnswers),
                Err(failure) if !self.gpu_failed.replace(true) => (self.tell)(News::GpuFailed(failure)),
                Err(_) => {}
                outcome => return outcome,
            }
        }
        match self.on(false, &request, file).await {
            Err(Failure::Crashed(_)) => {
                (self.tell)(News::Retrying);
                self.on(false, &request, file).await
            }
            outcome => outcome,
        }
    }
}

impl Runner for Pool {
    async fn dispatch(&self, request: Request) -> Result<Outcome, Failure> {
        Ok(self.submit(request, None).await?.outcome)
    }
}
