//! Ways in which real drivers go wrong, which the tests make a sound one imitate.

/// One thing that goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverFault {
    /// A dispatch is never run, and nothing says so.
    DropDispatch,
    /// The same for all the commands of a submission.
    DropSubmission,
    /// The same for the copies between two dispatches.
    DropCopies,
    /// A circuit's shader fails to compile.
    RefuseCircuit,
    /// It compiles to the wrong thing.
    MiscompileCircuit,
}

/// The fault that a device has in store. Outside the tests there is never one.
#[derive(Clone, Default)]
pub struct DriverFaults {
    /// With the number of chances that it lets go by first.
    #[cfg(feature = "test-hooks")]
    planned: std::sync::Arc<std::sync::Mutex<Option<(DriverFault, u32)>>>,
}

#[cfg(feature = "test-hooks")]
impl DriverFaults {
    pub fn plan(&self, driver_fault: DriverFault, chances_first: u32) {
        if let Ok(mut planned) = self.planned.lock() {
            *planned = Some((driver_fault, chances_first));
        }
    }

    pub fn is_pending(&self) -> bool {
        self.planned.lock().is_ok_and(|planned| planned.is_some())
    }

    /// Whether `driver_fault` happens at this chance.
    pub fn strikes(&self, driver_fault: DriverFault) -> bool {
        let Ok(mut planned) = self.planned.lock() else { return false };
        let Some((_, chances)) = planned.take_if(|(kind, _)| *kind == driver_fault) else {
            return false;
        };
        *planned = chances.checked_sub(1).map(|chances| (driver_fault, chances));
        planned.is_none()
    }
}

#[cfg(not(feature = "test-hooks"))]
impl DriverFaults {
    pub fn strikes(&self, _: DriverFault) -> bool {
        false
    }
}
