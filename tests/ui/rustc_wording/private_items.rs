//! The public bounds bring only their documented items.

fn width<T: vdsl::Float>() -> u32 {
    T::WIDTH
}

fn raw<T: vdsl::Int>(x: T) -> u64 {
    x.to_raw()
}

fn main() {}
