//! Running and cancelling a diagnosis or a comparison.

use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::{prelude::*, task::spawn_local};
use tlcd::{
    diagnosis::{Settings, retag::Suggestion},
    exam::Paper,
    protocol::{CheckTags, Failure, Request, Runner, compare, plan},
    report::notes,
    tr,
};

use super::{App, Shown};
use crate::{
    platform::{self, pool::News},
    route::View,
};

#[derive(Clone)]
pub struct Job {
    pub is_comparison: bool,
    stop: AbortHandle,
}

/// One subject's progress.
#[derive(Clone, Default, PartialEq)]
pub struct Lane {
    pub subject: String,
    /// Pre-training is the first half, and fine-tuning the second.
    pub done: f32,
    /// None until its first stage starts.
    pub on_gpu: Option<bool>,
    pub losses: Vec<f32>,
}

impl App {
    pub(super) fn hear(self, news: News<'_>) {
        match news {
            News::Progress { request, on_gpu, progress } => {
                let Some((paper, _)) = request.training() else { return };
                if let Some(lane) = self.lanes.write().iter_mut().find(|lane| lane.subject == paper.subject) {
                    lane.done = (progress.done + f32::from(matches!(request, Request::FineTune(_)))) / 2.0;
                    lane.on_gpu = Some(on_gpu);
                    lane.losses.extend(progress.loss);
                }
            }
            News::NoAdapter => self.tell(self.say(
                "This browser has no WebGPU adapter, so the CPU is doing the work.",
                "此浏览器没有可用的 WebGPU，已改用 CPU 计算。",
            )),
            News::GpuFailed(failure) => {
                self.tell(tr!(
                    self.lang(),
                    "WebGPU could not be used, so the CPU has taken over: {}",
                    "无法使用 WebGPU，已改用 CPU：{}",
                    failure.explain(self.lang())
                ));
            }
            News::Retrying => self.tell(
                self.say("A step stopped unexpectedly and was started again.", "有一步计算意外中止，已自动重试。"),
            ),
        }
    }

    fn launch(self, is_comparison: bool, work: impl Future<Output = Result<(), Failure>> + 'static) {
        self.cancel();
        self.notices.write().clear();
        let (work, stop) = abortable(work);
        self.job.set(Some(Job { is_comparison, stop }));
        spawn_local(async move {
            if let Ok(outcome) = work.await {
                self.job.set(None);
                outcome.unwrap_or_else(|failure| self.warn(failure.explain(self.lang())));
            }
        });
    }

    /// Dropping the job drops its workers, which terminates them.
    pub fn cancel(self) {
        if let Some(job) = self.job.write().take() {
            job.stop.abort();
            self.lanes.write().clear();
        }
    }

    /// The settings, without any rule about a subject that cannot be diagnosed.
    fn settings_for(self, papers: &[Arc<Paper>]) -> Settings {
        let mut settings = self.settings.get_untracked();
        let known = |name: &String| papers.iter().any(|paper| paper.subject == *name);
        settings.sources.retain(|rule| known(&rule.source) && rule.target.iter().all(known));
        settings
    }

    pub fn diagnose(self) {
        let (papers, revision) = (untrack(|| self.sound()), self.revision.get_untracked());
        let (settings, calibration) = (self.settings_for(&papers), self.calibration.get_untracked());
        let lanes = papers.iter().map(|paper| Lane { subject: paper.subject.clone(), ..Lane::default() }).collect();
        self.launch(false, async move {
            let run =
                plan::diagnose(&*self.pool(), &papers, &settings, calibration.as_deref(), &[], &self.cache.get_value())
                    .await?;
            platform::breathe().await;
            let (assembly, checked) = (self.assembly.get_untracked(), self.checked.get_untracked());
            let left_out = assembly.problems.iter().filter(|note| note.is_error());
            let left_out =
                left_out.chain(checked.iter().filter_map(|checked| checked.notes.iter().find(|note| note.is_error())));
            let left_out = left_out.map(|note| notes::sentence(note, self.lang()));
            for cause in left_out.chain(
                run.failures.iter().map(|(subject, failure)| format!("{subject}: {}", failure.explain(self.lang()))),
            ) {
                self.warn(tr!(self.lang(), "Not diagnosed. {cause}", "未能诊断。{cause}"));
            }
            if !run.results.subjects.is_empty() {
                self.shown.set(Some(Arc::new(Shown { roster: run.results.roster(), results: run.results, revision })));
                self.touch();
                if self.route.get_untracked().view == View::Diagnose {
                    View::Overview.open(&[]);
                }
            }
            Ok(())
        });
        self.lanes.set(lanes);
    }

    pub fn compare(self, as_in_paper: bool) {
        let papers = untrack(|| self.sound());
        let mut settings = self.settings_for(&papers);
        if as_in_paper {
            settings.sources =
                plan::papers_pairing(&papers.iter().map(|paper| paper.subject.clone()).collect::<Vec<_>>());
        }
        self.comparison.write().clear();
        self.compared_with.set_value(settings.clone());
        self.launch(true, async move {
            compare::compare(&*self.pool(), &papers, &settings, &|so_far| self.comparison.set(so_far.to_vec()))
                .await
                .map(drop)
        });
    }

    pub async fn check_tags(self, paper: Arc<Paper>) -> Option<Vec<Suggestion>> {
        self.pool().run(CheckTags { paper }).await.map_err(|failure| self.warn(failure.explain(self.lang()))).ok()
    }
}
