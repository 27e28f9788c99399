//! Running RADV, Mesa's driver for AMD GPUs, as a compiler only.
//!
//! Told to pretend to a family, RADV offers a device that compiles and cannot run. wgpu refuses that
//! device, so this talks to Vulkan itself. The driver takes its settings from the environment and
//! prints its assembly to standard error, so each shader gets a process of its own.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use ash::khr::pipeline_executable_properties as properties;
use ash::vk;

use crate::Result;

/// Set in the child process, to the file that it compiles.
pub const SHADER_VARIABLE: &str = "LIFEGRID_BENCH_SHADER";
/// Whether each of the engine's bindings is a uniform or a storage buffer.
pub const BINDINGS: &str = "ussuus";

pub struct Compiled {
    pub instructions: u64,
    pub loop_instructions: Option<usize>,
    pub registers: u64,
    pub spilled: u64,
    pub waves: u64,
}

pub fn compile(family: &str, shader: &Path) -> Result<Compiled> {
    let output = Command::new(std::env::current_exe()?)
        .env(SHADER_VARIABLE, shader)
        .env("VK_ICD_FILENAMES", driver().ok_or("RADV is not installed (mesa-vulkan-drivers)")?)
        .envs([
            ("RADV_FORCE_FAMILY", family),
            ("RADV_DEBUG", "shaders,nocache"),
            ("NODEVICE_SELECT", "1"),
        ])
        .output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(format!("RADV failed: {}", log.lines().last().unwrap_or_default()).into());
    }
    let statistics: HashMap<String, u64> = serde_json::from_slice(&output.stdout)?;
    let statistic =
        |name: &str| statistics.get(name).copied().ok_or(format!("RADV gave no {name}"));
    let assembly = log.rsplit_once("disasm:").map_or("", |(_, assembly)| assembly);
    Ok(Compiled {
        instructions: statistic("Instructions")?,
        loop_instructions: main_loop_length(assembly),
        registers: statistic("VGPRs")?,
        spilled: statistic("Spilled VGPRs")?,
        waves: statistic("Subgroups per SIMD")?,
    })
}

fn driver() -> Option<PathBuf> {
    let names = [format!("radeon_icd.{}.json", std::env::consts::ARCH), "radeon_icd.json".into()];
    names
        .into_iter()
        .map(|name| Path::new("/usr/share/vulkan/icd.d").join(name))
        .find(|path| path.exists())
}

/// The most instructions from a label to a branch back to it, scalar ones and waits included.
fn main_loop_length(assembly: &str) -> Option<usize> {
    let mut labels: HashMap<&str, usize> = HashMap::new();
    let mut count: usize = 0;
    let mut longest: Option<usize> = None;
    for line in assembly.lines() {
        let mut words = line.split_whitespace();
        match words.next() {
            Some(label) if label.ends_with(':') => {
                _ = labels.insert(label.trim_end_matches(':'), count)
            }
            Some(mnemonic) if line.starts_with(char::is_whitespace) && mnemonic.contains('_') => {
                count += 1;
                let target = words.next().and_then(|operand| labels.get(operand));
                longest = longest.max(target.map(|start| count - start));
            }
            _ => {}
        }
    }
    longest
}

/// The child's part: compiles a shader, and prints the driver's statistics as JSON.
pub fn compile_in_this_process(shader: &Path) -> Result<()> {
    let code: Vec<u32> = ash::util::read_spv(&mut File::open(shader)?)?;
    let bindings: Vec<vk::DescriptorSetLayoutBinding<'_>> =
        (0..).zip(BINDINGS.chars()).map(binding).collect();
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let extensions = [properties::NAME.as_ptr()];
    let mut feature = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
        .pipeline_executable_info(true);
    let device_info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut feature);

    // SAFETY: every handle comes from the instance or the device that it is passed to, and nothing
    // is destroyed before the process ends. The SPIR-V is naga's, from a module that it validated.
    let statistics: HashMap<String, u64> = unsafe {
        let entry = ash::Entry::load()?;
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        )?;
        let adapter = instance.enumerate_physical_devices()?.pop().ok_or("there is no device")?;
        let device = instance.create_device(adapter, &device_info, None)?;
        let groups = [device.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
            None,
        )?];
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&groups),
            None,
        )?;
        let module = device
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        let wanted = vk::ComputePipelineCreateInfo::default()
            .flags(vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
            .layout(layout)
            .stage(stage);
        let pipelines = device
            .create_compute_pipelines(vk::PipelineCache::null(), &[wanted], None)
            .map_err(|(_, error)| error)?;
        let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipelines[0]);
        let extension = properties::Device::new(&instance, &device);
        let found = extension.get_pipeline_executable_statistics(&executable)?;
        let counts = found.iter().filter(|statistic| {
            statistic.format == vk::PipelineExecutableStatisticFormatKHR::UINT64
        });
        counts
            .filter_map(|statistic| {
                Some((statistic.name_as_c_str().ok()?.to_str().ok()?.into(), statistic.value.u64))
            })
            .collect()
    };
    println!("{}", serde_json::to_string(&statistics)?);
    Ok(())
}

fn binding((number, kind): (u32, char)) -> vk::DescriptorSetLayoutBinding<'static> {
    let kind = if kind == 'u' {
        vk::DescriptorType::UNIFORM_BUFFER
    } else {
        vk::DescriptorType::STORAGE_BUFFER
    };
    vk::DescriptorSetLayoutBinding::default()
        .binding(number)
        .descriptor_type(kind)
        .descriptor_count(1)
        .stage_flags(vk::ShaderStageFlags::COMPUTE)
}
