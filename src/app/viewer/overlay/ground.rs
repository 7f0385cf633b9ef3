//! What the panels and the labels ask of the ground. No frame waits for a server to answer them.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::{Context, Painter, Shape};

use crate::app::marks::{Label, Sight, lay_out, lay_out_seen, seen};
use crate::app::setting_out::buried;
use crate::{Camera, Result};

const POLL: Duration = Duration::from_millis(100);
const RETRY_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct Reading {
    pub under_pointer: Option<[f64; 3]>,
    /// What to say of an eye that is under the ground.
    pub buried: Option<String>,
}

#[derive(Default)]
pub struct Ground {
    reading: Errand<Reading>,
    labels: Errand<Vec<Label>>,
}

impl Ground {
    pub fn read(
        &mut self,
        egui: &Context,
        sight: &Sight<'_>,
        pointer_px: Option<[f64; 2]>,
    ) -> Reading {
        let read = move |&Sight { terrain, site, camera, size_px }: &Sight<'_>| Reading {
            under_pointer: pointer_px.and_then(|point_px| {
                site.ground_along(terrain, camera.eye(), camera.ray(size_px, point_px), false)
            }),
            buried: buried(terrain, camera.eye()),
        };
        if sight.terrain.source().is_remote() {
            let work = move |sight: &Sight<'_>| Ok(read(sight));
            let last = self.reading.latest(egui, sight, pointer_px, || work).clone();
            Reading { under_pointer: pointer_px.and(last.under_pointer), ..last }
        } else {
            read(sight)
        }
    }

    pub fn name(
        &mut self,
        painter: &Painter,
        labels: &[Label],
        sight: &Sight<'_>,
    ) -> Result<Vec<Shape>> {
        if !sight.terrain.source().is_remote() {
            return lay_out(painter, labels, sight);
        }
        let shown = self.labels.latest(painter.ctx(), sight, None, || {
            let (scale, labels) = (painter.pixels_per_point(), labels.to_vec());
            move |sight: &Sight<'_>| seen(scale, &labels, sight)
        });
        lay_out_seen(painter, shown, sight)
    }
}

/// All that an answer depends on.
#[derive(PartialEq)]
struct Question {
    camera: Camera,
    size_px: [u32; 2],
    pixels_per_point: f32,
    pointer_px: Option<[f64; 2]>,
    exaggeration: f64,
    is_curved: bool,
    revision: u64,
}

/// Work on another thread, for one question at a time.
#[derive(Default)]
struct Errand<Answer> {
    asked: Option<Question>,
    running: Option<JoinHandle<Result<Answer>>>,
    failed_at: Option<Instant>,
    answer: Answer,
}

impl<Answer: Default + Send + 'static> Errand<Answer> {
    /// The last answer, which may be to an earlier question. Frames are asked for until it is not.
    fn latest<Work: FnOnce(&Sight<'_>) -> Result<Answer> + Send + 'static>(
        &mut self,
        egui: &Context,
        &Sight { terrain, site, camera, size_px }: &Sight<'_>,
        pointer_px: Option<[f64; 2]>,
        make_work: impl FnOnce() -> Work,
    ) -> &Answer {
        if let Some(done) = self.running.take_if(|it| it.is_finished()) {
            match done.join() {
                Ok(Ok(answer)) => self.answer = answer,
                _ => (self.asked, self.failed_at) = (None, Some(Instant::now())),
            }
            // A plaque is placed by the size that it had in the frame before.
            egui.request_repaint();
        }
        if let Some(pause) = self.failed_at.and_then(|it| RETRY_PAUSE.checked_sub(it.elapsed())) {
            egui.request_repaint_after(pause);
            return &self.answer;
        }
        let question = Some(Question {
            camera: *camera,
            size_px,
            pixels_per_point: egui.pixels_per_point(),
            pointer_px,
            exaggeration: terrain.exaggeration(),
            is_curved: site.curved.is_some(),
            revision: terrain.source().revision(),
        });
        if self.running.is_none() && self.asked != question {
            let (work, terrain, site, camera) =
                (make_work(), terrain.clone(), site.clone(), *camera);
            self.asked = question;
            self.running = Some(std::thread::spawn(move || {
                work(&Sight { terrain: &terrain, site: &site, camera: &camera, size_px })
            }));
        }
        if self.running.is_some() {
            egui.request_repaint_after(POLL);
        }
        &self.answer
    }
}
