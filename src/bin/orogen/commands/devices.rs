//! `orogen devices`, and the opening of a device for the other commands.

use std::sync::Arc;

use ash::vk::{self, PhysicalDeviceType as Kind};
use orogen::Result;
use orogen::tooling::host::{Adapter, Context, Instance};
use serde_json::json;

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// As [`Context::new`], and warns of a software rasteriser that nobody asked for.
pub fn open(
    instance: Arc<Instance>,
    wish: Option<&str>,
    surface: Option<vk::SurfaceKHR>,
) -> Result<Arc<Context>> {
    let context = Context::new(instance, wish, surface)?;
    if let Some(reason) = &context.fallback_reason {
        console::note(format_args!(
            "warning: drawing with {}, a software rasteriser, which is slow: {reason}",
            context.adapter.name
        ));
    }
    Ok(context)
}

pub fn run(args: &Args) -> Result<()> {
    let adapters = Adapter::list(&Instance::new(&[], None)?, None)?;
    let chosen = Adapter::choose(&adapters, None).ok().map(|adapter| adapter.handle);
    let mut entries = Vec::new();
    for (index, adapter) in adapters.iter().enumerate() {
        let Adapter { name, driver, lacks, api_version, .. } = adapter;
        let kind = match adapter.kind {
            Kind::DISCRETE_GPU => "discrete",
            Kind::INTEGRATED_GPU => "integrated",
            Kind::VIRTUAL_GPU => "virtual",
            Kind::CPU => "software",
            _ => "other",
        };
        let vulkan = format!(
            "{}.{}",
            vk::api_version_major(*api_version),
            vk::api_version_minor(*api_version)
        );
        let default = chosen == Some(adapter.handle);
        let verdict = match (default, lacks.is_empty()) {
            (true, _) => "the default".to_owned(),
            (_, true) => "usable".to_owned(),
            _ => format!("unusable: lacks {}", lacks.join(" and ")),
        };
        if !args.json {
            console::print(format_args!(
                "{index}  {name}\n   {kind}, Vulkan {vulkan}, {driver}; {verdict}"
            ));
        }
        entries.push(json!({
            "index": index, "name": name, "kind": kind, "vulkan": vulkan, "driver": driver,
            "lacks": lacks, "default": default,
        }));
    }
    if args.json {
        console::print(json!({ "devices": entries }));
    }
    Ok(())
}
