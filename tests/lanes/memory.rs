//! Loads and stores of every shape, with slices that are too short or that touch an unmapped page.

use crate::support::guarded::{Edge, Guarded};
use crate::support::{data, filled, lengths, on_each_target, outcome};
use crate::{bytes, ints};
use std::sync::Mutex;
use vdsl::{lanes, vkernel};

const STRIDE: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    x: i32,
    y: i32,
}

twins! {
    fn smooth(x: &[u8], out: &mut [u8]) {
        for i in lanes(0..x.len()) {
            let before = if i > 0 { x[i - 1] } else { 0 };
            let after = if i + 1 < x.len() { x[i + 1] } else { 0 };
            out[i] = before.midpoint(after);
        }
    }

    fn invert(pixels: &mut [u8]) {
        for i in lanes(0..pixels.len() / STRIDE) {
            for c in 0..STRIDE {
                pixels[STRIDE * i + c] = !pixels[STRIDE * i + c];
            }
        }
    }

    fn green(pixels: &[[u8; 3]], palette: &[u8], out: &mut [u8]) {
        for i in lanes(0..pixels.len()) {
            out[i] = palette[pixels[i][1] as usize];
        }
    }

    fn rotate(points: &[Point], out: &mut [Point], corners: &mut [[i32; 2]]) {
        for i in lanes(0..points.len()) {
            let Point { x, y } = points[i];
            out[i] = Point { x: -y, y: x };
            corners[i] = [x.min(y), x.max(y)];
        }
    }

    fn group(keys: &[u8], latest: &mut [i16], hashes: &mut [u32]) {
        for i in lanes(-3..=keys.len() as i16 - 4) {
            let key = keys[(i + 3) as usize] as usize % 8;
            latest[key] = i;
            hashes[key] ^= (i as u32).rotate_left(key as u32);
        }
    }

    fn line_sums(image: &[i16], first: usize, stride: isize, taps: usize, out: &mut [i16]) {
        for i in lanes(0..out.len()) {
            let mut sum = 0;
            for tap in 0..taps {
                sum += image[first + i * stride as usize + tap];
            }
            out[i] = sum;
        }
    }

    fn sparse_column(image: &[u8], wanted: &[u8], width: usize, out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            if wanted[i] > 99 {
                out[i] = image[(i - 2) * width];
            }
        }
    }

    fn clamped_blur(x: &[u8], radius: i32, out: &mut [u8]) {
        let last = out.len() as i32 - 1;
        for i in lanes(0..=last) {
            let mut sum = x[(i as usize).saturating_sub(1)];
            for offset in -radius..=radius {
                sum += x[(i + offset).clamp(0, last) as usize];
            }
            out[i as usize] = sum;
        }
    }

    fn ring(x: &[u8], head: usize, period: usize, out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            out[i] = x[(head + i) % period] ^ x[(i as u8 + 200).max(3) as usize];
        }
    }

    fn multiply(matrix: &[Vec<i32>], weights: &[i32], out: &mut [i32]) {
        for column in lanes(0..out.len()) {
            out[column] = 0;
            for row in 0..matrix.len() {
                out[column] += matrix[row][column] * weights[row];
            }
        }
    }
}

#[test]
fn structs_arrays_scatters_and_rows() {
    for n in lengths() {
        let points = data(n, 1, |bits| Point { x: bits as i32, y: (bits >> 32) as i32 });
        same!(k => { let mut corners = vec![[0; 2]; n]; (filled(n, |out| k::rotate(&points, out, &mut corners)), corners) });
        same!(k => { let mut hashes = [0; 8]; (filled(8, |latest| k::group(&bytes(n, 2), latest, &mut hashes)), hashes) });
        same!(k => filled(n, |out| k::multiply(&[ints(n, 3), ints(n + 1, 4)], &[3, -7], out)));
    }
}

#[test]
fn run_time_strides() {
    let mut memory = Guarded::new(8192);
    for (n, edge) in lengths().flat_map(|n| [(n, Edge::Start), (n, Edge::End)]) {
        let image = memory.place(&data(3 * n, 1, |bits| bits as i16), edge);
        // The last stride comes back in bounds at every other lane.
        for (first, stride) in [(0, 3), (1, 3), (5, 0), (3 * n - 3, -3), (3 * n - 3, -4), (0, isize::MIN)] {
            same!(k => filled(n, |out| k::line_sums(image, first, stride, 3, out)));
        }
        for skipped in [1, 2] {
            let wanted: Vec<u8> = (0..n).map(|i| if i < skipped { 0 } else { (i * 77 + 50) as u8 }).collect();
            same!(k => filled(n, |out| k::sparse_column(&bytes(5 * n.saturating_sub(2), 2), &wanted, 5, out)));
        }
    }
}

#[test]
fn clamped_and_wrapped_indices() {
    let mut memory = Guarded::new(4096);
    for (n, edge) in lengths().flat_map(|n| [(n, Edge::Start), (n, Edge::End)]) {
        let x = memory.place(&bytes(n, 1), edge);
        same!(k => filled(n, |out| k::clamped_blur(x, 2, out)));
        same!(k => filled(n + 1, |out| k::clamped_blur(x, 0, out)));
        let x = memory.place(&bytes(300, 2), edge);
        for (head, period) in [(290, 300), (290, 301), (usize::MAX - 20, 77), (0, 5)] {
            same!(k => filled(n, |out| k::ring(x, head, period, out)));
        }
    }
}

#[test]
fn no_byte_outside_a_slice_is_touched() {
    let [mut input, mut table, mut output] = [4096, 256, 4096].map(Guarded::new);
    for (n, edge) in lengths().flat_map(|n| [(n, Edge::Start), (n, Edge::End)]) {
        let (zeros, palette) = (vec![0; n], table.place(&bytes(256, 1), edge));
        same!(k => { let out = output.place(&zeros, edge); k::smooth(input.place(&bytes(n, 2), edge), out); out.to_vec() });
        same!(k => { let pixels = output.place(&bytes(3 * n, 3), edge); k::invert(pixels); pixels.to_vec() });
        let pixels = input.place(&data(n, 4, |bits| [1, bits as u8 | 0xF0, 2]), edge);
        same!(k => { let out = output.place(&zeros, edge); k::green(pixels, palette, out); out.to_vec() });
    }
}

#[test]
fn a_short_slice_panics_with_index_and_length() {
    for n in lengths() {
        same!(k => k::smooth(&bytes(n, 1), &mut vec![0; n * 2 / 3]));
        same!(k => filled(n, |out| k::green(&data(n, 2, |bits| [bits as u8; 3]), &bytes(250, 3), out)));
        same!(k => filled(n, |out| k::multiply(&[ints(n, 3), ints(n / 2, 4)], &[3, -7], out)));
        same!(k => k::group(&bytes(n, 2), &mut [0; 8], &mut [0; 7]));
    }
}

const LINE_OF_THE_LOAD: u32 = line!() + 4;
#[vkernel]
fn copy(from: &[u8], to: &mut [u8]) {
    for i in lanes(0..to.len()) {
        to[i] = from[i];
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "no hook can be set after a trap")]
fn a_panic_is_at_the_line_of_the_access() {
    static PLACES: Mutex<Vec<(String, u32)>> = Mutex::new(Vec::new());
    let (usual, this_test) = (std::panic::take_hook(), std::thread::current().id());
    std::panic::set_hook(Box::new(move |panic| {
        if let Some(place) = panic.location().filter(|_| std::thread::current().id() == this_test) {
            PLACES.lock().unwrap().push((place.file().into(), place.line()));
        }
        usual(panic);
    }));
    on_each_target(|_| {
        let message = outcome(|| copy(&[0; 100], &mut [0; 200]));
        assert_eq!(message, "panicked: index out of bounds: the len is 100 but the index is 100");
        let place = PLACES.lock().unwrap().pop();
        assert_eq!(place, Some((file!().into(), LINE_OF_THE_LOAD)));
    });
}
