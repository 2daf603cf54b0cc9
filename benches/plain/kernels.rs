//! The kernels, and the data that each is timed on.

use crate::support::data;
use std::hint::black_box;
use vdsl::prelude::*;

#[derive(Clone, Copy, Debug)]
pub struct Point {
    x: f32,
    y: f32,
    id: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Particle {
    position: [f32; 3],
    velocity: [f32; 3],
}

twins! {
    fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
        for i in lanes(0..y.len()) {
            y[i] = a * x[i] + y[i];
        }
    }
    fn count_byte(text: &[u8], byte: u8) -> usize {
        let mut count = 0;
        for i in lanes(0..text.len()) {
            if text[i] == byte {
                count += 1;
            }
        }
        count
    }
    fn sad(a: &[u8], b: &[u8]) -> u64 {
        let mut sum = 0;
        for i in lanes(0..a.len()) {
            sum += a[i].abs_diff(b[i]) as u64;
        }
        sum
    }
    fn keep_positive(xs: &[i32], out: &mut Vec<i32>) {
        for i in lanes(0..xs.len()) {
            if xs[i] > 0 {
                out.push(xs[i]);
            }
        }
    }
    fn quantise(xs: &[f32], scale: f32, out: &mut [i8]) {
        for i in lanes(0..xs.len()) {
            let x = xs[i] * scale;
            out[i] = if x.is_nan() { -1 } else { x.round() as i8 };
        }
    }
    fn smooth(x: &[f64], out: &mut [f64]) {
        for i in lanes(1..x.len().saturating_sub(1)) {
            out[i] = 0.25 * x[i - 1] + 0.5 * x[i] + 0.25 * x[i + 1];
        }
    }
    fn mandelbrot(cx: &[f32], cy: f32, limit: u32, out: &mut [u32]) {
        for i in lanes(0..out.len()) {
            let (mut x, mut y, mut n) = (0.0, 0.0, 0);
            while x * x + y * y <= 4.0 && n < limit {
                (x, y) = (x * x - y * y + cx[i], 2.0 * x * y + cy);
                n += 1;
            }
            out[i] = n;
        }
    }
    fn guarded(a: &[i32], b: &[i32], table: &[i32], out: &mut [i32]) {
        for i in lanes(0..out.len()) {
            if b[i] == 0 {
                continue;
            }
            let k = a[i] as usize;
            out[i] = if k < table.len() && table[k] > 0 { table[k] / b[i] } else { a[i] % b[i] };
        }
    }
    fn classify(text: &[u8], out: &mut [u16]) {
        for i in lanes(0..text.len()) {
            out[i] = match text[i] {
                b'0'..=b'9' => (text[i] - b'0') as u16,
                b' ' | b'\n' => 1000,
                c if c >= 128 => u16::from(c) << 4,
                _ => 77,
            };
        }
    }
    fn find(text: &[u8], byte: u8) -> Option<usize> {
        for i in lanes(0..text.len()) {
            if text[i] == byte {
                return Some(i);
            }
        }
        None
    }
    fn digits(text: &[u8], out: &mut [u8]) -> Result<(), String> {
        for i in lanes(0..text.len()) {
            let digit = text[i].wrapping_sub(b'0');
            if digit > 9 {
                return Err(format!("byte {} at {i}", text[i]));
            }
            out[i] = digit;
        }
        Ok(())
    }
    fn gray(rgb: &[u8], out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            let sum = 77 * rgb[3 * i] as u16 + 150 * rgb[3 * i + 1] as u16 + 29 * rgb[3 * i + 2] as u16;
            out[i] = (sum >> 8) as u8;
        }
    }
    fn histogram(keys: &[u8], counts: &mut [u32], latest: &mut [u32]) {
        for i in lanes(0..keys.len()) {
            counts[keys[i] as usize] += 1;
            latest[keys[i] as usize] = i as u32;
        }
    }
    fn arg_min(xs: &[f32]) -> (f32, usize) {
        let (mut best, mut at) = (f32::INFINITY, usize::MAX);
        for i in lanes(0..xs.len()) {
            if xs[i] < best {
                best = xs[i];
                at = i;
            }
        }
        (best, at)
    }
    fn select_rows(xs: &[i64], limit: i64, rows: &mut [u32]) -> usize {
        let mut n = 0;
        for i in lanes(0..xs.len()) {
            if xs[i] < limit {
                rows[n] = i as u32;
                n += 1;
            }
        }
        n
    }
    fn spread(valid: &[bool], dense: &[f32], out: &mut [f32]) {
        let mut n = 0;
        for i in lanes(0..out.len()) {
            if valid[i] {
                out[i] = dense[n];
                n += 1;
            }
        }
    }
    fn undelta(deltas: &[u16], out: &mut [u32]) -> u32 {
        let mut total = 5;
        for i in lanes(0..deltas.len()) {
            total += deltas[i] as u32;
            out[i] = total;
        }
        total
    }
    @elemental fn collatz(start: u32) -> u32 {
        let (mut x, mut steps) = (start, 0);
        loop {
            if x == 1 {
                return steps;
            }
            x = if x % 2 == 0 { x / 2 } else { 3 * x + 1 };
            steps += 1;
        }
    }
    fn longest_collatz(starts: &[u32]) -> u32 {
        let mut longest = 0u32;
        for i in lanes(0..starts.len()) {
            if starts[i] != 0 {
                longest = longest.max(collatz(starts[i]));
            }
        }
        longest
    }
    fn relu(xs: &mut [f32]) {
        for x in lanes(xs.iter_mut()) {
            if *x < 0.0 {
                *x = 0.0;
            }
        }
    }
    fn ramp(out: &mut [i32], xs: &[i16]) {
        for (i, (o, &x)) in lanes(out.iter_mut().zip(xs).enumerate()) {
            *o = i32::from(x) * i as i32;
        }
    }
    fn swap_red_and_blue(pixels: &mut [u8]) {
        for p in lanes(pixels.chunks_exact_mut(4)) {
            (p[0], p[2]) = (p[2], p[0]);
        }
    }
    fn inside(points: &[Point], ids: &mut Vec<u32>) {
        for p in lanes(points) {
            if p.x * p.x + p.y * p.y < 1.0 {
                ids.push(p.id);
            }
        }
    }
    fn fir(x: &[f32], taps: &[f32], out: &mut [f32]) {
        for i in lanes(0..out.len()) {
            let mut acc = 0.0;
            for (k, &tap) in taps.iter().enumerate() {
                acc += tap * x[i + k];
            }
            out[i] = acc;
        }
    }
    fn dot_i16(a: &[i16], b: &[i16]) -> i32 {
        let mut sum = 0;
        for i in lanes(0..a.len()) {
            sum += a[i] as i32 * b[i] as i32;
        }
        sum
    }
    fn adler(bytes: &[u8]) -> (u32, u32) {
        let (mut a, mut b) = (1, 0);
        for &x in lanes(bytes) {
            a += x as u32;
            b += a;
        }
        (a, b)
    }
    fn blend(a: &[u8], b: &[u8], alpha: &[u8], out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            let w = alpha[i] as u16;
            out[i] = ((a[i] as u16 * w + b[i] as u16 * (255 - w)) / 255) as u8;
        }
    }
    fn gain(xs: &[i16], gain: i32, out: &mut [i16]) {
        for i in lanes(0..out.len()) {
            out[i] = ((xs[i] as i32 * gain) >> 8).clamp(-32768, 32767) as i16;
        }
    }
    fn upper_case(text: &mut [u8]) {
        for c in lanes(text.iter_mut()) {
            *c = c.to_ascii_uppercase();
        }
    }
    fn hex(bytes: &[u8], out: &mut [u8]) {
        for i in lanes(0..bytes.len()) {
            out[2 * i] = b"0123456789abcdef"[(bytes[i] >> 4) as usize];
            out[2 * i + 1] = b"0123456789abcdef"[(bytes[i] & 15) as usize];
        }
    }
    fn translate(text: &[u8], table: &[u8; 256], out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            out[i] = table[text[i] as usize];
        }
    }
    fn words(text: &[u8]) -> usize {
        let mut count = 0;
        for i in lanes(0..text.len()) {
            if text[i] != b' ' && (i == 0 || text[i - 1] == b' ') {
                count += 1;
            }
        }
        count
    }
    fn upsample(xs: &[u8], out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            out[i] = xs[i / 2];
        }
    }
    fn sum_valid(xs: &[i32], bits: &[u8]) -> i32 {
        let mut sum = 0;
        for i in lanes(0..xs.len()) {
            if bits[i / 8] >> (i % 8) & 1 == 1 {
                sum += xs[i];
            }
        }
        sum
    }
    fn advance(points: &mut [Point], dx: f32, dy: f32) {
        for p in lanes(points.iter_mut()) {
            p.x += dx;
            p.y += dy;
        }
    }
    fn hash(keys: &[u64], out: &mut [u64]) {
        for i in lanes(0..out.len()) {
            let h = (keys[i] ^ keys[i] >> 31).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            out[i] = h ^ h >> 29;
        }
    }
    fn dot(a: &[f32], b: &[f32]) -> f32 {
        let mut sum = 0.0;
        for i in lanes(0..a.len()) {
            sum += a[i] * b[i];
        }
        sum
    }
    fn extent(xs: &[i64]) -> (i64, i64) {
        let (mut least, mut greatest) = (i64::MAX, i64::MIN);
        for &x in lanes(xs) {
            least = least.min(x);
            greatest = greatest.max(x);
        }
        (least, greatest)
    }
    fn group_sum(keys: &[u8], values: &[f32], sums: &mut [f32]) {
        for i in lanes(0..keys.len()) {
            sums[keys[i] as usize] += values[i];
        }
    }
    fn bin(xs: &[f32], counts: &mut [u32]) {
        for &x in lanes(xs) {
            counts[((x + 512.0) * 0.25) as u8 as usize] += 1;
        }
    }
    fn take(rows: &[u32], column: &[u64], out: &mut [u64]) {
        for i in lanes(0..out.len()) {
            out[i] = column[rows[i] as usize];
        }
    }
    fn column_sum(matrix: &[i32], width: usize) -> i32 {
        let mut sum = 0;
        for row in lanes(0..matrix.len() / width) {
            sum += matrix[row * width + 1];
        }
        sum
    }
    fn integrate(particles: &mut [Particle], dt: f32) {
        for p in lanes(particles.iter_mut()) {
            for k in 0..3 {
                p.position[k] += p.velocity[k] * dt;
            }
        }
    }
    fn normalise(vectors: &[[f32; 3]], out: &mut [[f32; 3]]) {
        for i in lanes(0..out.len()) {
            let [x, y, z] = vectors[i];
            let scale = 1.0 / (x * x + y * y + z * z + 1e-9).sqrt();
            out[i] = [x * scale, y * scale, z * scale];
        }
    }
    fn add_alpha(rgb: &[[u8; 3]], rgba: &mut [[u8; 4]]) {
        for i in lanes(0..rgb.len()) {
            let [r, g, b] = rgb[i];
            rgba[i] = [r, g, b, 255];
        }
    }
    fn interleave(left: &[f32], right: &[f32], out: &mut [f32]) {
        for i in lanes(0..left.len()) {
            out[2 * i] = left[i];
            out[2 * i + 1] = right[i];
        }
    }
    fn complex_product(a: &[[f64; 2]], b: &[[f64; 2]], out: &mut [[f64; 2]]) {
        for i in lanes(0..out.len()) {
            out[i] = [a[i][0] * b[i][0] - a[i][1] * b[i][1], a[i][0] * b[i][1] + a[i][1] * b[i][0]];
        }
    }
    fn brighten(pixels: &mut [u8]) {
        for p in lanes(pixels.chunks_exact_mut(4)) {
            for c in 0..3 {
                p[c] = p[c].saturating_add(10);
            }
        }
    }
    fn divide(a: &[u64], b: &[u64], out: &mut [u64]) {
        for i in lanes(0..out.len()) {
            out[i] = a[i] / (b[i] | 1);
        }
    }
    fn seconds(micros: &[i64], out: &mut [i64]) {
        for i in lanes(0..out.len()) {
            out[i] = micros[i] / 1_000_000;
        }
    }
    fn to_cents(prices: &[f64], out: &mut [i64]) {
        for i in lanes(0..out.len()) {
            out[i] = (prices[i] * 100.0) as i64;
        }
    }
    fn offsets(lengths: &[u64], out: &mut [u64]) {
        let mut end = 0;
        for i in lanes(0..out.len()) {
            end += lengths[i];
            out[i] = end;
        }
    }
    fn last_match(xs: &[i32]) -> usize {
        let mut last = 0;
        for i in lanes(0..xs.len()) {
            if xs[i] > 0 {
                last = i;
            }
        }
        last
    }
    fn nearest(points: &[Point], x: f32, y: f32) -> u32 {
        let (mut best, mut id) = (f32::INFINITY, 0);
        for p in lanes(points) {
            let distance = (p.x - x) * (p.x - x) + (p.y - y) * (p.y - y);
            if distance < best {
                best = distance;
                id = p.id;
            }
        }
        id
    }
    fn pairs_above(xs: &[i32], out: &mut Vec<(usize, i32)>) {
        for i in lanes(0..xs.len()) {
            if xs[i] > 0 {
                out.push((i, xs[i]));
            }
        }
    }
    fn pack_bits(flags: &[bool], out: &mut [u8]) {
        for i in lanes(0..out.len()) {
            let mut byte = 0;
            for bit in 0..8 {
                byte |= (flags[8 * i + bit] as u8) << bit;
            }
            out[i] = byte;
        }
    }
    fn divide_small(a: &[u64], b: &[u64], out: &mut [u64]) {
        for i in lanes(0..out.len()) {
            out[i] = a[i] / b[i];
        }
    }
    fn wrap_angle(a: &[f32], out: &mut [f32]) {
        for i in lanes(0..out.len()) {
            out[i] = a[i] % 7.0;
        }
    }
    fn rising_arg_max(a: &[i32]) -> usize {
        let (mut best, mut at) = (i32::MIN, 0);
        for i in lanes(0..a.len()) {
            if a[i] > best {
                best = a[i];
                at = i;
            }
        }
        at
    }
    fn row_sums(m: &[f32], w: usize, out: &mut [f32]) {
        for r in lanes(0..out.len()) {
            let mut s = 0.0;
            for c in 0..w {
                s += m[r * w + c];
            }
            out[r] = s;
        }
    }
    fn box_blur(a: &[u8], out: &mut [u8]) {
        let w = a.len() as i32;
        for x in lanes(0..w) {
            let mut s = 0u16;
            for d in -2..=2 {
                s += a[(x + d).clamp(0, w - 1) as usize] as u16;
            }
            out[x as usize] = (s / 5) as u8;
        }
    }
    fn every_third(a: &[i32]) -> i32 {
        let mut s = 0;
        for i in lanes(0..a.len()) {
            if i % 3 == 0 {
                s += a[i];
            }
        }
        s
    }
    fn grid(w: usize, out: &mut [f32]) {
        for i in lanes(0..out.len()) {
            let (x, y) = (i % w, i / w);
            out[i] = x as f32 * 0.5 + y as f32;
        }
    }
    fn utf16_length(a: &[u8]) -> usize {
        let mut n = 0;
        for &c in lanes(a) {
            n += if c >= 240 {
                2
            } else if c & 0xC0 == 0x80 {
                0
            } else {
                1
            };
        }
        n
    }
    fn energy(a: &[i16]) -> i64 {
        let mut s = 0;
        for &x in lanes(a) {
            s += x as i64 * x as i64;
        }
        s
    }
    fn dequantise(a: &[u8], t: &[f32], out: &mut [f32]) {
        for i in lanes(0..out.len()) {
            out[i] = t[a[i] as usize];
        }
    }
    fn bounce(p: &mut [Particle]) {
        for p in lanes(p.iter_mut()) {
            if p.position[1] < 0.0 {
                p.velocity[1] = -p.velocity[1];
            }
        }
    }
    fn product(a: &[u64]) -> u64 {
        let mut p = 1u64;
        for &x in lanes(a) {
            p *= x | 1;
        }
        p
    }
}

#[vkernel]
pub fn scale(x: &[f32], k: f32, out: &mut [f32]) {
    for i in lanes(0..out.len()) {
        out[i] = x[i] * k;
    }
}

/// Makes one call. If asked to, it gives the result and the arguments afterwards, as text.
pub type Call = Box<dyn FnMut(bool) -> Option<String>>;

/// Sets up calls on this many elements, of the kernel or else of its plain twin.
pub type Setup = fn(usize, bool) -> Call;

macro_rules! rows {
    ($($name:ident($($input:ident = $make:expr),*) => ($($argument:expr),*);)*) => {
        #[allow(unused_mut, clippy::redundant_closure_call, reason = "the rows differ")]
        pub const ROWS: &[(&str, Setup)] = &[$((stringify!($name), |n, kernel| {
            let (mut function, $(mut $input),*) = (if kernel { fast::$name } else { plain::$name }, $($make(n)),*);
            Box::new(move |report| {
                let result = black_box(function)($($argument),*);
                report.then(|| format!("{:?}", (result, $(&$input),*)))
            })
        })),*];
    };
}

rows! {
    saxpy(x = floats, y = floats) => (0.5, &x, &mut y);
    count_byte(text = bytes) => (&text, 7);
    sad(a = bytes, b = bytes) => (&a, &b);
    keep_positive(xs = ints, out = ints) => (&xs, emptied(&mut out));
    quantise(xs = floats, out = zeros) => (&xs, 0.5, &mut out);
    smooth(x = doubles, out = zeros) => (&x, &mut out);
    mandelbrot(x = line, out = zeros) => (&x, 0.3, 50, &mut out);
    guarded(a = small_ints, b = small_ints, out = zeros) => (&a, &b, &[5, -6, 70], &mut out);
    classify(text = bytes, out = zeros) => (&text, &mut out);
    find(text = numerals) => (&text, b'x');
    digits(text = numerals, out = zeros) => (&text, &mut out);
    gray(rgb = |n| bytes(3 * n), out = zeros) => (&rgb, &mut out);
    histogram(keys = bytes, counts = |_| zeros(256), latest = |_| zeros(256)) => (&keys, &mut counts, &mut latest);
    arg_min(xs = floats) => (&xs);
    select_rows(xs = signed_longs, rows = zeros) => (&xs, 0, &mut rows);
    spread(valid = |n| data(n, 1, |r| r % 3 == 0), dense = floats, out = zeros) => (&valid, &dense, &mut out);
    undelta(deltas = |n| data(n, 1, |r| r as u16), out = zeros) => (&deltas, &mut out);
    longest_collatz(starts = |n| data(n, 1, |r| r as u32 % 30)) => (&starts);
    relu(xs = floats) => (&mut xs);
    ramp(out = zeros, xs = samples) => (&mut out, &xs);
    swap_red_and_blue(pixels = |n| bytes(4 * n)) => (&mut pixels);
    inside(cloud = points, ids = zeros) => (&cloud, emptied(&mut ids));
    fir(x = |n| floats(n + 7), taps = |_| floats(8), out = zeros) => (&x, &taps, &mut out);
    dot_i16(a = samples, b = samples) => (&a, &b);
    adler(text = bytes) => (&text);
    blend(a = bytes, b = bytes, alpha = bytes, out = zeros) => (&a, &b, &alpha, &mut out);
    gain(xs = samples, out = zeros) => (&xs, 300, &mut out);
    upper_case(text = bytes) => (&mut text);
    hex(text = bytes, out = |n| zeros(2 * n)) => (&text, &mut out);
    translate(text = bytes, table = |_| [7; 256], out = zeros) => (&text, &table, &mut out);
    words(text = |n| data(n, 1, |r| b"abcd "[r as usize % 5])) => (&text);
    upsample(xs = bytes, out = zeros) => (&xs, &mut out);
    sum_valid(xs = ints, bits = bytes) => (&xs, &bits);
    advance(cloud = points) => (&mut cloud, 0.5, -0.5);
    hash(keys = longs, out = zeros) => (&keys, &mut out);
    dot(a = |n| data(n, 1, |r| (r % 8) as f32), b = |n| data(n, 2, |r| (r % 8) as f32)) => (&a, &b);
    extent(xs = signed_longs) => (&xs);
    group_sum(keys = bytes, values = floats, sums = |_| zeros(256)) => (&keys, &values, &mut sums);
    bin(xs = floats, counts = |_| zeros(256)) => (&xs, &mut counts);
    take(rows = |n| data(n, 1, |r| r as u32 % 999), column = |_| longs(999), out = zeros) => (&rows, &column, &mut out);
    column_sum(matrix = |n| ints(5 * n)) => (&matrix, 5);
    integrate(particles = zeros) => (&mut particles, 0.5);
    normalise(vectors = triples, out = zeros) => (&vectors, &mut out);
    add_alpha(rgb = |n| data(n, 1, |r| [r as u8, (r >> 8) as u8, 7]), rgba = zeros) => (&rgb, &mut rgba);
    interleave(left = floats, right = floats, out = |n| zeros(2 * n)) => (&left, &right, &mut out);
    complex_product(a = complex, b = complex, out = zeros) => (&a, &b, &mut out);
    brighten(pixels = |n| bytes(4 * n)) => (&mut pixels);
    divide(a = longs, b = |n| data(n, 2, |r| r >> 40), out = zeros) => (&a, &b, &mut out);
    seconds(micros = signed_longs, out = zeros) => (&micros, &mut out);
    to_cents(prices = doubles, out = zeros) => (&prices, &mut out);
    offsets(lengths = |n| data(n, 1, |r| r % 99), out = zeros) => (&lengths, &mut out);
    last_match(xs = ints) => (&xs);
    nearest(cloud = points) => (&cloud, 0.1, 0.2);
    pairs_above(xs = ints, out = zeros) => (&xs, emptied(&mut out));
    pack_bits(flags = |n| data(8 * n, 1, |r| r % 2 == 0), out = zeros) => (&flags, &mut out);
    divide_small(a = |n| data(n, 1, |r| r >> 20), b = |n| data(n, 2, |r| r >> 44 | 1), out = zeros) => (&a, &b, &mut out);
    wrap_angle(a = floats, out = zeros) => (&a, &mut out);
    rising_arg_max(a = |n| (0..n as i32).collect::<Vec<_>>()) => (&a);
    row_sums(m = |n| floats(8 * n), out = zeros) => (&m, 8, &mut out);
    box_blur(a = bytes, out = zeros) => (&a, &mut out);
    every_third(a = ints) => (&a);
    grid(out = zeros) => (50, &mut out);
    utf16_length(a = bytes) => (&a);
    energy(a = samples) => (&a);
    dequantise(a = bytes, t = |_| floats(256), out = zeros) => (&a, &t, &mut out);
    bounce(p = zeros) => (&mut p);
    product(a = longs) => (&a);
}

fn emptied<T>(vec: &mut Vec<T>) -> &mut Vec<T> {
    vec.clear();
    vec
}

fn zeros<T: Default + Clone>(n: usize) -> Vec<T> {
    vec![T::default(); n]
}

macro_rules! inputs {
    ($($name:ident: $T:ty = |$r:ident| $value:expr;)*) => {
        $(fn $name(n: usize) -> Vec<$T> { data(n, 1, |$r| $value) })*
    };
}

inputs! {
    bytes: u8 = |r| r as u8;
    numerals: u8 = |r| b'0' + r as u8 % 10;
    samples: i16 = |r| r as i16;
    ints: i32 = |r| r as i32;
    small_ints: i32 = |r| r as i8 as i32 / 8;
    longs: u64 = |r| r;
    signed_longs: i64 = |r| r as i64;
    triples: [f32; 3] = |r| [r as i8 as f32, (r >> 8) as i8 as f32, (r >> 16) as i8 as f32];
    complex: [f64; 2] = |r| [r as i8 as f64, (r >> 8) as i8 as f64];
    floats: f32 = |r| r as i16 as f32 / 64.0;
    doubles: f64 = |r| r as i32 as f64;
    points: Point = |r| Point { x: r as i8 as f32 / 99.0, y: (r >> 8) as i8 as f32 / 99.0, id: (r >> 32) as u32 };
}

fn line(n: usize) -> Vec<f32> {
    (0..n).map(|k| k as f32 * 3.0 / n as f32 - 2.0).collect()
}
