//! Walks a decision tree of depth 6 to 10 for rows of 16 features. The number of rows is a multiple of 64.
use rivals::*;
use vdsl::prelude::*;

const FEATURES: usize = 16;

/// A leaf is its own two children, and its threshold is the prediction.
#[derive(Clone, Copy)]
#[repr(C)]
struct Node {
    feature: u32,
    threshold: f32,
    left: u32,
    right: u32,
}

plain_and_looped! {
    fn(nodes: &[Node], _depth: u32, rows: &[f32], out: &mut [f32]) {
        for i in lanes(0..out.len()) {
            let mut at = 0;
            while nodes[at].left as usize != at {
                let x = rows[i * FEATURES + nodes[at].feature as usize];
                at = if x < nodes[at].threshold { nodes[at].left } else { nodes[at].right } as usize;
            }
            out[i] = nodes[at].threshold;
        }
    }
}

/// Copies the tree into words, and takes four vectors of rows down its whole depth.
#[vkernel]
fn tuned(nodes: &[Node], depth: u32, rows: &[f32], out: &mut [f32]) {
    let fields: Vec<[u32; 4]> =
        nodes.iter().map(|node| [node.feature, node.threshold.to_bits(), 4 * node.left, 4 * node.right]).collect();
    let (fields, starts) = (fields.as_flattened(), u32x16::iota() * FEATURES as u32);
    for (rows, out) in rows.chunks_exact(64 * FEATURES).zip(out.chunks_exact_mut(64)) {
        let mut places: [u32x16; 4] = [u32x16::splat(0); 4];
        for _ in 0..depth {
            for k in 0..4 {
                let x = f32x16::gather(&rows[16 * k * FEATURES..], starts + u32x16::gather(fields, places[k]));
                let goes_left = x < f32x16::from_bits(u32x16::gather(fields, places[k] + 1));
                places[k] = u32x16::gather(fields, goes_left.select(places[k] + 2, places[k] + 3));
            }
        }
        for k in 0..4 {
            f32x16::from_bits(u32x16::gather(fields, places[k] + 1)).copy_to_slice(&mut out[16 * k..]);
        }
    }
}

// Trusts the tree's indices, and keeps four vectors in flight.
by_hand! {
    fn(nodes: &[Node], depth: u32, rows: &[f32], out: &mut [f32]) {
        let (fields, starts) = (nodes.as_ptr().cast::<u32>(), I::iota() * I::splat(FEATURES as u32));
        for (rows, out) in rows.chunks_exact(4 * W * FEATURES).zip(out.chunks_exact_mut(4 * W)) {
            let mut places = [I::splat(0); 4];
            for _ in 0..depth {
                for (k, at) in places.iter_mut().enumerate() {
                    let x = F::gather(rows.as_ptr().add(k * W * FEATURES), starts + I::gather(fields, *at));
                    let goes_left = x.lt(F::gather(fields.add(1).cast(), *at));
                    *at = I::gather(fields, *at + goes_left.select_int(I::splat(2), I::splat(3))).shl(2);
                }
            }
            for (k, at) in places.into_iter().enumerate() {
                F::gather(fields.add(1).cast(), at).store(out.as_mut_ptr().add(k * W));
            }
        }
    }
}

fn grow(nodes: &mut Vec<Node>, depth: u32, random: &mut Random) -> u32 {
    let at = nodes.len() as u32;
    nodes.push(Node {
        feature: random.below(FEATURES) as u32,
        threshold: random.between(0.3, 0.7),
        left: at,
        right: at,
    });
    if depth < 6 || depth < 10 && random.below(4) > 0 {
        nodes[at as usize].left = grow(nodes, depth + 1, random);
        nodes[at as usize].right = grow(nodes, depth + 1, random);
    }
    at
}

pub fn main() {
    let (mut random, mut nodes) = (Random::default(), Vec::new());
    grow(&mut nodes, 0, &mut random);
    let (nodes, rows) = (&*aligned(nodes.len(), |k| nodes[k]), &*random.floats(8192 * FEATURES, 0.0, 1.0));
    let job = Job::<fn(&[Node], u32, &[f32], &mut [f32])>::new("tree_walk", plain).looped(looped).tuned(tuned);
    job.rival("hand", rival).race(aligned(8192, |_| 0.0), |f, out| f(nodes, 10, rows, out));
}
