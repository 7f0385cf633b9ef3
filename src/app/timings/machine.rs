//! What the frames were timed on: the device, the computer and the build.

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::headless::HeadlessDevice;

#[derive(Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    pub software: bool,
    pub driver: String,
    /// Only frames that were shown in a window have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub present_mode: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    /// Those that this process may use.
    pub threads: usize,
    pub memory_mib: u64,
    pub os: String,
}

#[derive(Serialize, Deserialize)]
pub struct Build {
    pub commit: Option<String>,
    pub profile: String,
    pub compiler: String,
    pub target: String,
}

impl Device {
    pub fn of(context: &HeadlessDevice) -> Self {
        let adapter = &context.adapter;
        Self {
            name: adapter.name.clone(),
            software: adapter.is_software(),
            driver: adapter.driver.trim().to_owned(),
            present_mode: None,
        }
    }
}

impl Machine {
    pub fn this() -> Self {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted).ok();
        let cpu = system.as_ref().and_then(|system| system.cpus().first());
        Self {
            cpu: cpu.map_or("unknown", |cpu| cpu.brand().trim()).to_owned(),
            threads: rayon::current_num_threads(),
            memory_mib: system.as_ref().map_or(0, |system| system.total_memory() >> 20),
            os: System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.to_owned()),
        }
    }
}

impl Build {
    pub fn this() -> Self {
        Self {
            commit: option_env!("OROGEN_COMMIT").map(Into::into),
            profile: env!("OROGEN_PROFILE").into(),
            compiler: env!("OROGEN_COMPILER").into(),
            target: env!("OROGEN_TARGET").into(),
        }
    }
}
