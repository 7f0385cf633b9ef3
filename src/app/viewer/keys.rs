//! What a user can ask for, and the key for each.

use super::pilot::Mode;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Camera(Mode),
    Home,
    GoTo([f64; 2]),
    Selection,
    Occlusion,
    Wireframe,
    LodColours,
    NextView,
    Freeze,
    ScaleError(f64),
    Screenshot,
    PrintCommand,
    Record,
    Vsync,
    Fullscreen,
    Overlay,
    Help,
    Quit,
}

pub const KEYS: &[(&str, Action, &str)] = &[
    ("1", Action::Camera(Mode::Fly), "Fly"),
    ("2", Action::Camera(Mode::Orbit), "Orbit the point in the middle"),
    ("3", Action::Camera(Mode::Walk), "Walk"),
    ("Home", Action::Home, "Return to the first view"),
    ("G", Action::Selection, "Select on the GPU or the CPU"),
    ("O", Action::Occlusion, "Occlusion culling"),
    ("X", Action::Wireframe, "Wireframe"),
    ("L", Action::LodColours, "LOD colours"),
    ("V", Action::NextView, "Next view"),
    ("F", Action::Freeze, "Freeze the LOD and culling camera"),
    ("[", Action::ScaleError(0.5), "Halve the error bound"),
    ("]", Action::ScaleError(2.0), "Double the error bound"),
    ("P", Action::Screenshot, "Save a screenshot"),
    ("C", Action::PrintCommand, "Print the render command for this view"),
    ("R", Action::Record, "Start or stop recording a camera path"),
    ("Y", Action::Vsync, "Vsync"),
    ("F11", Action::Fullscreen, "Full screen"),
    ("H", Action::Overlay, "Hide or show the overlay"),
    ("F1", Action::Help, "This help"),
    ("Escape", Action::Quit, "Quit"),
];
