//! Large arrays that are read at random.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

/// Zeroes that come straight from the system, and go back to it as soon as they are dropped.
pub struct LargeArray<T> {
    bytes: MmapMut,
    items: PhantomData<T>,
}

impl<T: Pod> LargeArray<T> {
    /// None if the system refuses.
    pub fn new(count: usize) -> Option<Self> {
        let bytes = MmapMut::map_anon(count.checked_mul(size_of::<T>())?).ok()?;
        // With small pages, most reads would miss the TLB as well as the cache. It is only a hint.
        #[cfg(target_os = "linux")]
        if bytes.len() >= 2 << 20 {
            _ = bytes.advise(memmap2::Advice::HugePage);
        }
        Some(Self { bytes, items: PhantomData })
    }
}

impl<T: Pod> Deref for LargeArray<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes)
    }
}

impl<T: Pod> DerefMut for LargeArray<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes)
    }
}

/// Starts bringing an item into the cache. Elsewhere than on x86-64 it is read, which a processor
/// overlaps nearly as well.
#[inline(always)]
pub fn prefetch<T: Pod>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = fearless_simd::Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        fearless_simd::kernel!(
            #[inline(always)]
            fn ends(token: Sse2, bytes: &[u8]) {
                _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().cast());
                if !bytes.len().is_power_of_two() {
                    _mm_prefetch::<_MM_HINT_T0>(bytes[bytes.len() - 1..].as_ptr().cast());
                }
            }
        );
        return ends(token, bytemuck::bytes_of(item));
    }
    std::hint::black_box(*item);
}
