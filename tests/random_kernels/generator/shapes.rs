//! The types of whole values: arrays, tuples and structs of lanes.

use crate::types::*;
use crate::{Generator, choose};

#[derive(Clone, PartialEq)]
pub enum Shape {
    Lane(Type),
    Array(Box<Shape>, usize),
    Tuple(Vec<Shape>),
    /// A marked struct or one of the harness's, with the fields `x`, `y` and `z`.
    Struct(String, Vec<Shape>),
}

pub const FIELDS: [&str; 3] = ["x", "y", "z"];

impl Shape {
    /// Whether it has no unmarked struct in it, and so can be compared.
    pub fn is_numbers(&self) -> bool {
        match self {
            Self::Lane(_) => true,
            Self::Array(element, _) => element.is_numbers(),
            Self::Tuple(fields) => fields.iter().all(Self::is_numbers),
            Self::Struct(name, _) => name.starts_with("Marked"),
        }
    }
}

/// The harness's constant for a length.
pub fn length_name(len: usize) -> String {
    match len {
        3 => "CHANNELS".into(),
        12 => "BANDS".into(),
        _ => format!("(1 + {})", len - 1),
    }
}

impl Generator {
    /// Mostly one that the kernel has already, so that whole values meet.
    pub fn shape(&mut self) -> Shape {
        if self.shapes.is_empty() || self.chance(15) {
            let shape = choose! { self;
                5 => self.numbers(),
                4 => self.structure(1),
                15 if self.has_items => self.marked_struct(1),
            };
            self.shapes.push(shape);
        }
        self.pick(&self.shapes.clone())
    }

    fn numbers(&mut self) -> Shape {
        let lane = Shape::Lane(self.any_type());
        let array = |element, len| Shape::Array(Box::new(element), len);
        choose! { self;
            5 => array(lane, 3),
            3 => array(lane, self.pick(&[1, 2, 9, 12, 12])),
            2 => array(array(lane, 2), 3),
            1 => array(Shape::Tuple(vec![lane, Shape::Lane(U8)]), 2),
            1 => Shape::Tuple((0..self.random.u8(2..6)).map(|_| Shape::Lane(self.any_type())).collect()),
            1 => Shape::Tuple(vec![array(lane, 3), Shape::Lane(self.any_type())]),
        }
    }

    fn structure(&mut self, depth: u32) -> Shape {
        let (first, last) = (self.any_type(), Shape::Lane(self.number_type()));
        let middle = choose! { self;
            4 => Shape::Lane(U8),
            1 => Shape::Array(Box::new(Shape::Lane(self.number_type())), 2),
            1 if depth > 0 => self.structure(depth - 1),
        };
        // Comparing generic values borrows them.
        let name = if self.generic.is_none() && self.chance(30) { "Packed" } else { "Record" };
        Shape::Struct(name.into(), vec![Shape::Lane(first), middle, last])
    }

    /// One of the spellings of its type, many of which hide the parts from the macro.
    pub fn spelling(&mut self, shape: &Shape) -> String {
        let mut list = |shapes: &[Shape]| shapes.iter().map(|shape| self.spelling(shape) + ", ").collect::<String>();
        match shape {
            Shape::Lane(ty) => ty.to_string(),
            Shape::Tuple(fields) => {
                let tuple = format!("({})", list(fields));
                if self.chance(50) { format!("Same<{tuple}>") } else { tuple }
            }
            Shape::Struct(name, _) if shape.is_numbers() => name.clone(),
            Shape::Struct(name, fields) => format!("{name}<{}>", list(fields)),
            Shape::Array(element, len) => {
                let (element, named) = (self.spelling(element), length_name(*len));
                self.pick(&[
                    format!("Same<[{element}; {len}]>"),
                    format!("[{element}; {named}]"),
                    format!("[{element}; {len}]"),
                ])
            }
        }
    }

    /// A way to one of its lanes, and that lane's type. With `varying`, an index may differ between lanes.
    pub fn path(&mut self, shape: &Shape, varying: bool) -> (String, Type) {
        let (step, part) = match shape {
            Shape::Lane(ty) => return (String::new(), *ty),
            Shape::Array(element, len) if varying && self.chance(40) => {
                (format!("[{} as usize % {len}]", self.integer(0)), &**element)
            }
            Shape::Array(element, len) => (format!("[{}]", self.random.usize(0..*len)), &**element),
            Shape::Tuple(fields) => {
                let k = self.random.usize(0..fields.len());
                (format!(".{k}"), &fields[k])
            }
            Shape::Struct(_, fields) => {
                let k = self.random.usize(0..fields.len());
                (format!(".{}", FIELDS[k]), &fields[k])
            }
        };
        let (rest, ty) = self.path(part, varying);
        (step + &rest, ty)
    }
}
