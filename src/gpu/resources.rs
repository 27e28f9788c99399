//! Short ways to make shaders, buffers, bindings and pipelines.

use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, Buffer, BufferBindingType,
    BufferUsages,
};

use super::device::Gpu;

pub const UNIFORM: BindingType = buffer_binding(BufferBindingType::Uniform, false);
/// A uniform whose offset is given with each dispatch.
pub const UNIFORM_AT_OFFSET: BindingType = buffer_binding(BufferBindingType::Uniform, true);
pub const READ_ONLY: BindingType =
    buffer_binding(BufferBindingType::Storage { read_only: true }, false);
pub const READ_WRITE: BindingType =
    buffer_binding(BufferBindingType::Storage { read_only: false }, false);

/// The spacing of uniforms in one buffer that every device accepts.
pub const UNIFORM_STRIDE: u32 = 256;

const fn buffer_binding(ty: BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

/// The first `bytes` of a buffer, to be moved along it by a dynamic offset.
pub fn window_on(buffer: &Buffer, bytes: usize) -> BindingResource<'_> {
    BindingResource::Buffer(wgpu::BufferBinding {
        buffer,
        offset: 0,
        size: wgpu::BufferSize::new(bytes as u64),
    })
}

/// Lays uniforms out [`UNIFORM_STRIDE`] apart.
pub fn spaced<T: bytemuck::Pod>(uniforms: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut bytes: Vec<u8> = Vec::new();
    for uniform in uniforms {
        bytes.extend(bytemuck::bytes_of(&uniform));
        bytes.resize(bytes.len().next_multiple_of(UNIFORM_STRIDE as usize), 0);
    }
    bytes
}

impl Gpu {
    pub fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> Buffer {
        let usage = usage | BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn storage_buffer(&self, label: &str, size: u64) -> Buffer {
        self.buffer(label, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub fn uniform_buffer(&self, label: &str, size: usize) -> Buffer {
        self.buffer(label, size as u64, BufferUsages::UNIFORM)
    }

    pub fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// A layout whose bindings are numbered in order.
    pub fn layout(
        &self,
        visibility: wgpu::ShaderStages,
        bindings: &[BindingType],
    ) -> BindGroupLayout {
        let entry =
            |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = (0..).zip(bindings).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        })
    }

    /// A group whose bindings are numbered in order.
    pub fn bind<const N: usize>(
        &self,
        layout: &BindGroupLayout,
        resources: [BindingResource<'_>; N],
    ) -> BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<wgpu::BindGroupEntry<'_>> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub fn module(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub fn pipeline_layout(&self, layout: &BindGroupLayout) -> wgpu::PipelineLayout {
        let bind_group_layouts = &[Some(layout)];
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts,
            immediate_size: 0,
        })
    }

    /// The pipeline of a shader whose entry point is `main`.
    pub fn compute_pipeline(
        &self,
        label: &str,
        source: &str,
        layout: &BindGroupLayout,
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&self.pipeline_layout(layout)),
            module: &self.module(label, source),
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        })
    }
}

/// The text of a file in `shaders/`.
macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))
    };
}

/// Declares a struct of `u32`s for both languages, so that the two cannot drift apart.
/// A uniform's size is a multiple of 16 bytes, so the fields come in fours.
macro_rules! uniform_struct {
    ($(#[$about:meta])* $name:ident { $($(#[$field_about:meta])* $field:ident),* $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name {
            $($(#[$field_about])* pub $field: u32),*
        }

        impl $name {
            pub const WGSL: &str = concat!("struct ", stringify!($name), " {", $(" ", stringify!($field), ": u32,",)* " }\n");
        }

        const _: () = assert!(size_of::<$name>().is_multiple_of(16));
    };
}

pub(crate) use {uniform_struct, wgsl};

/// WGSL declarations of numbers.
pub fn constants(values: &[(&str, u32)]) -> String {
    values.iter().map(|(name, value)| format!("const {name}: u32 = {value}u;\n")).collect()
}
