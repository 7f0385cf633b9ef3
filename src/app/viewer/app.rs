//! The event loop: what happens in a frame, and when there is one.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use super::actions::{Leaving, Session};
use super::args::Args;
use super::display::Display;
use super::faults::{self, Fault, Planned};
use super::input::Input;
use super::keys::Action;
use super::loading::{Loaded, Loading};
use super::overlay::Overlay;
use super::playback::Playback;
use super::world::World;
use crate::app::load;
use crate::gpu::VkResultExt;
use crate::headless::ValidationLog;
use crate::{ErrorKind, Result};

/// Counts and times come back late, so this many frames follow the last change.
const LINGER_FRAMES: u32 = 4;
/// The pause between frames while all that can change is a tile that is being tried again.
const RETRY_PACE: Duration = Duration::from_millis(250);
const LONGEST_STEP_SECONDS: f64 = 0.5;

pub fn run(
    event_loop: EventLoop<()>,
    args: &Args,
    log: Option<&ValidationLog>,
    loading: Loading,
    early: Option<Loaded>,
    playback: Option<Playback>,
) -> Result<()> {
    let mut app =
        App { args, log, start: Some((loading, early)), playback, viewer: None, outcome: Ok(()) };
    event_loop.run_app(&mut app).or_fail("run the window")?;
    app.outcome
}

struct App<'a> {
    args: &'a Args,
    log: Option<&'a ValidationLog>,
    start: Option<(Loading, Option<Loaded>)>,
    playback: Option<Playback>,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl App<'_> {
    fn with_viewer(
        &mut self,
        event_loop: &ActiveEventLoop,
        work: impl FnOnce(&mut Viewer) -> Result<()>,
    ) {
        let Some(viewer) = &mut self.viewer else { return };
        let outcome = work(viewer);
        if outcome.is_err() || viewer.session.is_closing {
            let saved = viewer.session.save_all();
            self.outcome = outcome.and(saved).and(viewer.save_timings());
            self.viewer = None;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((loading, early)) = self.start.take() else { return };
        match Viewer::new(event_loop, self.args, self.log, loading) {
            Ok(viewer) => self.viewer.insert(viewer).playback = self.playback.take(),
            Err(error) => {
                self.outcome = Err(error);
                event_loop.exit();
            }
        }
        if let Some(loaded) = early {
            self.with_viewer(event_loop, |viewer| viewer.receive(Ok(loaded)));
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_viewer(event_loop, |viewer| viewer.hear(event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_viewer(event_loop, |viewer| {
            viewer.plan().map(|flow| event_loop.set_control_flow(flow))
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(Err(error)) = self.viewer.take().map(|mut viewer| viewer.session.save_all()) {
            self.outcome = Err(error);
        }
    }
}

pub struct Viewer {
    session: Session,
    playback: Option<Playback>,
    input: Input,
    loading: Loading,
    dropped: Vec<PathBuf>,
    faults: Vec<Planned>,
    /// The one that strikes the coming frame.
    fault: Option<Fault>,
    frames_drawn: u64,
    frame_limit: Option<u64>,
    /// Frames to draw before resting.
    frames_owed: u32,
    is_hidden: bool,
    has_load_error: bool,
    /// When the last frame began, unless the loop has rested since.
    last_frame: Option<Instant>,
    wake_at: Option<Instant>,
}

impl Viewer {
    fn new(
        event_loop: &ActiveEventLoop,
        args: &Args,
        log: Option<&ValidationLog>,
        loading: Loading,
    ) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("Orogen")
            .with_inner_size(LogicalSize::<u32>::from(args.view.size))
            .with_fullscreen(args.fullscreen.then_some(Fullscreen::Borderless(None)));
        let window = event_loop.create_window(attributes).or_fail("open a window")?;
        let mut display = Display::new(window, &args.view, log)?;
        display.vsync = !args.no_vsync;
        Ok(Self {
            session: Session {
                world: None,
                overlay: Overlay::new(&display, !args.no_overlay),
                display,
                recorder: None,
                keyframes: None,
                is_closing: false,
                leaving: None,
            },
            playback: None,
            input: Input::default(),
            dropped: Vec::new(),
            faults: args.inject.clone(),
            fault: None,
            frames_drawn: 0,
            frame_limit: args.frames,
            frames_owed: LINGER_FRAMES,
            is_hidden: false,
            has_load_error: false,
            last_frame: None,
            wake_at: None,
            loading,
        })
    }

    fn hear(&mut self, event: WindowEvent) -> Result<()> {
        if event == WindowEvent::RedrawRequested {
            return self.frame();
        }
        // The panels answer each press and release at once, so that a slow frame loses no click or key.
        let is_button = matches!(event, WindowEvent::MouseInput { .. });
        is_button.then(|| self.lay_out(None));
        let taken = self.session.overlay.hear(&self.session.display.window, &event);
        is_button.then(|| self.lay_out(None));
        self.input.is_sculpting = self.session.world.as_ref().is_some_and(|it| it.sculpt.is_on);
        if let Some(action) = self.input.hear(&event, taken) {
            self.act(action)?;
        }
        match event {
            WindowEvent::CloseRequested => self.session.leave(Leaving::Quit),
            WindowEvent::Destroyed => self.session.is_closing = true,
            WindowEvent::DroppedFile(path) => self.dropped.push(path),
            WindowEvent::Occluded(is_hidden) => self.is_hidden = is_hidden,
            _ => {}
        }
        self.frames_owed = LINGER_FRAMES;
        Ok(())
    }

    fn act(&mut self, action: Action) -> Result<()> {
        match self.session.act(action) {
            Err(error) if error.kind() == ErrorKind::Device => return Err(error),
            outcome => self.session.overlay.tell(outcome),
        }
        Ok(())
    }

    /// Only the first input must load: after that, a failure leaves the old terrain on show.
    fn receive(&mut self, loaded: Result<Loaded>) -> Result<()> {
        self.frames_owed = LINGER_FRAMES;
        let (mut watched, mut is_reload) = (None, false);
        let world = match loaded.and_then(|mut it| {
            (watched, is_reload) = (it.watched.take(), it.is_reload);
            World::new(
                &self.session.display.context.device,
                self.session.display.target,
                it,
                self.session.world.as_ref(),
            )
        }) {
            Ok(world) => world,
            Err(error) if self.session.world.is_none() => return Err(error),
            Err(error) => {
                self.session.overlay.tell(Err(error));
                return Ok(());
            }
        };
        let name = load::name(&world.scene.input);
        self.session.display.window.set_title(&format!("Orogen: {name}"));
        self.session.display.context.wait_idle();
        self.has_load_error = false;
        self.session.keyframes.take_if(|_| !is_reload);
        world.saving.guard();
        watched.into_iter().for_each(|it| self.loading.watch(it));
        self.session.overlay.ground = Default::default();
        let remembered = self.session.overlay.places.show(&world);
        if self.session.world.replace(world).is_some() {
            self.session.overlay.tell(Ok(format!("opened {name}")));
        }
        self.session.overlay.tell(remembered.map(|()| String::new()));
        Ok(())
    }

    /// Takes in what has been loaded, and decides when the next frame is due.
    fn plan(&mut self) -> Result<ControlFlow> {
        self.dropped.append(&mut self.session.overlay.places.to_open);
        self.session.overlay.places.action.take().map_or(Ok(()), |action| self.act(action))?;
        if !self.dropped.is_empty() {
            self.loading.open(std::mem::take(&mut self.dropped));
        }
        while let Some(loaded) = self.loading.wait(Duration::ZERO) {
            let keeper = self.session.world.as_ref().map(|it| &it.saving.keeper);
            match loaded {
                // The terrain on show is what was saved, and the input's flags must not apply twice.
                Ok(it)
                    if it.is_reload && keeper.is_some_and(|own| own.has_written(&it.changes)) => {}
                Ok(loaded) => self.session.leave(Leaving::Open(Box::new(loaded))),
                failed => self.receive(failed)?,
            }
            self.frames_owed = LINGER_FRAMES;
        }
        if let Some(outcome) = self.session.world.as_mut().and_then(|it| it.saving.take_outcome()) {
            self.session.overlay.tell(outcome);
        }
        match self.session.take_leaving() {
            Some(Leaving::Quit) => self.session.is_closing = true,
            Some(Leaving::Open(loaded)) => self.receive(Ok(*loaded))?,
            None => {}
        }
        let (window, now) = (&self.session.display.window, Instant::now());
        let is_visible = !self.is_hidden
            && window.is_minimized() != Some(true)
            && !self.session.display.size_px().contains(&0);
        let is_streaming = self.session.world.as_ref().is_some_and(World::is_streaming);
        let is_counting =
            (self.frame_limit.is_some() || self.playback.is_some()) && self.session.world.is_some();
        if is_streaming && self.has_load_error {
            self.wake_at = self.wake_at.or(Some(now + RETRY_PACE));
        } else if is_streaming || self.input.is_moving() || self.session.recorder.is_some() {
            self.frames_owed = LINGER_FRAMES;
        }
        let is_due = self.frames_owed > 0
            || self.input.is_moving()
            || self.session.world.as_ref().is_some_and(World::is_windy)
            || self.wake_at.is_some_and(|at| at <= now);
        if is_counting || is_visible && is_due {
            self.request_frame()?;
            return Ok(ControlFlow::Wait);
        }
        self.last_frame = None;
        Ok(self.wake_at.filter(|_| is_visible).map_or(ControlFlow::Wait, ControlFlow::WaitUntil))
    }

    /// Waits here, so that the events that arrive meanwhile are heard before the frame is drawn.
    fn request_frame(&mut self) -> Result<()> {
        if self.session.world.is_some() && self.fault.is_none() {
            self.fault = faults::due(&mut self.faults, self.frames_drawn);
        }
        self.session
            .display
            .acquire(self.fault.as_ref().filter(|fault| fault.on_acquire().is_some()))?;
        self.session.display.window.request_redraw();
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        // The system asks for frames too, and the window may have changed since ours was requested.
        let fault = self.fault.take();
        self.session.display.acquire(fault.as_ref())?;
        let (now, size_px) = (Instant::now(), self.session.display.size_px());
        let interval = self.last_frame.replace(now).map(|last| (now - last).as_secs_f64());
        let rested_seconds =
            if self.has_load_error { RETRY_PACE.as_secs_f64() } else { 1.0 / 60.0 };
        let seconds = interval.unwrap_or(rested_seconds).min(LONGEST_STEP_SECONDS);
        let steering = self.input.take_steering(size_px[1]);
        if let Some(world) = &mut self.session.world {
            match &mut self.playback {
                Some(playback) => playback.before_frame(&mut self.session.display.frames, world)?,
                None => world.pilot.steer(steering, seconds, world.renderer.terrain()),
            }
            if world.is_windy() {
                world.controls.environment.seconds += seconds;
            }
            if let Some(recorder) = &mut self.session.recorder {
                recorder.follow(world.pilot.camera()?, seconds);
            }
        }
        self.sculpt(self.input.pointer_px.map(Into::into), seconds);
        self.wake_at = now.checked_add(self.lay_out(interval));
        if let Some(Err(refusal)) = self.session.world.as_mut().map(World::apply_controls) {
            self.session.overlay.tell(Err(refusal));
        }
        if let Some(Fault::Drop(path)) = &fault {
            self.hear(WindowEvent::DroppedFile(path.clone()))?;
        }
        let is_drawn = self.session.display.draw(
            self.session.world.as_mut(),
            seconds as f32,
            fault.as_ref(),
        )?;
        self.frames_owed = self.frames_owed.saturating_sub(1);
        self.frames_drawn += u64::from(is_drawn && self.session.world.is_some());
        self.session.is_closing |= self.frame_limit.is_some_and(|limit| self.frames_drawn >= limit);
        if let Some(playback) = &mut self.playback
            && let Some(world) = self.session.world.as_ref().filter(|_| is_drawn)
        {
            playback.after_frame(world, seconds);
            self.session.is_closing |= playback.is_over() && playback.is_timed();
            self.playback.take_if(|it| it.is_over() && !it.is_timed());
        }
        match self.session.world.as_mut().and_then(World::take_load_error) {
            // A path would wait for the tile for ever.
            Some(error) if self.playback.is_some() => return Err(error),
            Some(error) if !std::mem::replace(&mut self.has_load_error, true) => {
                self.session.overlay.warn(format!("{error}. The ground there stays coarser."));
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns how soon the panels change unasked.
    fn lay_out(&mut self, frame_seconds: Option<f64>) -> Duration {
        let Session { world, overlay, display, .. } = &mut self.session;
        let pointer_px = self.input.pointer_px.map(Into::into);
        overlay.run(display, world.as_mut(), frame_seconds, pointer_px, self.loading.pending > 0)
    }

    fn sculpt(&mut self, pointer_px: Option<[f64; 2]>, seconds: f64) {
        let Session { world: Some(world), overlay, display, .. } = &mut self.session else {
            return;
        };
        let pointer_px = pointer_px.filter(|_| !overlay.is_under_pointer());
        let outcome =
            world.sculpt(display.size_px(), pointer_px, self.input.take_brushing(), seconds);
        overlay.tell(outcome.map(|()| String::new()));
    }

    fn save_timings(&mut self) -> Result<()> {
        let timed = self.playback.take().zip(self.session.world.as_ref());
        timed.map_or(Ok(()), |(playback, world)| playback.save(&mut self.session.display, world))
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.session.display.context.wait_idle();
    }
}
