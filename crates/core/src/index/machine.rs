//! Prefetching and vector instructions, which are specific to the processor.

const CACHE_LINE: usize = 64;

/// Starts to fetch some items into the cache. Reading an index is mostly
/// waiting for memory; docs/contributors/performance.md has what this gains.
#[inline]
pub fn prefetch<T>(items: &[T]) {
    for offset in (0..size_of_val(items)).step_by(CACHE_LINE) {
        let address = items.as_ptr().cast::<i8>().wrapping_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing
        // that a program can see.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = address;
    }
}

/// The least sum of two rows, column by column, saturating. Uses AVX2 where the
/// processor has it, so that one binary runs everywhere.
#[inline]
pub fn least_sum(a: &[u8], b: &[u8]) -> u8 {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2, which is all that the function needs.
        return unsafe { least_sum_with_avx2(a, b) };
    }
    plain_least_sum(a, b)
}

/// The compiler vectorises this for whatever its caller may use.
#[inline(always)]
fn plain_least_sum(a: &[u8], b: &[u8]) -> u8 {
    a.iter().zip(b).map(|(a, b)| a.saturating_add(*b)).fold(u8::MAX, u8::min)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn least_sum_with_avx2(a: &[u8], b: &[u8]) -> u8 {
    plain_least_sum(a, b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_sum_is_found_in_any_column_of_any_width() {
        for width in [1, 15, 33, 128, 200] {
            for column in 0..width {
                let mut row = vec![200; width];
                assert_eq!(least_sum(&row, &row), u8::MAX);
                row[column] = 100;
                assert_eq!((least_sum(&row, &row), plain_least_sum(&row, &row)), (200, 200));
            }
        }
    }
}
