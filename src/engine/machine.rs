//! What this machine can run on, as plain descriptions.

use std::num::NonZeroUsize;

use super::cpu::simd;
use super::hardware::{AdapterRequest, Hardware};
use crate::error::Result;
use crate::gpu::{Profile, adapters};
use crate::sys::{memory, threads};

/// A GPU, or a program that emulates one. The wording of its texts may change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuInfo {
    /// Its name, and the back end that reaches it.
    pub label: String,
    /// Whether it is discrete, integrated or software, in words.
    pub kind: String,
    /// Whether it is only emulated on the CPU.
    pub is_software: bool,
    /// The driver's name and version.
    pub driver: String,
    /// Its address on the PCI bus, if that is known.
    pub pci_address: Option<String>,
    /// The most bytes in one storage binding.
    pub max_binding_bytes: u64,
    /// The most workgroups along each dimension of a dispatch.
    pub max_workgroups: u32,
}

impl GpuInfo {
    /// Every usable adapter, the fastest first. A position in the list can name one. If there is
    /// none, the error says how to get one.
    pub fn all() -> Result<Vec<Self>> {
        Ok(adapters::named(adapters::list(wgpu::Backends::all()), None)?
            .iter()
            .map(Self::of)
            .collect())
    }

    fn of(adapter: &wgpu::Adapter) -> Self {
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let profile = Profile::of(&info);
        Self {
            label: adapters::label(&info),
            kind: profile.class.to_string(),
            is_software: profile.is_software(),
            driver: adapters::driver(&info),
            pci_address: Some(info.device_pci_bus_id).filter(|address| !address.is_empty()),
            max_binding_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
            max_workgroups: limits.max_compute_workgroups_per_dimension,
        }
    }
}

impl Hardware {
    /// Opens the GPU that [`EngineOptions::adapter`](crate::EngineOptions::adapter) would name, or the
    /// fastest, and describes it.
    pub fn open_gpu(&self, adapter: Option<&str>) -> Result<GpuInfo> {
        let request = AdapterRequest { name: adapter.map(str::to_owned), turn: 0 };
        self.device(&request)?;
        Ok(GpuInfo::of(&self.adapter(&request)?))
    }
}

/// The CPU, as far as this process may use it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CpuInfo {
    /// Its name, as its maker gives it.
    pub name: String,
    /// The SIMD level that the kernels use.
    pub simd: &'static str,
    /// The threads that are used by default.
    pub threads: NonZeroUsize,
    /// The bytes of memory that can still be had, within any container's limit, if that is known.
    pub available_memory: Option<u64>,
}

impl CpuInfo {
    /// Asks the system. Fails if `LIFEGRID_SIMD` names a level that the CPU lacks.
    pub fn detect() -> Result<Self> {
        let brand = sysinfo::System::new().ok().and_then(|mut system| {
            system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
            Some(system.cpus().first()?.brand().trim().to_owned())
        });
        Ok(Self {
            name: brand.filter(|brand| !brand.is_empty()).unwrap_or(std::env::consts::ARCH.into()),
            simd: simd::preferred()?.name,
            threads: threads::cores(),
            available_memory: memory::available(),
        })
    }
}
