//! Exit statuses, which scripts rely on.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Interrupted = 130,
}
