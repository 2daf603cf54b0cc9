//! Lane loops just inside the documented limits.

use crate::support::{filled, on_each_target};
use vdsl::{lanes, vkernel};

macro_rules! wide_match {
    ($($key:literal)*) => {
        #[vkernel]
        fn numbered(out: &mut [u16]) {
            for i in lanes(0..out.len() as u16) {
                out[i as usize] = match 300 - i {
                    $($key => $key,)*
                    _ => 999,
                };
            }
        }
    };
}

wide_match! {
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41
    42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80
    81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99 100 101 102 103 104 105 106 107 108 109 110 111 112 113 114
    115 116 117 118 119 120 121 122 123 124 125 126 127 128 129 130 131 132 133 134 135 136 137 138 139 140 141 142 143
    144 145 146 147 148 149 150 151 152 153 154 155 156 157 158 159 160 161 162 163 164 165 166 167 168 169 170 171 172
    173 174 175 176 177 178 179 180 181 182 183 184 185 186 187 188 189 190 191 192 193 194 195 196 197 198 199 200 201
    202 203 204 205 206 207 208 209 210 211 212 213 214 215 216 217 218 219 220 221 222 223 224 225 226 227 228 229 230
    231 232 233 234 235 236 237 238 239 240 241 242 243 244 245 246 247 248 249 250 251 252 253 254 255 256 257 258 259
    260 261 262 263 264 265 266 267 268 269 270 271 272 273 274 275 276 277 278
}

#[test]
fn a_match_may_have_280_arms() {
    let want: Vec<u16> = (1..=300).rev().map(|key| if key < 279 { key } else { 999 }).collect();
    on_each_target(|_| assert_eq!(filled(300, numbered), want));
}

/// Defines a loop that repeats `$link` 496 times. It is generic and never called, so rustc only checks it.
macro_rules! chained {
    ($name:ident($x:ident): $link:tt) => { chained!(@double [+ + + +] $name $x $link); };
    (@double [+ $($rounds:tt)*] $name:ident $x:ident [$($link:tt)*]) => {
        chained!(@double [$($rounds)*] $name $x [$($link)* $($link)*]);
    };
    (@double [] $name:ident $x:ident $link:tt) => { chained!(@add [+ + + + +] $name $x [] $link); };
    (@add [+ $($rounds:tt)*] $name:ident $x:ident [$($chain:tt)*] [$($link:tt)*]) => {
        chained!(@add [$($rounds)*] $name $x [$($chain)* $($link)*] [$($link)* $($link)*]);
    };
    (@add [] $name:ident $x:ident [$($chain:tt)*] $link:tt) => {
        #[vkernel]
        #[allow(dead_code, reason = "only its size matters")]
        fn $name<T: vdsl::Int>(xs: &[T], out: &mut [T]) {
            for (&$x, o) in lanes(xs.iter().zip(out)) {
                *o = $x $($chain)*;
            }
        }
    };
}

chained!(operators(x): [+ x]);
chained!(calls(x): [.swap_bytes()]);
