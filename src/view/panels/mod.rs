//! The panels that float over the cells.

mod dialogs;
mod gallery;
mod layout;
mod notices;
mod overlays;
mod rule_editor;
mod status;
mod style;
mod world;

pub use layout::Panels;
pub use style::set_style;
