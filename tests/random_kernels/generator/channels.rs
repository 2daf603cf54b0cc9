//! Records whose channels are all computed by one expression.

use crate::types::*;
use crate::{Generator, choose};

impl Generator {
    pub fn alike_channels(&mut self) -> String {
        let (ty, count) = (self.number_type(), self.random.usize(2..5));
        let other = if self.chance(80) { ty } else { self.number_type() };
        let (targets, mut sources) = (self.channels("&mut ", ty, count), self.channels("&", other, count));
        if self.chance(30) {
            self.random.shuffle(&mut sources);
        }
        let [old, new, common, gain] = [(); 4].map(|_| self.name("v"));
        let value = self.scoped(|generator| {
            // Any other varying operand would keep the channels apart.
            let shared = std::mem::take(&mut generator.shared);
            (generator.scope.locals, generator.scope.index) = (Vec::new(), None);
            [(&old, ty), (&new, other), (&common, other), (&gain, ty)]
                .into_iter()
                .for_each(|(name, ty)| generator.bind(name, ty, false));
            generator.fuel += 2;
            let value = generator.purely(|generator| generator.expr(ty, 2));
            generator.shared = shared;
            value
        });
        let stored = if self.chance(30) { (count - 1).max(2) } else { count };
        let mut text = format!("let {common} = {};", self.pick(&sources));
        for (target, source) in targets.iter().zip(&sources).take(stored) {
            let own = self.uniform(ty);
            text +=
                &format!(" {{ let {old} = {target}; let {new} = {source}; let {gain} = {own}; {target} = {value}; }}");
        }
        text
    }

    /// This iteration's channels of a new slice.
    fn channels(&mut self, borrow: &'static str, ty: Type, count: usize) -> Vec<String> {
        let (i, other) = (self.scope.index.clone().unwrap(), self.any_type());
        let (element, len, paths): (String, String, Vec<String>) = choose! { self;
            3 => (format!("[{ty}; {count}]"), "n + 1".into(), (0..count).map(|k| format!("[{i}][{k}]")).collect()),
            3 => (ty.to_string(), format!("{count} * (n + 1)"), (0..count).map(|k| format!("[{count} * {i} + {k}]")).collect()),
            3 if count == 3 => (format!("Record<{ty}, {ty}, {ty}>"), "n + 1".into(), ["x", "y", "z"].map(|field| format!("[{i}].{field}")).into()),
            2 if count == 2 => (format!("Record<{ty}, {other}, {ty}>"), "n + 1".into(), ["z", "x"].map(|field| format!("[{i}].{field}")).into()),
        };
        let slice = self.slice(borrow, &element, &len);
        paths.into_iter().map(|path| slice.clone() + &path).collect()
    }
}
