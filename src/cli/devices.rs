//! `lifegrid devices`: what this machine can run on.

use super::print::{self, labelled};
use crate::error::Result;
use crate::gpu::{DeviceClass, adapters};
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
    for adapter in &found {
        let info = adapter.get_info();
        let limits = adapter.limits();
        let binding =
            text::bytes(limits.max_storage_buffer_binding_size.min(limits.max_buffer_size));
        let groups = text::grouped(limits.max_compute_workgroups_per_dimension.into());
        let fields = [
            ("adapter", adapters::label(&info)),
            ("  kind", DeviceClass::of(&info).to_string()),
            ("  driver", text::printable(format!("{} {}", info.driver, info.driver_info).trim())),
            ("  limits", format!("{binding} a storage binding, {groups} workgroups a dimension")),
        ];
        print::line(labelled(&fields) + "\n")?;
    }
    if found.is_empty() {
        print::line(
            labelled(&[("adapter", format!("none; to use a GPU, {}", adapters::DRIVER_ADVICE))])
                + "\n",
        )?;
    }
    let hardware = found
        .first()
        .map(wgpu::Adapter::get_info)
        .filter(|info| DeviceClass::of(info) != DeviceClass::Software);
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
    print::line(format_args!(
        "\n`lifegrid run` uses {} by default.",
        hardware.map_or("the CPU".into(), |info| adapters::label(&info))
    ))
}
