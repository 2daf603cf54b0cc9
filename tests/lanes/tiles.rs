//! Loads of adjacent elements in each lane, which read more than they use: at the edges of slices, and where indices wrap.

use crate::support::guarded::{Edge, Guarded};
use crate::support::{data, filled, lengths};
use crate::{bytes, floats, ints};
use vdsl::{lanes, vkernel};

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, Default)]
struct Point {
    x: f32,
    y: f32,
    z: f32,
}

#[derive(Clone, Copy)]
struct Node {
    threshold: f32,
    feature: u8,
    children: (u16, u16),
    weight: f64,
}

twins! {
    fn differences(table: &[i32], keys: &[u32], out: &mut [i32]) {
        for i in lanes(0..out.len()) {
            let k = keys[i] as usize;
            out[i] = table[k + 1] - table[k] + if keys[i] % 3 == 0 { table[k + 4] } else { 0 };
        }
    }

    fn wrapped(table: &[i16], keys: &[u8], out: &mut [i32]) {
        for i in lanes(0..out.len()) {
            let k = keys[i];
            out[i] = table[k as usize] as i32 - table[k.wrapping_add(2) as usize] as i32 + table[k.wrapping_sub(1) as usize] as i32;
        }
    }

    fn dates(text: &[u8], out: &mut [u32]) {
        for i in lanes(0..out.len()) {
            out[i] = text[10 * i] as u32 * 372 + text[10 * i + 4] as u32 * 31 + text[10 * i + 6] as u32;
        }
    }

    fn row_products(matrix: &[f32], x: &[f32], out: &mut [f32]) {
        for i in lanes(0..out.len()) {
            let mut sum = 0.0;
            for j in 0..x.len() {
                sum += matrix[i * x.len() + j] * x[j];
            }
            out[i] = sum;
        }
    }

    fn row_maxima(matrix: &[u64], width: usize, out: &mut [u64]) {
        for i in lanes(0..out.len()) {
            let mut most = 0;
            for j in 0..width {
                most = matrix[i * width + j].max(most);
            }
            out[i] = most;
        }
    }

    fn hashes(text: &[u8], ends: &[u32], out: &mut [u32]) {
        for i in lanes(0..out.len()) {
            let mut hash = 1u32;
            for &c in &text[ends[i] as usize..ends[i + 1] as usize] {
                hash = (hash ^ c as u32).wrapping_mul(16777619);
            }
            out[i] = hash;
        }
    }

    fn word_lengths(text: &[u8], starts: &[u32], out: &mut [u32]) {
        for i in lanes(0..out.len()) {
            let mut at = starts[i] as usize;
            while text[at] % 8 != 0 {
                at += 1;
            }
            out[i] = at as u32 - starts[i];
        }
    }

    fn words_at(text: &[u8], starts: &[u32], out: &mut [u64]) {
        for i in lanes(0..out.len()) {
            let k = starts[i] as usize;
            let long = u64::from_le_bytes(text[k..k + 8].try_into().unwrap());
            out[i] = long ^ i16::from_be_bytes([text[k + 3], text[k + 4]]) as u64;
        }
    }

    fn unpack(words: &[u32], width: usize, out: &mut [u32]) {
        for i in lanes(0..out.len()) {
            let bit = i * width;
            let pair = words[bit / 32] as u64 | (words[bit / 32 + 1] as u64) << 32;
            out[i] = (pair >> (bit % 32)) as u32 & u32::MAX >> (32 - width);
        }
    }

    fn unpack_bytes(packed: &[u8], width: usize, out: &mut [u16]) {
        for i in lanes(0..out.len()) {
            let k = i * width / 8;
            out[i] = u16::from_le_bytes([packed[k], packed[k + 1]]) >> (i * width % 8);
        }
    }

    fn walk(nodes: &[Node], features: &[f32], out: &mut [f64]) {
        for i in lanes(0..out.len()) {
            let mut at = 0;
            while nodes[at].children.0 != 0 {
                let node = &nodes[at];
                let goes_left = features[i + node.feature as usize] < node.threshold;
                at = if goes_left { node.children.0 } else { node.children.1 } as usize;
            }
            out[i] = nodes[at].weight;
        }
    }

    fn look_up(points: &[Point], colours: &[[u8; 3]], keys: &[u32], out: &mut [(Point, [u8; 3])]) {
        for i in lanes(0..out.len()) {
            out[i] = (points[keys[i] as usize], colours[keys[i] as usize]);
        }
    }
}

fn keys(n: usize, below: u64) -> Vec<u32> {
    data(n, below, |bits| (bits % below) as u32)
}

#[test]
fn only_an_element_that_a_lane_uses_can_be_out_of_bounds() {
    let mut memory = Guarded::new(20_000);
    for n in lengths() {
        // The last key that takes the fifth element is 27, and the last that takes the second is 29.
        for len in [31, 32, 40] {
            let table = memory.place(&ints(len, 1), Edge::End);
            same!(k => filled(n, |out| k::differences(table, &keys(n, 30), out)));
        }
        for missing in [0, 3, 4] {
            let text = memory.place(&bytes((10 * n).saturating_sub(missing), 2), Edge::End);
            same!(k => filled(n, |out| k::dates(text, out)));
        }
        for len in [36, 37, 60] {
            let text = memory.place(&bytes(len, 3), Edge::End);
            same!(k => filled(n, |out| k::words_at(text, &keys(n, 30), out)));
        }
    }
}

#[test]
fn a_narrow_index_wraps_in_its_own_type() {
    let mut memory = Guarded::new(1000);
    for (n, len) in lengths().zip([256, 300].into_iter().cycle()) {
        let table = memory.place(&data(len, 1, |bits| bits as i16), Edge::Start);
        same!(k => filled(n, |out| k::wrapped(table, &bytes(n, 2), out)));
    }
}

#[test]
fn rows_of_any_length_end_with_their_slice() {
    let mut memory = Guarded::new(200_000);
    for n in lengths() {
        for (width, missing) in [(0, 0), (1, 0), (3, 0), (4, 0), (5, 1), (17, 0)] {
            let len = (n * width).saturating_sub(missing);
            let matrix = memory.place(&floats(len, 1), Edge::End);
            same!(k => filled(n, |out| k::row_products(matrix, &floats(width, 2), out)));
            let matrix = memory.place(&data(len, 3, |bits| bits), Edge::End);
            same!(k => filled(n, |out| k::row_maxima(matrix, width, out)));
        }
        let ends: Vec<u32> =
            keys(n + 1, 40).iter().scan(0, |end, len| Some(std::mem::replace(end, *end + len))).collect();
        let text = memory.place(&bytes(ends[n] as usize, 4), Edge::End);
        same!(k => filled(n, |out| k::hashes(text, &ends, out)));
        same!(k => filled(n, |out| k::word_lengths(text, &ends, out)));
    }
}

#[test]
fn fields_of_bits_have_any_width() {
    let mut memory = Guarded::new(10_000);
    for n in lengths() {
        for (width, spare) in [(1, 2), (7, 2), (11, 1), (16, 2), (31, 0), (32, 1)] {
            let words = memory.place(&data(n * width / 32 + spare, 1, |bits| bits as u32), Edge::End);
            same!(k => filled(n, |out| k::unpack(words, width, out)));
            let packed = memory.place(&bytes(n * width / 8 + spare, 2), Edge::End);
            same!(k => filled(n, |out| k::unpack_bytes(packed, width, out)));
        }
    }
}

#[test]
fn the_last_record_of_a_table_is_read_without_what_follows() {
    let [mut first, mut second] = [(); 2].map(|()| Guarded::new(1000));
    let node = |k: u16| Node {
        threshold: k as f32 - 3.0,
        feature: k as u8 % 3,
        children: if k < 7 { (2 * k + 1, 2 * k + 2) } else { (0, 0) },
        weight: k as f64,
    };
    let point = |bits: u64| Point { x: bits as u8 as f32, y: bits as i16 as f32, z: bits as f32 };
    for (n, len) in lengths().zip([15, 15, 14].into_iter().cycle()) {
        let nodes = first.place(&Vec::from_iter((0..len).map(node)), Edge::End);
        same!(k => filled(n, |out| k::walk(nodes, &floats(n + 2, 1), out)));
        let points = first.place(&data(len as usize, 2, point), Edge::End);
        let colours = second.place(&data(15, 3, |bits| [0, 8, 16].map(|shift| (bits >> shift) as u8)), Edge::End);
        same!(k => filled(n, |out| k::look_up(points, colours, &keys(n, 15), out)));
    }
}
