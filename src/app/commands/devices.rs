//! `orogen devices`.

use ash::vk::{self, PhysicalDeviceType as Kind};
use serde_json::json;

use crate::Result;
use crate::app::console;
use crate::headless::{Adapter, Instance};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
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
