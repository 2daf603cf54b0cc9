//! The table of races, in Markdown.

use crate::timing::geometric_mean;
use std::sync::Mutex;
use vdsl::Target;

/// Speed-ups over the plain loop on one target. A job may lack a contender.
#[derive(Clone, Copy)]
pub struct Speeds {
    pub looped: Option<f64>,
    pub tuned: Option<f64>,
    pub rival: Option<f64>,
}

pub struct Race {
    pub name: String,
    pub rival: &'static str,
    pub best: Speeds,
    pub avx2: Speeds,
}

pub static RACES: Mutex<Vec<Race>> = Mutex::new(Vec::new());

pub fn print() {
    let races = RACES.lock().unwrap();
    if races.is_empty() {
        return;
    }
    println!("Speed-up over plain Rust, on {} and then on avx2.\n", Target::current());
    println!("| job | loop | tuned | rival | loop, AVX2 | tuned, AVX2 | rival, AVX2 | the rival |");
    println!("|---|{}---|", "--:|".repeat(6));
    let (mut looped, mut tuned, mut slow) = (Vec::new(), Vec::new(), 0);
    for Race { name, rival, best, avx2 } in races.iter() {
        let cells = [best, avx2].into_iter().flat_map(|speeds| [speeds.looped, speeds.tuned, speeds.rival]);
        let cells: Vec<_> = cells.map(|speed| speed.map_or("-".into(), |speed| format!("{speed:.2}"))).collect();
        println!("| {name} | {} | {rival} |", cells.join(" | "));
        let to_beat = best.rival.unwrap_or(1.0);
        looped.extend(best.looped.map(|speed| speed / to_beat));
        tuned.push(best.looped.into_iter().chain(best.tuned).fold(0.0, f64::max) / to_beat);
        slow += [best.looped, avx2.looped].into_iter().flatten().any(|speed| speed < 0.9) as usize;
    }
    println!(
        "\nOver the rival: the loop {:.2}, the faster of loop and tuned {:.2} and at worst {:.2}. Loops under 0.9 of plain: {slow}.",
        geometric_mean(&looped),
        geometric_mean(&tuned),
        tuned.iter().copied().fold(f64::INFINITY, f64::min),
    );
}
