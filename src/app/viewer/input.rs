//! Keys and the pointer, turned into steering and actions.

use std::time::{Duration, Instant};

use glam::{DVec2, DVec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use super::keys::{Action, KEYS};
use super::pilot::Steering;

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const DOUBLE_CLICK_PX: f64 = 6.0;
const PIXELS_A_NOTCH: f64 = 50.0;
const HURRY: f64 = 5.0;

/// Moving goes by where keys lie, so that it works on any layout.
const THRUSTS: [(&[KeyCode], DVec3); 6] = [
    (&[KeyCode::KeyW, KeyCode::ArrowUp], DVec3::Z),
    (&[KeyCode::KeyS, KeyCode::ArrowDown], DVec3::NEG_Z),
    (&[KeyCode::KeyD, KeyCode::ArrowRight], DVec3::X),
    (&[KeyCode::KeyA, KeyCode::ArrowLeft], DVec3::NEG_X),
    (&[KeyCode::KeyE, KeyCode::PageUp], DVec3::Y),
    (&[KeyCode::KeyQ, KeyCode::PageDown], DVec3::NEG_Y),
];

#[derive(Default)]
pub struct Input {
    held: [bool; 6],
    /// Pressed since the last frame, so that a tap counts on a slow device too.
    tapped: [bool; 6],
    hurry: bool,
    /// Control, or a Mac's Command.
    commands: bool,
    /// Whether the left button is the brush's; whether it is down; and whether it has been since
    /// the last frame.
    pub is_sculpting: bool,
    brushing: [bool; 2],
    pub pointer_px: Option<DVec2>,
    dragging: bool,
    drag_px: DVec2,
    wheel: f64,
    last_click: Option<(Instant, DVec2)>,
}

impl Input {
    /// An event that the overlay has `taken` can still end a press.
    pub fn hear(&mut self, event: &WindowEvent, taken: bool) -> Option<Action> {
        match *event {
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => {
                return self.key(event, event.state.is_pressed() && !taken);
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                let state = modifiers.state();
                (self.hurry, self.commands) =
                    (state.shift_key(), state.control_key() || state.super_key());
            }
            WindowEvent::Focused(false) => {
                (self.held, self.dragging, self.brushing) = Default::default()
            }
            WindowEvent::CursorLeft { .. } if !self.dragging => self.pointer_px = None,
            WindowEvent::CursorMoved { position, .. } => {
                let now_px = DVec2::new(position.x, position.y);
                if let Some(before_px) = self.pointer_px.replace(now_px).filter(|_| self.dragging) {
                    self.drag_px += now_px - before_px;
                }
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. }
                if self.is_sculpting || self.brushing[0] =>
            {
                let is_down = state.is_pressed() && !taken;
                (self.brushing, self.dragging) = ([is_down, self.brushing[1] || is_down], false);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.dragging = state.is_pressed() && !taken;
                return self.click().filter(|_| button == MouseButton::Left);
            }
            WindowEvent::MouseWheel { delta, .. } if !taken => {
                self.wheel += match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_NOTCH,
                };
            }
            _ => {}
        }
        None
    }

    pub fn is_moving(&self) -> bool {
        self.held.contains(&true) || self.brushing[0]
    }

    pub fn take_brushing(&mut self) -> bool {
        std::mem::take(&mut self.brushing[1]) || self.brushing[0]
    }

    pub fn take_steering(&mut self, window_height_px: u32) -> Steering {
        let tapped = std::mem::take(&mut self.tapped);
        let active = (0..6).filter(|&index| self.held[index] || tapped[index]);
        let thrust = active.map(|index| THRUSTS[index].1).sum::<DVec3>().normalize_or_zero();
        Steering {
            thrust: thrust * if self.hurry { HURRY } else { 1.0 },
            drag: std::mem::take(&mut self.drag_px) / f64::from(window_height_px.max(1)),
            wheel: std::mem::take(&mut self.wheel),
        }
    }

    fn key(&mut self, event: &KeyEvent, pressed: bool) -> Option<Action> {
        let is_among = |codes: &[KeyCode]| {
            codes.iter().any(|&code| event.physical_key == PhysicalKey::Code(code))
        };
        let thrust = THRUSTS.iter().position(|(codes, _)| is_among(codes));
        if let Some(index) = thrust.filter(|_| !(self.commands && pressed)) {
            (self.held[index], self.tapped[index]) = (pressed, self.tapped[index] || pressed);
            return None;
        }
        let name = match &event.logical_key {
            Key::Character(text) => text,
            Key::Named(NamedKey::Escape) => "Escape",
            Key::Named(NamedKey::Home) => "Home",
            Key::Named(NamedKey::F1) => "F1",
            Key::Named(NamedKey::F11) => "F11",
            _ => "",
        };
        let name = match (self.commands, name) {
            (true, "Z" | "z") if self.hurry => "Ctrl+Y".to_owned(),
            (true, _) => format!("Ctrl+{name}"),
            (false, "+") => "=".to_owned(),
            _ => name.to_owned(),
        };
        let bound = KEYS.iter().find(|(key, ..)| key.eq_ignore_ascii_case(&name));
        bound.map(|&(_, action, _)| action).filter(|_| pressed && !event.repeat)
    }

    fn click(&mut self) -> Option<Action> {
        let now_px = self.pointer_px.filter(|_| self.dragging)?;
        let (time, before_px) = self.last_click.replace((Instant::now(), now_px))?;
        let is_double =
            time.elapsed() < DOUBLE_CLICK && now_px.distance(before_px) < DOUBLE_CLICK_PX;
        self.last_click.take_if(|_| is_double).map(|_| Action::GoTo(now_px.into()))
    }
}
