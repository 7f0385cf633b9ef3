//! What the overlay reports: times, counts, the heading and places.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Sense, Shape, Stroke, Ui, vec2};

use crate::Terrain;
use crate::app::site::Site;
use crate::app::viewer::display::Display;
use crate::app::viewer::world::World;

pub const GRAPH_FRAMES: usize = 120;

pub fn frame(ui: &mut Ui, display: &Display, world: &World, frames_ms: &VecDeque<f32>) {
    let mode = display.present_mode_name().unwrap_or("none");
    ui.weak(&display.context.adapter.name).on_hover_text(format!("Present mode: {mode}"));
    graph(ui, frames_ms);
    let (times, stream) = (display.frames.times, world.renderer.stats());
    let stats = world.view.stats(display.frames.first_unfinished);
    let is_grid = stats.mesher == crate::Mesher::Grid;
    let rows = [
        ("Upload", format!("{:.3} ms", times.upload_ms)),
        ("Select", format!("{:.3} ms", times.select_ms)),
        ("Draw", format!("{:.3} ms", times.draw_ms)),
        (
            if is_grid { "Patches" } else { "Squares" },
            format!("{} in {} draw", stats.patches, stats.draw_calls),
        ),
        ("Triangles", stats.triangles.to_string()),
        ("Plants", format!("{} triangles", stats.plant_triangles)),
        ("Memory", format!("{:.0} MiB of tiles", stream.resident_mib)),
        ("Loading", format!("{} tiles", stream.pending_tiles)),
    ];
    let objects =
        world.objects().map(|(it, own)| (own.stats(display.frames.first_unfinished), it.stats()));
    let object_rows = objects.into_iter().flat_map(|(stats, stream)| {
        [
            ("Objects", format!("{} and {} proxies", stats.originals, stats.proxies)),
            ("", format!("{} triangles in {} draws", stats.triangles, stats.draw_calls)),
            ("", format!("{:.0} MiB, {} loading", stream.resident_mib, stream.pending_tiles)),
        ]
    });
    egui::Grid::new("readings").spacing([12.0, 0.0]).show(ui, |ui| {
        for (label, value) in rows.into_iter().chain(object_rows) {
            ui.label(label);
            ui.monospace(value);
            ui.end_row();
        }
    });
    for (is_hit, flag) in [
        (stats.patch_limit_hit, if is_grid { "--max-patches" } else { "--max-triangles" }),
        (stream.budget_limit_hit, "--memory-budget"),
        (objects.is_some_and(|(_, stream)| stream.budget_limit_hit), "--object-budget"),
    ] {
        if is_hit {
            ui.colored_label(Color32::YELLOW, format!("Detail is limited by {flag}"));
        }
    }
}

/// Frame times, newest on the right, scaled to the slowest.
fn graph(ui: &mut Ui, frames_ms: &VecDeque<f32>) {
    let (area, painter) = ui.allocate_painter(vec2(240.0, 40.0), Sense::hover());
    let (rect, top_ms) = (area.rect, frames_ms.iter().copied().fold(1.0, f32::max));
    let step = rect.width() / (GRAPH_FRAMES - 1) as f32;
    let point = |(age, ms): (usize, &f32)| {
        rect.right_bottom() - vec2(age as f32 * step, rect.height() * ms / top_ms)
    };
    painter.rect_filled(rect, 2.0, Color32::from_white_alpha(12));
    painter.line(
        frames_ms.iter().rev().enumerate().map(point).collect(),
        Stroke::new(1.0, Color32::LIGHT_GREEN),
    );
    let text = format!("{:.1} ms a frame, at most {top_ms:.1}", frames_ms.back().unwrap_or(&0.0));
    painter.text(
        rect.left_bottom() + vec2(3.0, -2.0),
        Align2::LEFT_BOTTOM,
        text,
        FontId::monospace(10.0),
        Color32::WHITE,
    );
}

/// A needle that points north, with the way ahead at the top.
pub fn north_mark(ui: &mut Ui, heading: f64) {
    let (area, painter) = ui.allocate_painter(vec2(48.0, 48.0), Sense::hover());
    let (centre, north) = (area.rect.center(), vec2(-heading.sin() as f32, -heading.cos() as f32));
    for (tip, color) in [(north, Color32::from_rgb(235, 80, 60)), (-north, Color32::GRAY)] {
        let corners =
            vec![centre + tip * 13.0, centre - tip.rot90() * 4.0, centre + tip.rot90() * 4.0];
        painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
    }
    painter.text(
        centre + north * 19.0,
        Align2::CENTER_CENTER,
        "N",
        FontId::proportional(12.0),
        Color32::WHITE,
    );
    ui.monospace(format!(" {:03.0}°", heading.to_degrees().round().rem_euclid(360.0)));
}

/// World position and true height, and the place on the map where the source says.
pub fn place(terrain: &Terrain, site: &Site, [x, y, z]: [f64; 3]) -> String {
    let position = format!("x {x:.1}  z {z:.1}  height {:.1} m", y / terrain.exaggeration());
    let Some(map) = &terrain.description().grid.georeference else { return position };
    let [east, north] = [0, 1]
        .map(|axis| map.origin[axis] + [x, z][axis] / terrain.spacing_m()[axis] * map.step[axis]);
    let angle = |degrees: f64, sides: [char; 2]| {
        format!("{:.5}°{}", degrees.abs(), sides[usize::from(degrees < -5e-6)])
    };
    let mut words = vec![position];
    words.extend((!map.geographic).then(|| format!("E {east:.1}  N {north:.1}")));
    if let Some(Ok([latitude, longitude])) = site.located.as_ref().map(|it| it.place(x, z)) {
        words.push(format!("{} {}", angle(latitude, ['N', 'S']), angle(longitude, ['E', 'W'])));
    }
    // Both kinds of place would not fit on one line of a small window.
    if let [position, map, degrees] = &words[..] {
        format!("{position}\n       {map}  {degrees}")
    } else {
        words.join("  ")
    }
}

#[cfg(test)]
mod tests {
    use crate::open::{Heights, carry_on};
    use crate::terrain::grid::{Georeference, MemorySource};

    #[test]
    fn a_place_has_its_latitude_its_longitude_and_its_true_height() {
        let mut source = MemorySource::new([3, 3], [50.0, 100.0], vec![0.0; 9]);
        let (geo_keys, geo_doubles, geo_text) = Default::default();
        let (origin, step) = ([-71.0, -33.0], [0.25, -0.25]);
        source.grid.georeference =
            Some(Georeference { origin, step, geographic: true, geo_keys, geo_doubles, geo_text });
        let terrain =
            Heights::new(Box::new(source), "map").bake(&Default::default(), carry_on).unwrap();
        let text = super::place(
            &terrain.exaggerated(2.0).unwrap(),
            &super::Site::flat(&terrain),
            [100.0, 60.0, 100.0],
        );
        assert_eq!(text, "x 100.0  z 100.0  height 30.0 m  33.25000°S 70.50000°W");
    }
}
