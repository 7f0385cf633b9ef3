//! `orogen landscape`: how a terrain fits Unreal's Landscape, and what that costs in draws.

mod culling;

use serde_json::{Value, json};

use self::culling::{ComponentBoxes, Frustum};
use super::unreal::{self, Layout};
use crate::Result;
use crate::app::input::{InputArgs, value};
use crate::app::{console, load};
use crate::formats::Summary;

#[derive(clap::Args)]
pub struct LandscapeArgs {
    /// Vertices along each side [default: the input's size]
    #[arg(long, value_name = "N[xM]", value_parser = value::grid_size)]
    vertices: Option<[u32; 2]>,
    /// Count the components that a camera here would draw
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    eye: Option<[f64; 3]>,
    /// Where that camera looks [default: the middle of the terrain]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    look_at: Option<[f64; 3]>,
    /// Its vertical field of view
    #[arg(long, value_name = "DEG", default_value_t = 60.0, value_parser = value::within(0.01, 179.0), allow_hyphen_values = true)]
    fov: f64,
    /// Its image size
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = value::grid_size)]
    size: [u32; 2],
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
}

fn parse_point(text: &str) -> Result<[f64; 3], String> {
    let numbers = text.split(',').map(value::within(-1e12, 1e12)).collect::<Result<Vec<_>, _>>()?;
    numbers.try_into().map_err(|_| "give three numbers, as in 100,250,-40".into())
}

struct Report {
    vertices: [u32; 2],
    /// Whether `layouts` fit `vertices`, and not the nearest recommended size.
    is_exact: bool,
    /// Each with the count of its components in view, if there is a camera.
    layouts: Vec<(Layout, Option<u32>)>,
    scale: Option<[f64; 3]>,
    z_location: Option<f64>,
}

pub fn run(arguments: &LandscapeArgs) -> Result<()> {
    let report = measure(arguments)?;
    if arguments.json {
        console::print(report.json())
    } else {
        report.print()
    }
    Ok(())
}

fn measure(arguments: &LandscapeArgs) -> Result<Report> {
    let input = &arguments.input;
    // A size alone means a flat landscape with Unreal's default of one metre a quad.
    let flat_size = arguments.vertices.filter(|_| input.inputs.is_empty());
    let (source, samples, spacing_m) = match flat_size {
        Some(size) => (None, size, input.read_options().spacing_m.unwrap_or([1.0; 2])),
        None => {
            let source = load::rows(input)?;
            let grid = source.grid().clone();
            (Some(source), [grid.width, grid.height], grid.spacing_m)
        }
    };
    let vertices = arguments.vertices.unwrap_or(samples);
    let is_exact = !unreal::layouts(vertices).is_empty();
    let fitted = if is_exact { vertices } else { [unreal::nearest(vertices)[0]; 2] };
    let layouts = unreal::layouts(fitted);
    let viewed = layouts.iter().filter(|_| arguments.eye.is_some());
    let mut boxes: Vec<_> =
        viewed.map(|layout| ComponentBoxes::new(layout.components, samples)).collect();
    let mut range_m = None;
    if let Some(mut source) = source {
        let watch = |first_row, strip: &[f32]| {
            boxes.iter_mut().for_each(|boxes| boxes.add_strip(first_row, strip))
        };
        let Summary { min_m, max_m, .. } = Summary::of(source.as_mut(), watch)?;
        range_m = Some([min_m, max_m].map(|height_m| f64::from(height_m) * input.exaggeration()));
    } else {
        boxes.iter_mut().for_each(ComponentBoxes::flatten);
    }

    let extent_m = [0, 1].map(|axis| spacing_m[axis] * f64::from(samples[axis] - 1));
    let middle = [
        extent_m[0] / 2.0,
        range_m.map_or(0.0, |[low, high]| (low + high) / 2.0),
        extent_m[1] / 2.0,
    ];
    let camera =
        |eye| Frustum::new(eye, arguments.look_at.unwrap_or(middle), arguments.fov, arguments.size);
    let frustum = arguments.eye.map(camera).transpose()?;
    let visible = |index: usize| {
        Some(boxes.get(index)?.count_visible(frustum.as_ref()?, spacing_m, input.exaggeration()))
    };
    let quad_m = [0, 1].map(|axis| extent_m[axis] / f64::from(fitted[axis] - 1));
    Ok(Report {
        vertices,
        is_exact,
        layouts: layouts
            .iter()
            .enumerate()
            .map(|(index, &layout)| (layout, visible(index)))
            .collect(),
        scale: range_m.map(|range_m| unreal::scale(quad_m, range_m)),
        z_location: range_m.map(unreal::z_location),
    })
}

impl Report {
    fn json(&self) -> Value {
        let describe = |(layout, visible): &(Layout, Option<u32>)| {
            let mut entry = json!({
                "vertices": layout.vertices,
                "quads_per_section": layout.quads_per_section,
                "sections_per_component": layout.sections_per_component,
                "components": layout.components,
                "draw_calls": layout.draw_calls(),
            });
            if let Some(visible) = *visible {
                entry["visible_components"] = visible.into();
                entry["visible_draw_calls"] = (visible * layout.sections_per_component).into();
            }
            entry
        };
        let mut report = json!({"layouts": [], "nearest": unreal::nearest(self.vertices), "orogen_draw_calls": 1});
        report[if self.is_exact { "layouts" } else { "nearest_layouts" }] =
            self.layouts.iter().map(describe).collect();
        if let Some([x, y, z]) = self.scale {
            report["xy_scale"] = json!([x, y]);
            report["z_scale"] = z.into();
            report["z_location"] = self.z_location.into();
        }
        report
    }

    fn print(&self) {
        let ([x, z], [first, second, third, ..]) = (self.vertices, unreal::nearest(self.vertices));
        console::print(match self.is_exact {
            true => format!("Layouts of {x} × {z} vertices:"),
            false => format!(
                "No layout has {x} × {z} vertices. After `orogen export --landscape {first}`:"
            ),
        });
        console::print("  Quads  Sections  Components  Draws");
        for (layout, visible) in &self.layouts {
            let Layout {
                quads_per_section: quads,
                sections_per_component: sections,
                components: [x, z],
                ..
            } = *layout;
            let in_view = visible.map_or(String::new(), |count| {
                format!("  in view: {count} components, {} draws", count * sections)
            });
            let components = format!("{x} × {z}");
            console::print(format_args!(
                "  {quads:>5}  {sections:>8}  {components:>10}  {:>5}{in_view}",
                layout.draw_calls()
            ));
        }
        console::print("Orogen draws the same terrain with 1 draw.");
        console::print(format_args!("Nearest recommended sizes: {first}, {second}, {third}"));
        if let Some(([x, y, z], location)) = self.scale.zip(self.z_location) {
            console::print(format_args!("Scale: X {x:.4}, Y {y:.4}, Z {z:.4}"));
            console::print(format_args!("Location: Z {location:.1}"));
        }
    }
}
