//! Kernels from images, audio, databases, text and physics.

use crate::support::{data, filled, lengths};
use crate::{bytes, floats, ints};
use vdsl::lanes;

const CHANNELS: usize = 4;
const GRAVITY: [f32; 3] = [0.0, -9.75, 0.0];
const QUOTE: u8 = b'"';

#[derive(Clone, Copy, Debug, Default)]
pub struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
    alive: bool,
}

pub struct Orders {
    price: Vec<i64>,
    quantity: Vec<u8>,
    day: Vec<u16>,
}

#[derive(Clone, Copy)]
pub enum Curve {
    Hard,
    Soft(f32),
}

twins! {
    fn blend(top: &[u8], bottom: &mut [u8]) {
        for (src, dst) in lanes(top.chunks_exact(CHANNELS).zip(bottom.chunks_exact_mut(CHANNELS))) {
            let alpha = u16::from(src[3]);
            for c in 0..3 {
                dst[c] = ((src[c] as u16 * alpha + dst[c] as u16 * (255 - alpha) + 127) / 255) as u8;
            }
            dst[3] = dst[3].saturating_add(src[3]);
        }
    }

    fn sobel(image: &[u8], width: u32, height: u32, out: &mut [u8]) {
        for y in 1..height.saturating_sub(1) {
            for x in lanes(1..width.saturating_sub(1)) {
                let mut gradient = 0i32;
                for (dy, weight) in [(-1, 1), (0, 2), (1, 1)] {
                    let row = (y as i32 + dy) * width as i32;
                    gradient += weight * (image[(row + x as i32 + 1) as usize] as i32 - image[(row + x as i32 - 1) as usize] as i32);
                }
                out[(y * width + x) as usize] = gradient.abs().min(255) as u8;
            }
        }
    }

    fn mandelbrot(y: f32, limit: u32, row: &mut [u32]) {
        let width = row.len() as f32;
        for (x, count) in lanes(row.iter_mut().enumerate()) {
            let c = (x as f32 / width * 3.0 - 2.0, y);
            let (mut re, mut im) = c;
            let mut n = 0;
            *count = loop {
                if n == limit || re * re + im * im > 4.0 {
                    break n;
                }
                (re, im) = (re * re - im * im + c.0, 2.0 * re * im + c.1);
                n += 1;
            };
        }
    }

    fn fir(signal: &[f32], taps: &[f32], curve: Curve, out: &mut [i16]) {
        for i in lanes(0..out.len()) {
            let mut sum = 0.0;
            for (k, &tap) in taps.iter().enumerate() {
                if i >= k {
                    sum += tap * signal[i - k];
                }
            }
            let shaped = match curve {
                Curve::Hard => sum.clamp(-1.0, 1.0),
                Curve::Soft(knee) => sum / (knee + sum.abs()),
            };
            out[i] = (shaped * i16::MAX as f32).round() as i16;
        }
    }

    fn decode_pcm(raw: &[u8], stereo: &mut Vec<(f32, f32)>) {
        for frame in lanes(raw.chunks_exact(4)) {
            let left = i16::from_le_bytes([frame[0], frame[1]]);
            let right = i16::from_be_bytes([frame[2], frame[3]]);
            stereo.push((f32::from(left) / 32768.0, f32::from(right) / 32768.0));
        }
    }

    fn revenue(orders: &Orders, days: (u16, u16), at_most: Option<u8>) -> (i64, usize, [u32; 7]) {
        let (mut total, mut rows, mut by_weekday) = (0, 0, [0; 7]);
        for i in lanes(0..orders.price.len()) {
            if !(days.0..days.1).contains(&orders.day[i]) {
                continue;
            }
            if let Some(most) = at_most && orders.quantity[i] > most {
                continue;
            }
            total += orders.price[i] * orders.quantity[i] as i64;
            rows += 1;
            by_weekday[usize::from(orders.day[i] % 7)] += 1;
        }
        (total, rows, by_weekday)
    }

    fn lower_bounds(sorted: &[i32], keys: &[i32], out: &mut [usize]) {
        for (&key, slot) in lanes(keys.iter().zip(out)) {
            let (mut low, mut high) = (0, sorted.len());
            while low < high {
                let middle = low.midpoint(high);
                if sorted[middle] < key { low = middle + 1 } else { high = middle }
            }
            *slot = low;
        }
    }

    fn classify(text: &[u8], classes: &mut [u8]) -> usize {
        let mut words = 0;
        for (i, c) in lanes(text.iter().copied().enumerate()) {
            classes[i] = match c {
                b'0'..=b'9' => c - b'0',
                QUOTE | b'\'' => 10,
                upper if upper.is_ascii_uppercase() => upper.to_ascii_lowercase(),
                high @ 128.. => high.count_ones() as u8,
                _ => 255,
            };
            if !c.is_ascii_whitespace() && (i == 0 || matches!(text[i - 1], b' ' | b'\t' | b'\n')) {
                words += 1;
            }
        }
        words
    }

    fn hex(data: &[u8], out: &mut [u8]) {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        for i in lanes(0..data.len()) {
            out[2 * i] = DIGITS[(data[i] >> 4) as usize];
            out[2 * i + 1] = b"0123456789abcdef"[data[i] as usize & 15];
        }
    }

    fn find_all(text: &[u8], needle: &[u8]) -> Vec<usize> {
        let mut hits = Vec::new();
        'start: for i in lanes(0..text.len()) {
            for k in 0..needle.len() {
                if i + k >= text.len() || text[i + k] != needle[k] {
                    continue 'start;
                }
            }
            hits.push(i);
        }
        hits
    }

    fn advance(particles: &mut [Particle], dt: f32) {
        for p in lanes(particles.iter_mut()) {
            if !p.alive {
                continue;
            }
            for axis in 0..3 {
                p.velocity[axis] += GRAVITY[axis] * dt;
                p.position[axis] = p.velocity[axis].mul_add(dt, p.position[axis]);
            }
            p.alive = p.position[1] > 0.0;
        }
    }

    fn diffuse(grid: &Vec<Vec<f32>>, next: &mut Vec<Vec<f32>>) {
        for y in 1..grid.len() - 1 {
            for x in lanes(1..grid[y].len().max(1) - 1) {
                next[y][x] = 0.25 * (grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1]);
            }
        }
    }
}

#[test]
fn images() {
    for n in lengths() {
        same!(k => { let mut bottom = bytes(4 * n + 1, 1); k::blend(&bytes(4 * n + 3, 2), &mut bottom); bottom });
        same!(k => filled(4 * n, |out| k::sobel(&bytes(4 * n, 3), n as u32, 4, out)));
        same!(k => filled(n, |row| k::mandelbrot(0.4, 30, row)));
    }
}

#[test]
fn audio() {
    for n in lengths() {
        for curve in [Curve::Hard, Curve::Soft(2.0)] {
            same!(k => filled(n, |out| k::fir(&floats(n, 1), &[0.01, 0.02, -0.03], curve, out)));
        }
        same!(k => { let mut stereo = vec![(1.0, 2.0)]; k::decode_pcm(&bytes(3 * n, 2), &mut stereo); stereo });
    }
}

#[test]
fn databases() {
    for n in lengths() {
        let day = data(n, 3, |bits| bits as u16 % 365);
        let orders = Orders { price: data(n, 1, |bits| bits as i64), quantity: bytes(n, 2), day };
        same!(k => [None, Some(100)].map(|at_most| k::revenue(&orders, (30, 300), at_most)));
        let mut sorted = ints(n / 2, 4);
        sorted.sort();
        same!(k => filled(n, |out| k::lower_bounds(&sorted, &ints(n, 5), out)));
    }
}

#[test]
fn text() {
    for n in lengths() {
        let text = data(n, 1, |bits| b"aab \n\"7Q\xC3"[bits as usize % 9]);
        same!(k => { let mut classes = vec![0; n]; (k::classify(&text, &mut classes), classes) });
        same!(k => filled(2 * n, |out| k::hex(&bytes(n, 2), out)));
        same!(k => (k::find_all(&text, b"ab"), k::find_all(&text, b"")));
    }
}

#[test]
fn physics() {
    for n in lengths() {
        let triple = |bits: u64| [0, 8, 16].map(|shift| (bits >> shift) as i8 as f32);
        let particles =
            data(n, 1, |bits| Particle { position: triple(bits), velocity: triple(bits >> 24), alive: bits % 3 > 0 });
        same!(k => { let mut particles = particles.clone(); k::advance(&mut particles, 0.1); particles });
        let grid: Vec<_> = (0..4).map(|y| floats(n, y)).collect();
        same!(k => { let mut next = grid.clone(); k::diffuse(&grid, &mut next); next });
    }
}
