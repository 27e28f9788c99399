//! The panels that float over the cells.

mod dialogs;
mod facts;
mod gallery;
mod inspector;
mod layout;
mod marks;
mod notices;
mod plot;
mod rule_editor;
mod status;
mod style;
mod tools;
mod world;

pub use layout::Panels;
pub use style::set_style;
