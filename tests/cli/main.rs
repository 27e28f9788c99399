//! The `lifegrid` binary, as a user runs it. These tests need no GPU.

mod basics;
#[path = "../common/mod.rs"]
mod common;
#[cfg(unix)]
mod interruption;
mod results;
