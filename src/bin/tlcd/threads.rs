//! Runs stages side by side on the machine's cores.

use burn::tensor::Device;
use futures::{channel::oneshot, executor::block_on};
use indicatif::ProgressBar;
use tlcd::{
    pipeline::execute,
    protocol::{Failure, Outcome, Progress, Request, Runner},
};

pub struct Threads {
    /// Drawn only on a terminal.
    spinner: ProgressBar,
}

impl Default for Threads {
    fn default() -> Self {
        Self { spinner: ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear) }
    }
}

impl Runner for Threads {
    async fn dispatch(&self, request: Request) -> Result<Outcome, Failure> {
        let (sender, receiver) = oneshot::channel();
        let (spinner, subject) = (
            self.spinner.clone(),
            request.training().map(|(paper, _)| crate::plain(&paper.subject)).unwrap_or_default(),
        );
        rayon::spawn_fifo(move || {
            let show = |progress: Progress| spinner.set_message(format!("{subject} {:.0}%", progress.done * 100.0));
            let work = std::panic::AssertUnwindSafe(|| block_on(execute(request, &Device::flex(), &show)));
            let _ = sender.send(
                std::panic::catch_unwind(work).unwrap_or_else(|_| Err(Failure::Crashed("a fault in tlcd".into()))),
            );
        });
        let outcome = receiver.await.expect("the thread always answers");
        self.spinner.finish_and_clear();
        self.spinner.reset();
        outcome
    }
}
