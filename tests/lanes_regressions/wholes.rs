//! Whole values that were once refused: long and nested arrays, structs that lanes choose between, and cursors.

use crate::support::{data, filled, lengths};
use vdsl::lanes;

const BANDS: usize = 12;

type Spectrum = [u8; BANDS];
type Matrix = [[u16; 2]; 3];

#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    x: i32,
    id: u8,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pin {
    point: Point,
    weight: u16,
}

twins! {
    fn boost(spectra: &mut [Spectrum]) {
        for spectrum in lanes(spectra) {
            let [first, .., last] = *spectrum;
            let mut boosted = if first < last { *spectrum } else { [first; BANDS] };
            boosted[last as usize % BANDS] += 1;
            *spectrum = boosted;
        }
    }

    fn rotate_rows(matrices: &mut [Matrix]) {
        for i in lanes(0..matrices.len()) {
            let mut matrix = matrices[i];
            let [.., [_, corner]] = matrix;
            matrix[corner as usize % 3] = matrix[0];
            matrix[0][i % 2] = corner;
            matrices[i] = matrix;
        }
    }

    fn pin(points: &[Point], origin: Point, pins: &mut [Pin]) {
        for i in lanes(0..points.len()) {
            let mut point = if points[i].x > 0 { points[i] } else { Point { id: i as u8, ..origin } };
            point.x += 1;
            pins[i].point = point;
            pins[i].weight += 2;
        }
    }

    fn repin(points: &[Point], pins: &[Pin], out: &mut [Pin]) {
        for i in lanes(0..points.len()) {
            let mut pin = if points[i].x > 0 { Pin { weight: 1, ..pins[i] } } else { pins[0] };
            pin.point.id += 1;
            out[i] = pin;
        }
    }

    fn rank_odd(xs: &[u8], kept: &mut [usize], ranks: &mut [usize]) {
        let mut count = 0;
        for i in lanes(0..xs.len()) {
            if xs[i] % 2 == 1 {
                kept[count] = i - count;
                ranks[i] = count;
                count += 1;
            }
        }
    }
}

#[test]
fn arrays_may_be_long_or_nested() {
    for n in lengths() {
        let spectra = data(n, 1, |bits| std::array::from_fn(|k| (bits >> (4 * k)) as u8));
        let matrices =
            data(n, 2, |bits| [0, 16, 32].map(|shift| [(bits >> shift) as u16, (bits >> shift >> 8) as u16]));
        same!(k => { let mut spectra = spectra.clone(); k::boost(&mut spectra); spectra });
        same!(k => { let mut matrices = matrices.clone(); k::rotate_rows(&mut matrices); matrices });
    }
}

#[test]
fn a_struct_is_chosen_updated_and_stored_into_a_field() {
    for n in lengths() {
        let points = data(n, 3, |bits| Point { x: bits as i32, id: 1 });
        same!(k => { let mut pins = vec![Pin::default(); n]; k::pin(&points, Point { x: -7, id: 9 }, &mut pins); pins });
        let pins: Vec<Pin> = points.iter().map(|&point| Pin { point, weight: 7 }).collect();
        same!(k => filled(n, |out| k::repin(&points, &pins, out)));
    }
}

#[test]
fn a_cursor_is_a_value_too() {
    for n in lengths() {
        let xs = data(n, 4, |bits| bits as u8);
        same!(k => { let (mut kept, mut ranks) = (vec![0; n], vec![0; n]); k::rank_odd(&xs, &mut kept, &mut ranks); (kept, ranks) });
    }
}
