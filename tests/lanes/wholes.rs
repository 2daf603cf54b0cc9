//! Whole arrays, tuples and structs whose type the macro cannot see, and references that change within a step.

use crate::support::{data, filled, lengths};
use crate::{bytes, floats};
use vdsl::lanes;

type Rgb = [u8; 3];
type Level = f32;

const DIMENSIONS: usize = 5;
const PALETTE: [Rgb; 2] = [[1, 2, 3], [200, 100, 0]];

#[derive(Clone, Debug)]
pub struct Image {
    pixels: Vec<[u8; 3]>,
    levels: Vec<f32>,
    planes: [Vec<u8>; 3],
}

impl Image {
    const CHANNELS: usize = 3;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Particle {
    position: f32,
    velocity: f32,
    id: u8,
}

twins! {
    @elemental fn luma(pixel: Rgb) -> u8 {
        pixel[0] / 4 + pixel[1] / 2 + pixel[2] / 4
    }

    @elemental fn tint(mut pixel: Rgb, amount: u8) -> Rgb {
        pixel[1] = pixel[1].saturating_add(amount);
        pixel
    }

    @elemental fn halved(level: Level) -> Level {
        level / 2.0
    }

    @elemental fn collatz(state: (u32, u8)) -> (u32, u8) {
        (if state.0 % 2 == 0 { state.0 / 2 } else { 3 * state.0 + 1 }, state.1 + 1)
    }

    @elemental fn distance(particle: &Particle, weights: &[f32], x: f32) -> f32 {
        (x - particle.position).abs() * weights[x.abs() as usize % weights.len()]
    }

    fn recolour(image: &mut Image, key: Rgb, grey: &mut [u8]) {
        for i in lanes(0..grey.len()) {
            grey[i] = luma(tint(image.pixels[i], 9));
            image.pixels[i] = if image.pixels[i] == key { PALETTE[i % 2] } else { tint(image.pixels[i], grey[i]) };
            image.levels[i] = halved(image.levels[i]);
        }
    }

    fn split_planes(image: &mut Image, histograms: &mut [[u32; 4]; 3]) {
        for i in lanes(0..image.pixels.len()) {
            for value in image.pixels[i].iter_mut() {
                *value ^= 1;
            }
            for c in 0..3 {
                image.planes[c][i] = image.pixels[i][c];
                histograms[c][image.pixels[i][c] as usize % 4] += 1;
            }
        }
    }

    fn differences(points: &[[f32; DIMENSIONS]], out: &mut [[f32; DIMENSIONS]], kept: &mut Vec<[f32; DIMENSIONS]>) {
        for i in lanes(1..points.len()) {
            let mut difference = [0.5; DIMENSIONS];
            for k in 1..DIMENSIONS {
                difference[k] = points[i][k] - points[i - 1][k];
            }
            difference[points[i][0].abs() as usize % 5] += 1.0;
            out[i] = difference;
            if difference[1] > 0.0 {
                kept.push(difference);
            }
        }
    }

    fn steps(xs: &[u32], out: &mut [u32]) {
        for i in lanes(0..xs.len()) {
            let mut state = collatz((xs[i], 0));
            while state.0 > 1 && state.1 < 9 {
                state = collatz(state);
            }
            let mut bytes = xs[i].to_be_bytes();
            bytes[0] = state.1;
            out[i] = u32::from_le_bytes(bytes);
        }
    }

    fn advance(particles: &mut [Particle]) {
        for i in lanes(0..particles.len()) {
            let mut particle = particles[i];
            particle.position += particle.velocity;
            if particle.position > 0.0 {
                particles[i] = particle;
            }
        }
    }

    fn sort_out(
        particles: &[Particle],
        moving: &mut Vec<Particle>,
        stopped: &mut [Particle],
    ) -> (Particle, (f32, usize)) {
        let (mut count, mut last, mut fastest) = (0, Particle::default(), (0.0, 0));
        for (i, particle) in lanes(particles.iter().enumerate()) {
            if particle.velocity > 0.0 {
                moving.push(*particle);
                last = particles[i / 2];
            } else {
                stopped[count] = Particle { velocity: 0.0, ..*particle };
                count += 1;
            }
            if particle.velocity > fastest.0 {
                fastest = (particle.velocity, i);
            }
        }
        (last, fastest)
    }

    fn cluster(particles: &[Particle], cells: &mut [Particle; 4]) {
        for particle in lanes(particles) {
            cells[particle.id as usize % 4].position += particle.position;
            cells[particle.id as usize % 4].id += 1;
        }
    }

    fn nearest(centres: &[Particle], rows: &[Vec<f32>], y: usize, xs: &mut [f32]) {
        for x in lanes(xs) {
            let mut least = f32::MAX;
            for (centre, row) in centres.iter().zip(rows) {
                least = least.min(distance(centre, row, *x));
            }
            for row in rows {
                least += distance(&centres[0], row, *x);
            }
            *x = if *x > 20.0 { distance(&centres[1], &rows[y][1..], *x) } else { least };
        }
    }

    fn channels(frames: &mut [f32], gains: &[f32], bits: &mut [u8]) {
        for (i, frame) in lanes(frames.chunks_exact_mut(2).enumerate()) {
            for (c, gain) in gains.iter().enumerate() {
                frame[c] *= gain;
            }
            for bit in 0..18 {
                bits[18 * i + bit] = (i >> bit) as u8 & 1;
            }
        }
    }

    fn scale_column(matrix: &mut [f32], width: usize, factors: &[f32], pairs: &mut [u8]) {
        for row in lanes(0..factors.len()) {
            matrix[row * width + 1] = matrix[row * width + 1] * factors[row] + 1.0;
            for c in 0..Image::CHANNELS {
                pairs[(row * Image::CHANNELS + c) * 2] = row as u8;
                pairs[(row * Image::CHANNELS + c) * 2 + 1] = c as u8;
            }
        }
    }

    fn ranges(xs: &mut [u8]) {
        for x in lanes(xs) {
            let (end, mut hash) = (*x, 0u8);
            for k in (0..=end % 4).rev() {
                hash = hash * 3 + k;
            }
            for k in (1..end % 5).rev() {
                hash = hash * 5 + k;
            }
            for k in (end..255).step_by(100) {
                hash = hash * 7 + k;
            }
            *x = hash;
        }
    }
}

fn image(n: usize) -> Image {
    let pixels = data(n, 1, |bits| [bits as u8 % 2, (bits >> 8) as u8 % 2 * 250, 7]);
    Image { pixels, levels: floats(n, 2), planes: [0, 1, 2].map(|_| vec![0; n]) }
}

fn particles(n: usize) -> Vec<Particle> {
    let (positions, velocities, ids) = (floats(n, 3), floats(n, 4), bytes(n, 5));
    (0..n).map(|i| Particle { position: positions[i], velocity: velocities[i], id: ids[i] }).collect()
}

#[test]
fn arrays_behind_fields_and_aliases_move_as_one_value() {
    for n in lengths() {
        same!(k => {
            let (mut image, mut histograms) = (image(n), [[0; 4]; 3]);
            let grey = filled(n, |grey| k::recolour(&mut image, [1, 0, 7], grey));
            k::split_planes(&mut image, &mut histograms);
            (image, grey, histograms)
        });
    }
}

#[test]
fn an_array_may_have_a_named_length() {
    for n in lengths() {
        let points = data(n, 6, |bits| [0, 8, 16, 24, 32].map(|shift| (bits >> shift) as i8 as f32));
        same!(k => {
            let mut kept = Vec::new();
            (filled(n, |out| k::differences(&points, out, &mut kept)), kept)
        });
    }
}

#[test]
fn a_variable_holds_a_call_s_tuple_or_a_number_s_bytes() {
    for n in lengths() {
        let xs = data(n, 7, |bits| (bits as u32) >> (bits >> 59));
        same!(k => filled(n, |out| k::steps(&xs, out)));
    }
}

#[test]
fn structs_are_copied_whole_and_updated_by_field() {
    for n in lengths() {
        same!(k => {
            let (mut all, mut moving, mut cells) = (particles(n), Vec::new(), [Particle::default(); 4]);
            let mut stopped = particles(n);
            k::advance(&mut all);
            k::cluster(&all, &mut cells);
            (k::sort_out(&all, &mut moving, &mut stopped), moving, stopped, cells)
        });
    }
}

#[test]
fn an_elemental_function_takes_a_reference_to_an_element() {
    let (centres, rows) = (particles(2), [floats(3, 8), floats(5, 9)]);
    for (n, y) in lengths().zip([0, 1, 2].into_iter().cycle()) {
        same!(k => {
            let mut xs = floats(n, 10);
            k::nearest(&centres, &rows, y, &mut xs);
            xs
        });
    }
}

#[test]
fn inner_loops_store_to_the_iteration_s_own_elements() {
    for n in lengths() {
        same!(k => {
            let (mut frames, mut xs) = (floats(2 * n, 11), bytes(n, 12));
            k::ranges(&mut xs);
            (filled(18 * n, |bits| k::channels(&mut frames, &floats(n % 4, 13), bits)), frames, xs)
        });
    }
}

#[test]
fn a_stride_may_be_a_constant_expression_or_known_only_at_run_time() {
    for (n, width) in lengths().zip([3, 0, 1].into_iter().cycle()) {
        same!(k => {
            let mut matrix = floats(3 * n + 2, 14);
            (filled(6 * n, |pairs| k::scale_column(&mut matrix, width, &floats(n, 15), pairs)), matrix)
        });
    }
}
