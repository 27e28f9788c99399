//! The window, its surface and the panels' renderer.

use std::sync::Arc;
use std::time::Duration;

use wgpu::{Backends, CurrentSurfaceTexture};
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use super::camera::Camera;
use super::draw::{Canvas, SharedPicture};
use super::panels;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, adapters};

pub const HEADLESS_ADVICE: &str = "`lifegrid run` works without a window or a GPU";
const WINDOWED_SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 800.0);

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub egui: egui_winit::State,
    /// The size that the window will have, which a full-screen one may not have yet.
    pub expected_size: [u32; 2],
    pub frame: Duration,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    /// Whether the surface is set up for `config`.
    configured: bool,
    canvas: Canvas,
    renderer: egui_wgpu::Renderer,
}

fn failed(what: &str, cause: impl std::fmt::Display) -> Error {
    Error::device(format!("cannot {what}: {cause}"))
}

/// An adapter that can draw in a window.
struct Connection {
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    adapter: wgpu::Adapter,
}

impl Connection {
    fn new(
        event_loop: &ActiveEventLoop,
        window: &Arc<Window>,
        backends: Backends,
        adapter_name: Option<&str>,
    ) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = adapters::instance(
            backends,
            wgpu::InstanceDescriptor::new_with_display_handle(display),
        );
        let surface = instance.create_surface(Arc::clone(window));
        let mut usable = adapters::usable(&instance);
        usable.retain(|adapter| {
            surface.as_ref().is_ok_and(|surface| adapter.is_surface_supported(surface))
        });
        let adapter = adapters::matching(usable, adapter_name)?.swap_remove(0);
        let surface = surface.map_err(|error| failed("draw in the window", error))?;
        Ok(Self { instance, surface, adapter })
    }
}

impl Screen {
    pub fn open(
        event_loop: &ActiveEventLoop,
        windowed: bool,
        adapter_name: Option<&str>,
        picture: SharedPicture,
    ) -> Result<Self> {
        let monitor =
            event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let scale = monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor());
        let whole =
            monitor.as_ref().map_or(WINDOWED_SIZE.to_physical(1.0), |monitor| monitor.size());
        let wanted: PhysicalSize<u32> = WINDOWED_SIZE.to_physical(scale);
        let size = if windowed {
            PhysicalSize::new(
                wanted.width.min(whole.width / 10 * 9),
                wanted.height.min(whole.height / 10 * 9),
            )
        } else {
            whole
        };
        let attributes = Window::default_attributes()
            .with_title("lifegrid")
            .with_inner_size(size)
            // X11 goes full screen only after showing the window, and a title bar would flash up.
            .with_decorations(windowed || !cfg!(target_os = "linux"))
            .with_fullscreen((!windowed).then(|| Fullscreen::Borderless(monitor.clone())));
        let window = Arc::new(
            event_loop.create_window(attributes).map_err(|error| failed("open a window", error))?,
        );

        let connect =
            |backends: Backends| Connection::new(event_loop, &window, backends, adapter_name);
        let Connection { instance, surface, adapter } = connect(Backends::PRIMARY)
            .or_else(|_| connect(Backends::all()))
            .map_err(|error| error.advise(HEADLESS_ADVICE))?;
        let gpu = Gpu::open(&adapter)?;

        let mut config = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or_else(|| failed("draw in the window", "the adapter cannot present to it"))?;
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        config.format = surface
            .get_capabilities(&adapter)
            .formats
            .into_iter()
            .find(|format| plain.contains(format))
            .unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let context = egui::Context::default();
        panels::set_style(&context);
        let texture_side = gpu.device.limits().max_texture_dimension_2d as usize;
        let egui = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(texture_side),
        );
        let renderer = gpu.scoped(|| {
            egui_wgpu::Renderer::new(
                &gpu.device,
                config.format,
                egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
            )
        })?;
        let canvas = Canvas::new(&gpu, picture, config.format)?;
        let millihertz = monitor
            .and_then(|monitor| monitor.refresh_rate_millihertz())
            .filter(|&rate| rate >= 20_000)
            .unwrap_or(60_000);
        let frame = Duration::from_secs(1000) / millihertz;
        let expected_size = [size.width, size.height];
        Ok(Self {
            window,
            gpu,
            egui,
            expected_size,
            frame,
            instance,
            surface,
            config,
            configured: false,
            canvas,
            renderer,
        })
    }

    /// The window's size, within what the device can draw.
    pub fn viewport(&self) -> [u32; 2] {
        let size = self.window.inner_size();
        [size.width, size.height]
            .map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d))
    }

    pub fn is_hidden(&self) -> bool {
        self.viewport().contains(&0) || self.window.is_minimized() == Some(true)
    }

    pub fn toggle_full_screen(&self) {
        self.window.set_decorations(true);
        self.window.set_fullscreen(
            self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
        );
    }

    /// The texture for the next frame, or none if the surface needs another try.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let [width, height] = self.viewport();
        if width == 0 || height == 0 {
            return Ok(None);
        }
        if !self.configured || (width, height) != (self.config.width, self.config.height) {
            self.config.width = width;
            self.config.height = height;
            let _idle = self.gpu.exclusively();
            // It can fail while the window is still changing size.
            self.configured =
                self.gpu.scoped(|| self.surface.configure(&self.gpu.device, &self.config)).is_ok();
            if !self.configured {
                return self.gpu.check().map(|()| None);
            }
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(texture)),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.configured = false;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {
                self.configured = false
            }
            CurrentSurfaceTexture::Lost => {
                self.surface = self
                    .instance
                    .create_surface(Arc::clone(&self.window))
                    .map_err(|error| failed("draw in the window again", error))?;
                self.configured = false;
            }
        }
        self.gpu.check().map(|()| None)
    }

    /// Draws the cells and the panels, and shows them.
    pub fn present(
        &mut self,
        frame: wgpu::SurfaceTexture,
        camera: &Camera,
        mut panels: egui::FullOutput,
    ) -> Result<()> {
        let Self { gpu, renderer, .. } = self;
        self.egui.handle_platform_output(&self.window, panels.platform_output);
        let shapes = self.egui.egui_ctx().tessellate(panels.shapes, panels.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [self.config.width, self.config.height],
            pixels_per_point: panels.pixels_per_point,
        };
        let freed = std::mem::take(&mut panels.textures_delta.free);
        for (id, changes) in std::mem::take(&mut panels.textures_delta.set) {
            changes
                .iter()
                .for_each(|change| renderer.update_texture(&gpu.device, &gpu.queue, id, change));
        }
        let mut encoder = gpu.encoder();
        renderer.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &shapes, &screen);
        let target = frame.texture.create_view(&wgpu::TextureViewDescriptor::default());
        self.canvas
            .draw(encoder, &target, camera, |pass| renderer.render(pass, &shapes, &screen))?;
        freed.iter().for_each(|id| renderer.free_texture(id));
        self.window.pre_present_notify();
        gpu.queue.present(frame);
        gpu.check()
    }
}
