//! Assembling a shader from `.wgsl` files and declarations that are generated from Rust.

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
