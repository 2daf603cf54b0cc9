#![allow(unused)]

use vdsl::prelude::*;

#[derive(Clone, Copy, PartialEq)]
struct P {
    x: i32,
    y: i32,
}

#[vkernel]
fn nested(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        for j in lanes(0..4) {
            s += j;
        }
    }
}

#[vkernel]
fn inside_a_macro(a: &[i32], mut s: i32) {
    assert!({
        for x in lanes(a) {
            s += x;
        }
        s > 0
    });
}

#[vkernel]
fn printing(a: &[i32]) {
    for i in lanes(0..a.len()) {
        println!("{}", a[i]);
    }
}

#[vkernel]
fn unchecked(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        s += unsafe { *a.get_unchecked(i) };
    }
}

#[vkernel]
fn inner_item(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        if a[i] > 0 {
            const K: i32 = 3;
            s += K;
        }
    }
}

#[vkernel]
fn range_as_a_value(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let indices = 0..i;
    }
}

#[vkernel]
fn text(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let letter = 'a';
    }
}

#[vkernel]
fn wide_literal(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let big = 1u128;
    }
}

#[vkernel]
fn wide_cast(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let big = a[i] as i128;
    }
}

#[vkernel]
fn long_list(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let x = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    }
}

#[vkernel]
fn struct_equality(a: &[i32], p: P) {
    for i in lanes(0..a.len()) {
        let same = p == P { x: a[i], y: 0 };
    }
}

#[vkernel]
fn different_variants(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let positive = if a[i] > 0 { Ok(i) } else { Err(i) };
    }
}

#[vkernel]
fn ordered_tuples(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let less = (a[i], i) < (0, 1);
    }
}

#[vkernel]
fn raw_pointer(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let address = &raw const a[i];
    }
}

#[vkernel]
fn exit_that_continues(a: &[i32]) -> i32 {
    for i in lanes(0..a.len()) {
        return if a[i] < 0 { continue } else { a[i] };
    }
    0
}

#[vkernel]
fn variant_in_each_lane(a: &[Option<i32>], mut s: i32) {
    for i in lanes(0..a.len()) {
        if let Some(x) = a[i] {
            s += x;
        }
    }
}

#[vkernel]
fn ref_mut(a: &mut [i32]) {
    for i in lanes(0..a.len()) {
        let ref mut x = a[i];
    }
}

#[vkernel]
fn rest_of_a_slice(a: &[[i32; 3]]) {
    for i in lanes(0..a.len()) {
        let [first, rest @ ..] = a[i];
    }
}

#[vkernel]
fn names_in_alternatives(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        if let (x, 0) | (0, x) = (a[i], a[0]) {
            s += x;
        }
    }
}

#[vkernel]
fn zipped_range_of_each_lane(a: &[i32], mut s: i32) {
    for i in lanes(0..a.len()) {
        for (j, _) in (0..a[i]).zip(0..4) {
            s += j;
        }
    }
}

#[vkernel]
fn sliced_local_array(a: &[i32], mut n: usize) {
    for i in lanes(0..a.len()) {
        let part = &[a[i], 0, 1][..n];
    }
}

#[vkernel]
fn pattern_of_another_length(a: &[[i32; 3]]) {
    for i in lanes(0..a.len()) {
        let [x, y] = a[i];
    }
}

#[vkernel]
fn missing_field(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let x = (a[i], 1).2;
    }
}

#[vkernel]
fn length_of_a_number(a: &[i32]) {
    for i in lanes(0..a.len()) {
        let n = (a[i] + 1).len();
    }
}

#[vkernel]
fn slice_of_bytes(a: &[i32], n: usize) {
    for i in lanes(0..a.len()) {
        let low = &(a[i] as u32).to_le_bytes()[..n];
    }
}

#[vkernel]
fn moved_reference(a: &mut [i32], out: &mut [i32]) {
    for i in lanes(0..a.len()) {
        let target = if i % 2 == 0 { &mut a[i] } else { &mut out[i] };
        *target = 0;
    }
}

macro_rules! many_arms {
    ($($a:tt $b:tt $c:tt $d:tt $e:tt $f:tt $g:tt)*) => {
        #[vkernel]
        fn many_arms(a: &[i32]) {
            for i in lanes(0..a.len()) {
                match a[i] {
                    $($a => {} $b => {} $c => {} $d => {} $e => {} $f => {} $g => {})*
                    _ => {}
                }
            }
        }
    };
}
many_arms!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27
    28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55
    56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83
    84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99 100 101 102 103 104 105 106 107 108 109 110 111
    112 113 114 115 116 117 118 119 120 121 122 123 124 125 126 127 128 129 130 131 132 133 134 135 136 137 138 139
    140 141 142 143 144 145 146 147 148 149 150 151 152 153 154 155 156 157 158 159 160 161 162 163 164 165 166 167
    168 169 170 171 172 173 174 175 176 177 178 179 180 181 182 183 184 185 186 187 188 189 190 191 192 193 194 195
    196 197 198 199 200 201 202 203 204 205 206 207 208 209 210 211 212 213 214 215 216 217 218 219 220 221 222 223
    224 225 226 227 228 229 230 231 232 233 234 235 236 237 238 239 240 241 242 243 244 245 246 247 248 249 250 251
    252 253 254 255 256 257 258 259 260 261 262 263 264 265 266 267 268 269 270 271 272 273 274 275 276 277 278 279
);

#[vkernel]
fn two_indices(grid: &[f32], out: &mut [f32]) {
    for i in lanes(0..out.len()) {
        out[i] = grid[[0, i]];
    }
}

fn main() {}
