//! Traces 12 spheres with shadows and two reflections, through layers of elemental functions. This is also the job to
//! watch for build time. The picture is grey, and its width is a multiple of 16.
use rivals::*;
use vdsl::prelude::*;

#[derive(Clone, Copy)]
#[repr(C)]
struct Sphere {
    x: f32,
    y: f32,
    z: f32,
    radius: f32,
    albedo: f32,
}

const LIGHT: [f32; 3] = [0.48, 0.64, -0.6];
const FAR: f32 = 1e9;
const NEAR: f32 = 1e-3;

plain_and_looped! {
    fn(spheres: &[Sphere], width: usize, picture: &mut [f32]) {
        let pitch = 1.0 / width as f32;
        for (y, row) in picture.chunks_exact_mut(width).enumerate() {
            for x in lanes(0..width) {
                row[x] = trace(spheres, unit([x as f32 * pitch - 0.5, 0.25 - y as f32 * pitch, 1.0]));
            }
        }
    }

    fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    fn along(from: [f32; 3], way: [f32; 3], t: f32) -> [f32; 3] {
        [from[0] + way[0] * t, from[1] + way[1] * t, from[2] + way[2] * t]
    }

    fn unit(v: [f32; 3]) -> [f32; 3] {
        let scale = 1.0 / dot(v, v).sqrt();
        [v[0] * scale, v[1] * scale, v[2] * scale]
    }

    fn nearest(spheres: &[Sphere], from: [f32; 3], way: [f32; 3]) -> (f32, u32) {
        let (mut best, mut which) = (FAR, 0);
        for k in 0..spheres.len() {
            let (x, y, z) = (spheres[k].x - from[0], spheres[k].y - from[1], spheres[k].z - from[2]);
            let middle = x * way[0] + y * way[1] + z * way[2];
            let square = middle * middle - (x * x + y * y + z * z) + spheres[k].radius * spheres[k].radius;
            if square > 0.0 {
                let t = middle - square.sqrt();
                if t > NEAR && t < best {
                    best = t;
                    which = k as u32;
                }
            }
        }
        (best, which)
    }

    fn trace(spheres: &[Sphere], first: [f32; 3]) -> f32 {
        let (mut from, mut way, mut weight, mut light) = ([0.0f32; 3], first, 1.0f32, 0.0f32);
        for _ in 0..3 {
            let (t, which) = nearest(spheres, from, way);
            if t == FAR {
                light += weight * (0.5 + 0.5 * way[1]);
                break;
            }
            let k = which as usize;
            from = along(from, way, t);
            let normal = unit([from[0] - spheres[k].x, from[1] - spheres[k].y, from[2] - spheres[k].z]);
            let (blocker, _) = nearest(spheres, from, LIGHT);
            if blocker == FAR {
                light += weight * spheres[k].albedo * dot(normal, LIGHT).max(0.0);
            }
            way = along(way, normal, -2.0 * dot(way, normal));
            weight *= 0.4;
        }
        light
    }
}

mod packets {
    use super::{FAR, LIGHT, NEAR, Sphere};
    use vdsl::prelude::*;

    #[vkernel]
    #[inline]
    fn dot(a: [f32x16; 3], b: [f32x16; 3]) -> f32x16 {
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    #[vkernel]
    #[inline]
    fn unit(v: [f32x16; 3]) -> [f32x16; 3] {
        let square: f32x16 = dot(v, v);
        let scale = 1.0 / square.sqrt();
        [v[0] * scale, v[1] * scale, v[2] * scale]
    }

    /// The distance, and the sphere's centre and albedo, which are carried along to save four gathers.
    #[vkernel]
    #[inline]
    fn nearest(spheres: &[Sphere], from: [f32x16; 3], way: [f32x16; 3], live: mask32x16) -> [f32x16; 5] {
        let mut best: [f32x16; 5] = [f32x16::splat(FAR); 5];
        for sphere in spheres {
            let to: [f32x16; 3] = [sphere.x - from[0], sphere.y - from[1], sphere.z - from[2]];
            let (middle, apart): (f32x16, f32x16) = (dot(to, way), dot(to, to));
            let square = middle * middle - apart + sphere.radius * sphere.radius;
            let crosses = live & (square > 0.0);
            if crosses.any() {
                let t = middle - square.sqrt();
                let nearer = crosses & (t > NEAR) & (t < best[0]);
                best[0] = nearer.select(t, best[0]);
                for (k, field) in [sphere.x, sphere.y, sphere.z, sphere.albedo].into_iter().enumerate() {
                    best[k + 1] = nearer.select(field, best[k + 1]);
                }
            }
        }
        best
    }

    #[vkernel]
    pub fn tuned(spheres: &[Sphere], width: usize, picture: &mut [f32]) {
        let (pitch, zero) = (1.0 / width as f32, f32x16::splat(0.0));
        let sun: [f32x16; 3] = LIGHT.map(f32x16::splat);
        for (y, row) in picture.chunks_exact_mut(width).enumerate() {
            for (k, out) in row.chunks_exact_mut(16).enumerate() {
                let x = (f32x16::iota() + (16 * k) as f32) * pitch - 0.5;
                let mut from: [f32x16; 3] = [zero; 3];
                let mut way: [f32x16; 3] = unit([x, f32x16::splat(0.25 - y as f32 * pitch), f32x16::splat(1.0)]);
                let (mut weight, mut light, mut live) = (1.0f32, zero, mask32x16::splat(true));
                for _ in 0..3 {
                    let hit: [f32x16; 5] = nearest(spheres, from, way, live);
                    light = (live & (hit[0] == FAR)).select(light + weight * (0.5 + 0.5 * way[1]), light);
                    live &= hit[0] < FAR;
                    if !live.any() {
                        break;
                    }
                    let t = live.select(hit[0], 0.0);
                    from = [from[0] + way[0] * t, from[1] + way[1] * t, from[2] + way[2] * t];
                    let normal: [f32x16; 3] = unit([from[0] - hit[1], from[1] - hit[2], from[2] - hit[3]]);
                    let blocker: f32x16 = nearest(spheres, from, sun, live)[0];
                    let (facing, inward): (f32x16, f32x16) = (dot(normal, sun), dot(way, normal));
                    light = (live & (blocker == FAR)).select(light + weight * hit[4] * facing.max(0.0), light);
                    let turn = -2.0 * inward;
                    way = [way[0] + normal[0] * turn, way[1] + normal[1] * turn, way[2] + normal[2] * turn];
                    weight *= 0.4;
                }
                light.copy_to_slice(out);
            }
        }
    }
}

// Fuses nothing, since one different bit can turn a hit into a miss.
by_hand! {
    fn(spheres: &[Sphere], width: usize, picture: &mut [f32]) {
        let (pitch, zero, half, far) = (1.0 / width as f32, F::splat(0.0), F::splat(0.5), F::splat(FAR));
        let sun = [F::splat(LIGHT[0]), F::splat(LIGHT[1]), F::splat(LIGHT[2])];
        for (y, row) in picture.chunks_exact_mut(width).enumerate() {
            for (k, out) in row.chunks_exact_mut(W).enumerate() {
                let x = (I::iota() + I::splat((k * W) as u32)).to_float() * F::splat(pitch) - half;
                let (mut from, mut way) = ([zero; 3], unit([x, F::splat(0.25 - y as f32 * pitch), F::splat(1.0)]));
                let (mut weight, mut light, mut live) = (F::splat(1.0), zero, zero.eq(zero));
                for _ in 0..3 {
                    let (t, which) = nearest(spheres, from, way, live);
                    light = (live & t.eq(far)).select(light + weight * (half + half * way[1]), light);
                    live = live & t.lt(far);
                    if !live.any() {
                        break;
                    }
                    let field = |k| F::gather(spheres.as_ptr().cast::<f32>().add(k), which);
                    from = along(from, way, live.select(t, zero));
                    let normal = unit([from[0] - field(0), from[1] - field(1), from[2] - field(2)]);
                    let lit = live & nearest(spheres, from, sun, live).0.eq(far);
                    light = lit.select(light + weight * field(4) * dot(normal, sun).max(zero), light);
                    way = along(way, normal, F::splat(-2.0) * dot(way, normal));
                    weight = weight * F::splat(0.4);
                }
                light.store(out.as_mut_ptr());
            }
        }
    }

    fn dot(a: [F; 3], b: [F; 3]) -> F {
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    fn along(from: [F; 3], way: [F; 3], t: F) -> [F; 3] {
        [from[0] + way[0] * t, from[1] + way[1] * t, from[2] + way[2] * t]
    }

    unsafe fn unit(v: [F; 3]) -> [F; 3] {
        let scale = F::splat(1.0) / dot(v, v).sqrt();
        [v[0] * scale, v[1] * scale, v[2] * scale]
    }

    /// The distance, and the sphere's offset in floats.
    unsafe fn nearest(spheres: &[Sphere], from: [F; 3], way: [F; 3], live: M) -> (F, I) {
        let (mut best, mut which) = (F::splat(FAR), I::splat(0));
        for (k, sphere) in spheres.iter().enumerate() {
            let to = [F::splat(sphere.x) - from[0], F::splat(sphere.y) - from[1], F::splat(sphere.z) - from[2]];
            let middle = dot(to, way);
            let square = middle * middle - dot(to, to) + F::splat(sphere.radius * sphere.radius);
            let crosses = live & F::splat(0.0).lt(square);
            if crosses.any() {
                let t = middle - square.sqrt();
                let nearer = crosses & F::splat(NEAR).lt(t) & t.lt(best);
                (best, which) = (nearer.select(t, best), nearer.select_int(I::splat(5 * k as u32), which));
            }
        }
        (best, which)
    }
}

pub fn main() {
    let mut random = Random::default();
    let spheres = &*aligned(12, |_| Sphere {
        x: random.between(-3.5, 3.5),
        y: random.between(-1.5, 1.5),
        z: random.between(6.0, 10.0),
        radius: random.between(0.5, 1.0),
        albedo: random.between(0.3, 0.9),
    });
    let job = Job::<fn(&[Sphere], usize, &mut [f32])>::new("ray_tracer", plain).looped(looped).tuned(packets::tuned);
    job.rival("hand", rival).race(aligned(128 * 64, |_| 0.0), |f, picture| f(spheres, 128, picture));
}
