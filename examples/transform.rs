//! Aims a camera and projects points through it, with swizzles and a 4x4 transpose.
//!
//! `cargo run --release --example transform [POINTS]`

mod support;

use std::array::from_fn;
use std::process::ExitCode;
use support::Result;
use vdsl::prelude::*;

#[vkernel]
fn unit_cross(a: f32x3, b: f32x3) -> f32x3 {
    let cross = a.yzx * b.zxy - a.zxy * b.yzx;
    cross / (cross * cross).reduce_sum().sqrt()
}

/// The matrix, row by row, of a camera at `eye` that looks at the origin. `w` comes out as the depth.
#[vkernel]
fn camera(eye: f32x3) -> f32x16 {
    let right: f32x3 = unit_cross(f32x3::from_array([0.0, 1.0, 0.0]), eye);
    let up: f32x3 = unit_cross(eye, right);
    let forward: f32x3 = unit_cross(up, right);
    let mut rows = f32x16::splat(0.0);
    rows.lo.lo.xyz = right;
    rows.lo.hi.xyz = up;
    rows.hi.lo.w = 1.0;
    rows.hi.hi.xyz = forward;
    rows.hi.hi.w = -(forward * eye).reduce_sum();
    rows
}

/// Gives each point's place on the screen, and the reciprocal of its depth.
#[vkernel]
fn project(rows: f32x16, points: &[f32x4], out: &mut [f32x4]) {
    let columns = shuffle!(rows, [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15]);
    for i in 0..points.len() {
        let p = points[i];
        let seen = columns.lo.lo * p.x + columns.lo.hi * p.y + columns.hi.lo * p.z + columns.hi.hi * p.w;
        out[i] = seen / seen.wwww;
    }
}

fn plain_project(rows: [f32; 16], [x, y, z, w]: [f32; 4]) -> [f32; 4] {
    let seen: [f32; 4] = from_fn(|k| rows[4 * k] * x + rows[4 * k + 1] * y + rows[4 * k + 2] * z + rows[4 * k + 3] * w);
    seen.map(|value| value / seen[3])
}

fn transform() -> Result {
    let count = support::arguments("[POINTS]", |arguments| Ok(arguments.opt_free_from_str()?.unwrap_or(10_000)))?;
    if !(1..=10_000_000).contains(&count) {
        return Err("the number of points must be from 1 to 10000000".into());
    }
    let helix = |t: f32| f32x4::from_array([(20.0 * t).cos(), 2.0 * t - 1.0, (20.0 * t).sin(), 1.0]);
    let points: Vec<f32x4> = (0..count).map(|i| helix(i as f32 / count as f32)).collect();
    let rows = camera(f32x3::from_array([3.0, 4.0, 12.0]));
    let projected = support::race(
        "project",
        || {
            let mut out = vec![f32x4::splat(0.0); count];
            project(rows, &points, &mut out);
            out
        },
        || points.iter().map(|point| plain_project(rows.to_array(), point.to_array()).into()).collect(),
    )?;
    let [x, y, nearness, _] = projected[0].to_array();
    println!("the first of {count} points is at ({x:.3}, {y:.3}), at depth {:.3}", nearness.recip());
    Ok(())
}

fn main() -> ExitCode {
    support::exit(transform())
}
