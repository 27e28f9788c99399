//! What a family of devices can do in one instruction.

/// The Boolean instructions that a device has, and that its compilers are known to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    /// Any function of three inputs, as NVIDIA's `LOP3` is.
    ThreeInput,
    /// AND, OR and XOR, with either input inverted for nothing, as on Intel's and Apple's GPUs.
    TwoInput,
    /// AMD's: AND, OR, XOR, NOT, `a & b | c`, `a | b | c` and `a ^ b ^ c`. The hardware has a bit
    /// select too, but Mesa 22.3 never emits it for a mask that varies.
    Fused,
}

impl Logic {
    /// Whether an instruction can read an input inverted.
    pub(super) fn inverts_freely(self) -> bool {
        self != Self::Fused
    }

    /// Whether `a & b | c`, `a | b | c` and `a ^ b ^ c` are operations of their own.
    pub(super) fn has_fused_pairs(self) -> bool {
        self == Self::Fused
    }
}
