//! The panels that float over the cells.

mod layout;
mod notices;
mod rule_editor;
mod status;
mod style;
mod world;

pub use layout::Panels;
pub use style::set_style;
