//! `lifegrid devices`: what this machine can run on.

use lifegrid::{CpuInfo, GpuInfo, Result, text};

use super::terminal::{self, labelled};

pub fn run() -> Result<()> {
    let found = GpuInfo::all();
    if let Err(reason) = &found {
        terminal::line(labelled(&[("adapter", reason.to_string())]) + "\n")?;
    }
    let gpus = found.unwrap_or_default();
    for (number, gpu) in gpus.iter().enumerate() {
        let address = gpu.pci_address.as_ref().map(|address| format!(", at PCI {address}"));
        let binding = text::bytes(gpu.max_binding_bytes);
        let groups = text::grouped(gpu.max_workgroups);
        let fields = [
            ("adapter", gpu.label.clone()),
            ("  number", format!("{number}{}", address.unwrap_or_default())),
            ("  kind", gpu.kind.clone()),
            ("  driver", gpu.driver.clone()),
            ("  limits", format!("{binding} a storage binding, {groups} workgroups a dimension")),
        ];
        terminal::line(labelled(&fields) + "\n")?;
    }
    let cpu = CpuInfo::detect()?;
    let memory = cpu.available_memory.map(|bytes| format!("{} available", text::bytes(bytes)));
    terminal::line(labelled(&[
        ("cpu", cpu.name),
        ("  SIMD", cpu.simd.into()),
        ("  threads", cpu.threads.to_string()),
        ("  memory", memory.unwrap_or("unknown".into())),
    ]))?;
    let default = match gpus.first().filter(|gpu| !gpu.is_software) {
        Some(gpu) => format!("the CPU or {}, whichever will finish first", gpu.label),
        None => "the CPU by default".into(),
    };
    terminal::line(format_args!("\n`lifegrid run` uses {default}."))
}
