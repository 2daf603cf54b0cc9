use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn filter(keys: &[u8], table: &[i32], out: &mut Vec<i32>) -> i64 {
    let mut sum = 0;
    for &key in lanes(keys) {
        let value = table[key as usize];
        if value > 0 {
            out.push(value);
            sum += value as i64;
        }
    }
    sum
}
