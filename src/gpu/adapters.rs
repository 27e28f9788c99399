//! Finding adapters, and choosing one.

use std::fmt::{self, Display};

use wgpu::{Adapter, AdapterInfo, Backends, DeviceType, Instance, InstanceDescriptor};

use crate::error::{Error, Result};
use crate::sys::text;

/// What to do on a machine without an adapter.
pub const DRIVER_ADVICE: &str = "install your GPU's Vulkan, Metal or DirectX 12 driver \
    (on Debian or Ubuntu, the packages mesa-vulkan-drivers and libvulkan1)";

/// A kind of device, fastest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceClass {
    Discrete,
    Integrated,
    Software,
}

impl DeviceClass {
    pub fn of(info: &AdapterInfo) -> Self {
        match info.device_type {
            DeviceType::DiscreteGpu => Self::Discrete,
            DeviceType::Cpu => Self::Software,
            DeviceType::IntegratedGpu | DeviceType::VirtualGpu | DeviceType::Other => {
                Self::Integrated
            }
        }
    }
}

impl Display for DeviceClass {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Software => "software adapter",
        })
    }
}

/// An instance for `backends`, unless `WGPU_BACKEND` says otherwise.
pub fn instance(backends: Backends, mut descriptor: InstanceDescriptor) -> Instance {
    descriptor.backends = backends;
    // Without a threshold, some drivers page a buffer out instead of refusing it.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(95);
    Instance::new(descriptor.with_env())
}

/// The instance's adapters that can run compute shaders, fastest first.
pub fn usable(instance: &Instance) -> Vec<Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        (DeviceClass::of(&info), info.backend == wgpu::Backend::Gl, info.backend as u8)
    });
    adapters
}

/// Every usable adapter of `backends`.
pub fn list(backends: Backends) -> Vec<Adapter> {
    usable(&instance(backends, InstanceDescriptor::new_without_display_handle()))
}

/// The name by which an adapter is shown and chosen.
pub fn label(info: &AdapterInfo) -> String {
    format!("{} [{}]", text::printable(&info.name), info.backend)
}

/// Of `adapters`, those whose label holds `name`; or, without one, the fastest and its twins.
pub fn matching(adapters: Vec<Adapter>, name: Option<&str>) -> Result<Vec<Adapter>> {
    let labels: Vec<String> = adapters.iter().map(|adapter| label(&adapter.get_info())).collect();
    let wanted = name.unwrap_or_default().to_lowercase();
    let named = adapters
        .into_iter()
        .zip(&labels)
        .filter(|(_, label)| label.to_lowercase().contains(&wanted));
    let mut found: Vec<Adapter> = named.map(|(adapter, _)| adapter).collect();
    // One card may be listed by several back ends, and must count once.
    let kind =
        |adapter: &Adapter| (DeviceClass::of(&adapter.get_info()), adapter.get_info().backend);
    match (found.first().map(kind), name) {
        (Some(best), _) => {
            found.retain(|adapter| kind(adapter) == best);
            Ok(found)
        }
        (None, Some(name)) if !labels.is_empty() => Err(Error::device(format!(
            "no adapter's name contains {}; this machine has {}",
            text::quoted(name),
            labels.join(" and ")
        ))),
        (None, _) => Err(Error::device("no GPU adapter was found").advise(DRIVER_ADVICE)),
    }
}

/// One of the matching adapters. Processes that share a machine pass different `turn`s.
pub fn choose(name: Option<&str>, turn: usize) -> Result<Adapter> {
    // OpenGL is slow to start, so it is asked only when the others have nothing.
    let mut found = matching(list(Backends::PRIMARY), name)
        .or_else(|_| matching(list(Backends::all()), name))?;
    Ok(found.swap_remove(turn % found.len()))
}
