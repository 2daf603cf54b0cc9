//! Methods that are marked one by one, and a derived order.

use crate::support::{data, lengths};
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Date {
    year: i16,
    month: u8,
    day: u8,
}

impl Date {
    #[vkernel(elemental)]
    const fn is_leap(self) -> bool {
        let year = self.year;
        year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
    }
    #[vkernel(elemental)]
    fn next(self) -> Self {
        const DAYS: [u8; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        let last = DAYS[self.month as usize - 1] + (self.month == 2 && self.is_leap()) as u8;
        match self {
            Date { month: 12, day: 31, year } => Date { year: year + 1, month: 1, day: 1 },
            Date { day, .. } if day >= last => Date { month: self.month + 1, day: 1, ..self },
            _ => Date { day: self.day + 1, ..self },
        }
    }
}

twins! {
    fn due(ds: &[Date], from: Date) -> Vec<Date> {
        lanes(ds).map(|d| d.next()).filter(|d| *d > from).collect()
    }
}

#[test]
fn dates_advance_and_compare() {
    for n in lengths() {
        let dates = data(n, 1, |bits| Date {
            year: 1999 + (bits % 3) as i16,
            month: 1 + (bits % 12) as u8,
            day: 27 + (bits % 5) as u8,
        });
        same!(k => k::due(&dates, Date { year: 2000, month: 6, day: 1 }));
    }
}
