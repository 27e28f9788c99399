//! How much memory a device has for cells. wgpu does not say, so the system is asked.

use wgpu::AdapterInfo;

use super::profile::{DeviceClass, Family, Profile};
use crate::sys::memory;

/// Left for the driver, the desktop and transfers, besides a twentieth of the card.
const HEADROOM: u64 = 128 << 20;

/// The bytes that buffers may take now, if the device has a limit of its own that can be found.
pub fn available(info: &AdapterInfo) -> Option<u64> {
    match Profile::of(info) {
        Profile { class: DeviceClass::Discrete, .. } => {
            let cards = sysinfo::Gpus::new_with_refreshed_list().ok()?;
            let card = cards.iter().find(|card| match &*info.device_pci_bus_id {
                "" => card.model().is_some_and(|model| info.name.starts_with(model)),
                address => card.pci().to_string() == address,
            })?;
            let total = card.total_memory().filter(|&total| total > 0)?;
            let taken = card.used_memory().unwrap_or_default() + total / 20 + HEADROOM;
            Some(total.saturating_sub(taken))
        }
        // Metal aborts work that needs more than about two thirds of the machine's memory.
        Profile { family: Family::Apple, .. } => memory::total().map(|total| total / 3 * 2),
        _ => None,
    }
}
