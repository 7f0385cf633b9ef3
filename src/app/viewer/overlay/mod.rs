//! The panels over the picture.

mod controls;
mod ground;
mod painter;
mod places;
mod readings;
mod sculpt;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Align2, Color32, Context, RichText, Ui, ViewportId};
use winit::event::WindowEvent;
use winit::window::Window;

use self::ground::Ground;
pub use self::painter::Painter;
use self::places::Places;
use super::display::Display;
use super::keys::KEYS;
use super::world::World;
use crate::Result;
use crate::app::console;

const MARGIN: f32 = 8.0;
const NOTICE_TIME: Duration = Duration::from_millis(2500);

pub struct Overlay {
    egui: egui_winit::State,
    pub is_shown: bool,
    pub shows_help: bool,
    pub shows_timings: bool,
    pub places: Places,
    pub ground: Ground,
    /// What waits until the user has saved or given up the edits.
    pub leaving: Option<&'static str>,
    frames_ms: VecDeque<f32>,
    /// A message and when it goes. A problem stays until it is clicked or replaced.
    notice: Option<(String, Option<Instant>)>,
}

impl Overlay {
    pub fn new(Display { window, context, .. }: &Display, is_shown: bool) -> Self {
        let egui = Context::default();
        egui.set_theme(egui::Theme::Dark);
        egui.all_styles_mut(|style| {
            style.visuals.window_fill = Color32::from_black_alpha(205);
            style.visuals.window_shadow = egui::Shadow::NONE;
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
            style.interaction.selectable_labels = false;
            style.spacing.scroll = egui::style::ScrollStyle::thin();
        });
        let scale = Some(window.scale_factor() as f32);
        let most_px = Some(context.gpu().limits.max_image_dimension2_d.min(4096) as usize);
        let egui = egui_winit::State::new(egui, ViewportId::ROOT, &**window, scale, None, most_px);
        Self {
            egui,
            is_shown,
            shows_help: false,
            shows_timings: false,
            places: Places::new(),
            ground: Ground::default(),
            leaving: None,
            frames_ms: VecDeque::new(),
            notice: None,
        }
    }

    /// Returns whether the event was for a panel.
    pub fn hear(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let taken = self.egui.on_window_event(window, event).consumed;
        match event {
            // A button that was clicked keeps the focus, but only typing needs the keys.
            WindowEvent::KeyboardInput { .. } => {
                let egui = self.egui.egui_ctx();
                self.places.is_asking()
                    || egui.text_edit_focused()
                    || egui::Popup::is_any_open(egui)
            }
            _ => taken,
        }
    }

    pub fn is_under_pointer(&self) -> bool {
        self.egui.egui_ctx().is_pointer_over_egui()
    }

    /// Shows and prints the outcome of something that the user did.
    pub fn tell(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(message) if message.is_empty() => {}
            Ok(message) => {
                console::note(&message);
                self.notice = Some((message, Some(Instant::now() + NOTICE_TIME)));
            }
            Err(error) => self.warn(crate::app::wording::explain(&error)),
        }
    }

    pub fn warn(&mut self, message: String) {
        console::note(format_args!("warning: {message}"));
        self.notice = Some((message, None));
    }

    /// Lays out a frame's panels for the display's painter. Returns how soon they change unasked.
    pub fn run(
        &mut self,
        display: &mut Display,
        mut world: Option<&mut World>,
        frame_seconds: Option<f64>,
        pointer_px: Option<[f64; 2]>,
        is_loading: bool,
    ) -> Duration {
        self.frames_ms.extend(frame_seconds.map(|seconds| seconds as f32 * 1e3));
        self.frames_ms.drain(..self.frames_ms.len().saturating_sub(readings::GRAPH_FRAMES));
        let (egui, input) =
            (self.egui.egui_ctx().clone(), self.egui.take_egui_input(&display.window));
        let mut output = egui.run_ui(input, |_| {
            if let Some(world) = world.as_deref_mut().filter(|_| self.is_shown) {
                self.panels(&egui, display, world, pointer_px);
            }
            if let Some(world) = world.as_deref_mut() {
                self.name_points(&egui, world, display.size_px());
                self.sculpting(&egui, world);
            }
            if is_loading {
                plaque(&egui, "loading", Align2::CENTER_CENTER, |ui| _ = ui.heading("Loading…"));
            }
            self.places.run_dialog(&egui);
            self.show_notice(&egui);
            egui::Window::new("Keys")
                .open(&mut self.shows_help)
                .collapsible(false)
                .resizable(false)
                .anchor(Align2::CENTER_CENTER, [0.0; 2])
                .order(egui::Order::Foreground)
                .show(&egui, |ui| {
                    let room = egui.content_rect().height() - 60.0;
                    let area = egui::ScrollArea::vertical().max_height(room);
                    area.min_scrolled_height(room).show(ui, help)
                });
        });
        self.egui.handle_platform_output(&display.window, output.platform_output);
        let painter = &mut display.painter;
        painter
            .font_changes
            .extend(output.textures_delta.set.drain().flat_map(|(_, changes)| changes));
        output.textures_delta.free.clear();
        painter.pixels_per_point = output.pixels_per_point;
        painter.shapes = egui.tessellate(output.shapes, output.pixels_per_point);
        output.viewport_output.get(&ViewportId::ROOT).map_or(Duration::MAX, |it| it.repaint_delay)
    }

    fn panels(
        &mut self,
        egui: &Context,
        display: &mut Display,
        world: &mut World,
        pointer_px: Option<[f64; 2]>,
    ) {
        let panel = egui::Window::new("Orogen").default_pos([MARGIN; 2]).default_width(250.0);
        let room = egui.content_rect().height() - 110.0;
        panel.resizable(false).show(egui, |ui| {
            egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(
                ui,
                |ui| {
                    if self.shows_timings {
                        readings::frame(ui, display, world, &self.frames_ms);
                        controls::technical(ui, world, &mut display.vsync);
                    } else {
                        self.places.files(ui);
                        controls::landscape(ui, world);
                        let outcome = self.places.places(ui, world);
                        self.tell(outcome);
                    }
                    ui.weak("F1: keys.  I: timings.  H: hide.");
                },
            );
        });
        plaque(egui, "north", Align2::RIGHT_TOP, |ui| {
            readings::north_mark(
                ui,
                world.pilot.heading + world.site.north_degrees(world.pilot.eye.into()).to_radians(),
            )
        });
        let pointer_px = pointer_px.filter(|_| !egui.is_pointer_over_egui());
        let read = |it| self.ground.read(egui, &world.sight(&it, display.size_px()), pointer_px);
        let reading = world.pilot.camera().map(read).unwrap_or_default();
        plaque(egui, "place", Align2::RIGHT_BOTTOM, |ui| {
            let credit = &world.terrain().description().grid.credit;
            if !credit.is_empty() {
                ui.set_max_width(480.0);
                ui.add(egui::Label::new(egui::RichText::new(credit).small().weak()).truncate());
            }
            if world.terrain().description().detail > 0 {
                ui.weak(format!(
                    "Relief finer than {:.2} m is invented",
                    world.terrain().spacing_m()[1]
                ));
            }
            if let Some(words) = reading.buried {
                ui.colored_label(Color32::YELLOW, words);
            }
            if let Some(point) = reading.under_pointer {
                ui.monospace(format!(
                    "cursor {}",
                    readings::place(world.terrain(), &world.site, point)
                ));
            }
            ui.monospace(format!(
                "eye    {}",
                readings::place(world.terrain(), &world.site, world.pilot.eye.into())
            ));
        });
    }

    /// A tile that cannot be read leaves them all out; the renderer reports it.
    fn name_points(&mut self, egui: &Context, world: &World, size_px: [u32; 2]) {
        if let (Ok(camera), [_, ..]) = (world.pilot.camera(), &world.labels[..]) {
            let painter = egui.layer_painter(egui::LayerId::background());
            painter.extend(
                self.ground
                    .name(&painter, &world.labels, &world.sight(&camera, size_px))
                    .unwrap_or_default(),
            );
        }
    }

    fn sculpting(&mut self, egui: &Context, world: &mut World) {
        if let (Some(aim), Ok(camera)) = (world.sculpt.aim, world.pilot.camera()) {
            sculpt::ring(egui, world.terrain(), &world.site, &camera, aim, world.sculpt.radius_m);
        }
        if self.is_shown {
            let outcome = sculpt::panel(egui, world);
            self.tell(outcome.map(|()| String::new()));
        }
        sculpt::questions(egui, &mut world.saving, &mut self.leaving);
    }

    fn show_notice(&mut self, egui: &Context) {
        let Some((message, ends)) = &self.notice else { return };
        let left = ends.map(|ends| ends.saturating_duration_since(Instant::now()));
        let mut is_over = left == Some(Duration::ZERO);
        if !is_over && (self.is_shown || left.is_none()) {
            left.inspect(|left| egui.request_repaint_after(*left));
            plaque(egui, "notice", Align2::CENTER_TOP, |ui| {
                ui.set_max_width(520.0);
                let color = left.map_or(Color32::LIGHT_RED, |_| Color32::WHITE);
                let label = egui::Label::new(RichText::new(message).color(color)).wrap();
                is_over = ui.add(label.sense(egui::Sense::click())).clicked();
            });
        }
        self.notice.take_if(|_| is_over);
    }
}

/// A small box in a corner or at an edge.
fn plaque(egui: &Context, name: &str, place: Align2, contents: impl FnOnce(&mut Ui)) {
    let area = egui::Area::new(egui::Id::new(name)).anchor(place, -place.to_sign() * MARGIN);
    let order = if name == "notice" { egui::Order::Foreground } else { egui::Order::Middle };
    area.order(order).show(egui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        egui::Frame::window(ui.style()).show(ui, contents)
    });
}

fn help(ui: &mut Ui) {
    let pointer = [
        ("W A S D, arrows", "Move; Shift hurries"),
        ("Q E", "Down and up"),
        ("Drag", "Look around, or orbit"),
        ("Wheel", "Speed, or the orbit's radius"),
        ("Double-click", "Go there"),
        ("Drop a file", "Open it"),
    ];
    let rows: Vec<_> =
        pointer.into_iter().chain(KEYS.iter().map(|&(key, _, text)| (key, text))).collect();
    let (left, right) = rows.split_at(rows.len().div_ceil(2));
    egui::Grid::new("keys").spacing([12.0, 0.0]).show(ui, |ui| {
        for (index, row) in left.iter().enumerate() {
            for &(key, meaning) in [row].into_iter().chain(right.get(index)) {
                ui.strong(key);
                ui.label(meaning);
            }
            ui.end_row();
        }
    });
}
