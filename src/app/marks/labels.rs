//! Which named points can be seen, and where their names fit.

use egui::{
    Align2, Color32, Context, FontId, LayerId, Painter, RawInput, Rect, Shape, Stroke, pos2, vec2,
};
use glam::{DVec2, DVec3};

use crate::app::site::Site;
use crate::{Camera, Result, Terrain};

const ATLAS_SIDE: usize = 2048;
const MAX_LETTERS: usize = 60;
const FONT_POINTS: f32 = 14.0;
/// A name stands this far over its point, or so many lines higher if that place is taken.
const STEM_POINTS: f32 = 12.0;
const TIERS: u8 = 3;
/// A summit's coordinates may lie just behind the crest that the samples give it.
const PEEP_PX: f64 = 2.0;

#[derive(Clone)]
pub struct Label {
    /// Not exaggerated.
    point: DVec3,
    text: String,
}

impl Label {
    pub fn new(point: DVec3, text: &str) -> Self {
        let words = text
            .split(|it: char| it.is_whitespace() || it.is_control())
            .filter(|it| !it.is_empty());
        let text = words.collect::<Vec<_>>().join(" ");
        let ending = (text.chars().count() > MAX_LETTERS).then_some('…');
        Self { point, text: text.chars().take(MAX_LETTERS).chain(ending).collect() }
    }
}

pub struct Sight<'a> {
    pub terrain: &'a Terrain,
    pub site: &'a Site,
    pub camera: &'a Camera,
    pub size_px: [u32; 2],
}

impl Sight<'_> {
    /// The labels in the picture, each with its pixel and the point that must be seen. The highest come first.
    fn in_view<'a>(&self, labels: &'a [Label], ground: &Terrain) -> Vec<(&'a Label, DVec2, DVec3)> {
        let Self { site, camera, size_px, .. } = *self;
        let project = site.projector(camera, size_px);
        let place = |label: &'a Label| {
            let point = label.point.with_y(label.point.y * ground.exaggeration());
            let (pixel, distance_m) = project(point)?;
            let peep_m = (PEEP_PX * distance_m / camera.focal_px(size_px))
                .max(0.1 * ground.spacing_m()[1].min(100.0));
            (pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(size_px.map(f64::from).into()).all())
                .then_some((label, pixel, point + DVec3::Y * peep_m))
        };
        let mut placed: Vec<_> = labels.iter().filter_map(place).collect();
        placed.sort_by(|a, b| b.0.point.y.total_cmp(&a.0.point.y));
        placed
    }

    fn sees(&self, ground: &Terrain, point: DVec3) -> Result<bool> {
        if self.camera.is_orthographic() {
            return Ok(true);
        }
        let eye = self.camera.eye;
        let lowest_m = ground.height_at(eye.x, eye.z)?.map_or(f64::MIN, |it| it + 0.5);
        let eye = eye.with_y(eye.y.max(lowest_m)).into();
        match &self.site.curved {
            Some(earth) => earth.sees(ground, eye, point.into()),
            None => ground.sees(eye, point.into()),
        }
    }
}

/// Runs `work` with fonts of its own, which the context then holds.
pub(super) fn apart<T>(
    scale: f32,
    mut work: impl FnMut(&Painter) -> Result<Vec<T>>,
) -> Result<(Context, Vec<T>)> {
    let (egui, mut outcome) = (Context::default(), Ok(Vec::new()));
    let mut input = RawInput { max_texture_side: Some(ATLAS_SIDE), ..RawInput::default() };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
    let painter = || Painter::new(egui.clone(), LayerId::background(), Rect::EVERYTHING);
    egui.run_ui(input, |_| outcome = work(&painter())).textures_delta.clear();
    Ok((egui, outcome?))
}

/// The shapes of the labels that show, in the painter's points. One whose name has no room is left out.
pub fn lay_out(painter: &Painter, labels: &[Label], sight: &Sight<'_>) -> Result<Vec<Shape>> {
    Ok(arrange(painter, labels, sight, true)?.0)
}

/// The labels that show at so many pixels a point. Any thread may ask.
pub fn seen(scale: f32, labels: &[Label], sight: &Sight<'_>) -> Result<Vec<Label>> {
    let (_, shown) = apart(scale, |painter| Ok(arrange(painter, labels, sight, true)?.1))?;
    Ok(shown.into_iter().cloned().collect())
}

/// As [`lay_out`], for labels that were [`seen`]. It reads no ground.
pub fn lay_out_seen(painter: &Painter, labels: &[Label], sight: &Sight<'_>) -> Result<Vec<Shape>> {
    Ok(arrange(painter, labels, sight, false)?.0)
}

fn arrange<'a>(
    painter: &Painter,
    labels: &'a [Label],
    sight: &Sight<'_>,
    ground_hides: bool,
) -> Result<(Vec<Shape>, Vec<&'a Label>)> {
    const BIN_POINTS: f32 = 512.0;
    let scale = painter.pixels_per_point();
    let picture = Rect::from_min_size(
        pos2(0.0, 0.0),
        vec2(sight.size_px[0] as f32, sight.size_px[1] as f32) / scale,
    );
    let (mut taken, mut stems, mut names) =
        (rustc_hash::FxHashMap::<_, Vec<Rect>>::default(), Vec::new(), Vec::new());
    let bins = |it: Rect| {
        [it.left_top(), it.right_top(), it.left_bottom(), it.right_bottom()]
            .map(|at| [at.x, at.y].map(|it| (it / BIN_POINTS) as i32))
    };
    let mut shown = Vec::new();
    // Invented relief is too slow to follow, and too low to hide a name.
    let ground = sight.terrain.coarse().exaggerated(sight.terrain.exaggeration())?;
    for (label, pixel, point) in sight.in_view(labels, &ground) {
        let foot = pos2(pixel.x as f32, pixel.y as f32) / scale;
        let galley = painter.layout_no_wrap(
            label.text.clone(),
            FontId::proportional(FONT_POINTS),
            Color32::WHITE,
        );
        let size =
            if label.text.is_empty() { vec2(6.0, 6.0) } else { galley.size() + vec2(8.0, 2.0) };
        let plate = |tier: u8| {
            let rise = if label.text.is_empty() {
                -3.0
            } else {
                STEM_POINTS + f32::from(tier) * (size.y + 2.0)
            };
            let over = Align2::CENTER_BOTTOM.anchor_size(foot - vec2(0.0, rise), size);
            let plate = if over.top() < 0.0 {
                Align2::CENTER_TOP.anchor_size(foot + vec2(0.0, rise), size)
            } else {
                over
            };
            plate.translate(vec2(
                (-plate.left()).max(0.0) + (picture.right() - plate.right()).min(0.0),
                0.0,
            ))
        };
        let is_free = |it: &Rect| {
            bins(*it)
                .iter()
                .filter_map(|bin| taken.get(bin))
                .flatten()
                .all(|other| !other.intersects(*it))
        };
        let Some(plate) = (0..TIERS).map(plate).find(is_free) else { continue };
        if ground_hides && !sight.sees(&ground, point)? {
            continue;
        }
        shown.push(label);
        bins(plate).into_iter().for_each(|bin| taken.entry(bin).or_default().push(plate));
        let shade = Color32::from_black_alpha(170);
        stems.extend([
            Shape::circle_filled(foot, 3.5, shade),
            Shape::circle_filled(foot, 2.2, Color32::WHITE),
        ]);
        if !label.text.is_empty() {
            stems.push(Shape::line_segment(
                [foot, plate.clamp(foot)],
                Stroke::new(1.0, Color32::WHITE),
            ));
            names.extend([
                Shape::rect_filled(plate, 3.0, shade),
                Shape::galley(plate.min + vec2(4.0, 1.0), galley, Color32::WHITE),
            ]);
        }
    }
    stems.append(&mut names);
    Ok((stems, shown))
}
