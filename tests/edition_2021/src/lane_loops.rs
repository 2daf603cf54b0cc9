//! One lane loop of each kind of expansion. These are here to be compiled and linted.

use simd::{lanes, vkernel};

/// The brightness of a pixel. `tests/lanes` calls it from another crate.
#[vkernel(elemental, crate = simd)]
#[must_use]
pub fn luma([r, g, b]: [u8; 3]) -> u8 {
    (2 * u16::from(r) + 5 * u16::from(g) + u16::from(b)).to_be_bytes()[0]
}

/// A call, an arg-max, a push, a table, an update and a store.
#[vkernel(crate = simd, targets(avx2, neon))]
pub fn survey(pixels: &mut [[u8; 3]], curve: &[u8; 256], counts: &mut [u32], dark: &mut Vec<usize>) -> Option<usize> {
    let (mut brightest, mut at) = (0, None);
    for (i, pixel) in lanes(pixels.iter_mut().enumerate()) {
        let level = luma(*pixel);
        if level > brightest {
            brightest = level;
            at = Some(i);
        }
        if matches!(level, 0..=9) {
            dark.push(i);
        }
        counts[usize::from(level)] += 1;
        *pixel = [curve[usize::from(level)]; 3];
    }
    at
}

/// A float sum, a scan, a cursor, an inner loop and exits.
///
/// # Errors
/// With the sum so far, at a NaN.
///
/// # Panics
/// At an infinity.
#[vkernel(crate = simd, targets(avx2, neon))]
pub fn halvings(xs: &[f32], totals: &mut [u32]) -> Result<f32, f32> {
    let (mut sum, mut total, mut n) = (0.0, 0, 0);
    for frame in lanes(xs.chunks_exact(2)) {
        let mut x = frame[0].max(frame[1]);
        if x.is_nan() {
            return Err(sum);
        }
        assert!(x.is_finite(), "{x} is not finite");
        let mut steps = 0;
        while x > 1.0 {
            x *= 0.5;
            steps += 1;
        }
        sum += x.exp();
        total += steps;
        if steps > 0 {
            totals[n] = total;
            n += 1;
        }
    }
    Ok(sum)
}

#[vkernel(elemental, crate = simd)]
fn digit(byte: u8) -> Result<u8, u8> {
    if byte.is_ascii_digit() {
        Ok(byte - b'0')
    } else {
        Err(byte)
    }
}

/// A call whose result must be used.
///
/// # Errors
/// With the first byte that is no digit.
#[vkernel(crate = simd, targets(avx2, neon))]
pub fn digits(text: &mut [u8]) -> Result<(), u8> {
    for byte in lanes(text.iter_mut()) {
        *byte = digit(*byte)?;
    }
    Ok(())
}
