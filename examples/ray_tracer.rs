//! Traces mirrored spheres on a chequered floor, with one lane for each pixel. The geometry is ordinary Rust.
//!
//! `cargo run --release --example ray_tracer -- [--width PIXELS] OUTPUT.png`

mod support;

use geometry::{Hit, Material, Ray, Sphere, Vec3};
use std::process::ExitCode;
use support::Result;
use support::picture::Picture;
use vdsl::prelude::*;

const BOUNCES: u32 = 4;
const EYE: Vec3 = Vec3::new(0.0, 1.3, -4.5);
/// Towards the sun.
const SUN: Vec3 = Vec3::new(-0.48, 0.64, -0.6);

#[vkernel(elemental)]
mod geometry {
    use std::ops::{Add, AddAssign, Mul, Sub};

    #[derive(Clone, Copy, Default)]
    pub struct Vec3 {
        pub x: f32,
        pub y: f32,
        pub z: f32,
    }

    impl Vec3 {
        pub const fn new(x: f32, y: f32, z: f32) -> Self {
            Self { x, y, z }
        }

        pub fn dot(self, other: Self) -> f32 {
            self.x * other.x + self.y * other.y + self.z * other.z
        }

        pub fn normalised(self) -> Self {
            self * (1.0 / self.dot(self).sqrt())
        }

        pub fn reflected(self, normal: Self) -> Self {
            self - normal * (2.0 * self.dot(normal))
        }
    }

    impl Add for Vec3 {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
        }
    }

    impl AddAssign for Vec3 {
        fn add_assign(&mut self, other: Self) {
            *self = *self + other;
        }
    }

    impl Sub for Vec3 {
        type Output = Self;

        fn sub(self, other: Self) -> Self {
            Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
        }
    }

    impl Mul<f32> for Vec3 {
        type Output = Self;

        fn mul(self, factor: f32) -> Self {
            Self::new(self.x * factor, self.y * factor, self.z * factor)
        }
    }

    #[derive(Clone, Copy)]
    pub struct Ray {
        pub origin: Vec3,
        /// Of length 1.
        pub direction: Vec3,
    }

    #[derive(Clone, Copy)]
    pub enum Material {
        Chequered,
        Glossy { colour: Vec3, mirror: f32 },
    }

    impl Material {
        /// The colour, and the share of the light that is mirrored.
        pub fn at(self, point: Vec3) -> (Vec3, f32) {
            match self {
                Self::Chequered if (point.x.floor() + point.z.floor()) as i32 & 1 == 0 => {
                    (Vec3::new(0.9, 0.9, 0.85), 0.1)
                }
                Self::Chequered => (Vec3::new(0.1, 0.12, 0.15), 0.2),
                Self::Glossy { colour, mirror } => (colour, mirror),
            }
        }
    }

    #[derive(Clone, Copy)]
    pub struct Hit {
        pub distance: f32,
        pub normal: Vec3,
        pub material: Material,
    }

    pub struct Sphere {
        pub centre: Vec3,
        pub radius: f32,
        pub material: Material,
    }

    impl Sphere {
        pub fn hit(&self, ray: &Ray) -> Option<Hit> {
            let offset = self.centre - ray.origin;
            let along = offset.dot(ray.direction);
            let discriminant = along * along - offset.dot(offset) + self.radius * self.radius;
            if discriminant < 0.0 {
                return None;
            }
            let distance = along - discriminant.sqrt();
            let normal = (ray.direction * distance - offset) * (1.0 / self.radius);
            (distance > 0.0).then_some(Hit { distance, normal, material: self.material })
        }
    }
}

#[vkernel(elemental)]
fn nearest_hit(scene: &[Sphere], ray: &Ray) -> Option<Hit> {
    let distance = -ray.origin.y / ray.direction.y;
    let floor = Hit { distance, normal: Vec3::new(0.0, 1.0, 0.0), material: Material::Chequered };
    let mut nearest = (distance > 0.0 && distance < 30.0).then_some(floor);
    for sphere in scene {
        if let Some(hit) = sphere.hit(ray)
            && nearest.is_none_or(|nearest| hit.distance < nearest.distance)
        {
            nearest = Some(hit);
        }
    }
    nearest
}

#[vkernel(elemental)]
fn trace(scene: &[Sphere], mut ray: Ray) -> Vec3 {
    let (mut light, mut weight) = (Vec3::default(), 1.0);
    for _ in 0..BOUNCES {
        let Some(hit) = nearest_hit(scene, &ray) else {
            let sky = Vec3::new(0.75, 0.85, 1.0) - Vec3::new(0.9, 0.7, 0.3) * ray.direction.y.clamp(0.0, 0.7);
            return light + sky * weight;
        };
        // Just off the surface, which would otherwise shade itself.
        let origin = ray.origin + ray.direction * hit.distance + hit.normal * 1e-3;
        let in_shadow = nearest_hit(scene, &Ray { origin, direction: SUN }).is_some();
        let sunlight = if in_shadow { 0.0 } else { hit.normal.dot(SUN).max(0.0) };
        let (colour, mirror) = hit.material.at(origin);
        light += colour * ((0.2 + 0.8 * sunlight) * (1.0 - mirror) * weight);
        weight *= mirror;
        ray = Ray { origin, direction: ray.direction.reflected(hit.normal) };
    }
    light
}

support::kernels! {
    pub fn draw_row(scene: &[Sphere], up: f32, row: &mut [[u8; 3]]) {
        let step = 1.0 / row.len() as f32;
        for (x, pixel) in lanes(row.iter_mut().enumerate()) {
            let direction = Vec3::new(x as f32 * step - 0.5, up, 0.9).normalised();
            let light = trace(scene, Ray { origin: EYE, direction });
            *pixel = [light.x, light.y, light.z].map(|level| (level.sqrt() * 255.0) as u8);
        }
    }
}

fn scene() -> [Sphere; 4] {
    let sphere = |x, z, radius, colour, mirror| Sphere {
        centre: Vec3::new(x, radius, z),
        radius,
        material: Material::Glossy { colour, mirror },
    };
    [
        sphere(0.0, 1.0, 1.1, Vec3::new(0.9, 0.9, 0.9), 0.8),
        sphere(-1.6, -0.2, 0.6, Vec3::new(0.9, 0.1, 0.1), 0.15),
        sphere(1.7, 0.0, 0.7, Vec3::new(0.1, 0.3, 0.9), 0.3),
        sphere(0.4, -1.0, 0.3, Vec3::new(0.9, 0.7, 0.1), 0.3),
    ]
}

fn render(width: usize, height: usize, draw_row: impl Fn(&[Sphere], f32, &mut [[u8; 3]])) -> Vec<[u8; 3]> {
    let (scene, mut pixels) = (scene(), vec![[0; 3]; width * height]);
    for (y, row) in pixels.chunks_mut(width).enumerate() {
        draw_row(&scene, 0.25 - y as f32 / width as f32, row);
    }
    pixels
}

fn ray_tracer() -> Result {
    let (width, output) = support::arguments("[--width PIXELS] OUTPUT.png", |arguments| {
        let width: usize = arguments.opt_value_from_str("--width")?.unwrap_or(1200);
        Ok((width, arguments.free_from_os_str(support::path)?))
    })?;
    if !(2..=16384).contains(&width) {
        return Err("the width must be from 2 to 16384".into());
    }
    let height = width * 3 / 4;
    let pixels =
        support::race("render", || render(width, height, draw_row), || render(width, height, plain::draw_row))?;
    Picture { width, height, pixels }.write(&output)
}

fn main() -> ExitCode {
    support::exit(ray_tracer())
}
