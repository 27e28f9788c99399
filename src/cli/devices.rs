//! `lifegrid devices`: what this machine can run on.

use super::print::{self, labelled};
use crate::error::Result;
use crate::gpu::{Profile, adapters};
use crate::simulation::preferred_simd;
use crate::sys::{memory, text, threads};

/// The processor's name, as its maker gives it.
pub fn cpu_name() -> String {
    let brand = sysinfo::System::new().ok().and_then(|mut system| {
        system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
        Some(system.cpus().first()?.brand().trim().to_owned())
    });
    brand.filter(|brand| !brand.is_empty()).unwrap_or_else(|| std::env::consts::ARCH.into())
}

pub fn run() -> Result<()> {
    let found = adapters::list(wgpu::Backends::all());
    for (number, adapter) in found.iter().enumerate() {
        let info = adapter.get_info();
        let limits = adapter.limits();
        let binding =
            text::bytes(limits.max_storage_buffer_binding_size.min(limits.max_buffer_size));
        let groups = text::grouped(limits.max_compute_workgroups_per_dimension);
        let address = match &*info.device_pci_bus_id {
            "" => String::new(),
            address => format!(", at PCI {address}"),
        };
        let fields = [
            ("adapter", adapters::label(&info)),
            ("  number", format!("{number}{address}")),
            ("  kind", Profile::of(&info).class.to_string()),
            ("  driver", adapters::driver(&info)),
            ("  limits", format!("{binding} a storage binding, {groups} workgroups a dimension")),
        ];
        print::line(labelled(&fields) + "\n")?;
    }
    if found.is_empty() {
        print::line(
            labelled(&[("adapter", format!("none; to use a GPU, {}", adapters::advice()))]) + "\n",
        )?;
    }
    let hardware =
        found.first().map(wgpu::Adapter::get_info).filter(|info| !Profile::of(info).is_software());
    print::line(labelled(&[
        ("cpu", cpu_name()),
        ("  SIMD", preferred_simd()?.name.into()),
        ("  threads", threads::cores().to_string()),
        (
            "  memory",
            memory::available()
                .map_or("unknown".into(), |bytes| format!("{} available", text::bytes(bytes))),
        ),
    ]))?;
    let default = match hardware {
        Some(info) => format!("the CPU or {}, whichever will finish first", adapters::label(&info)),
        None => "the CPU by default".into(),
    };
    print::line(format_args!("\n`lifegrid run` uses {default}."))
}
