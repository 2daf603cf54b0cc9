//! The tree, the flow and the program as text that reads like code.

mod flow;
mod program;
mod tree;
mod value;

pub use flow::flow;
pub use program::program;
pub use tree::tree;

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// Lines between braces.
fn braced(lines: &[String]) -> String {
    let indented: String = lines.iter().flat_map(|line| line.lines()).map(|line| format!("\n    {line}")).collect();
    if indented.is_empty() { "{}".into() } else { format!("{{{indented}\n}}") }
}

fn branch(condition: String, then: &[String], otherwise: &[String]) -> String {
    let otherwise = if otherwise.is_empty() { String::new() } else { format!(" else {}", braced(otherwise)) };
    format!("if {condition} {}{otherwise}", braced(then))
}

/// A variant's name and fields, in lower case.
fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// A root's name without its hygiene.
fn bare(name: &str) -> &str {
    name.split_once('#').map_or(name, |(name, _)| name)
}

fn operator(op: super::Binary) -> &'static str {
    use super::Binary::*;
    match op {
        Add => "+",
        Sub => "-",
        Mul => "*",
        Div => "/",
        Rem => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        Min => "min",
        Max => "max",
        Shl => "<<",
        Shr => ">>",
    }
}

fn comparison(op: super::Compare) -> &'static str {
    use super::Compare::*;
    match op {
        Eq => "==",
        Ne => "!=",
        Lt => "<",
        Le => "<=",
    }
}
