//! A kernel that comes out of a `macro_rules!`, with expressions, types and names as the macro's arguments.

use crate::Generator;
use crate::types::NUMBERS;
use std::collections::BTreeSet;

/// These enclose an expression that may become an argument.
const OPEN: char = '«';
const CLOSE: char = '»';

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '\''
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c))
}

/// `replace` takes a word and the text that follows it.
fn map_words(mut text: &str, replace: impl Fn(&str, &str) -> Option<String>) -> String {
    let mut result = String::new();
    while let Some(start) = text.find(is_word) {
        let end = text[start..].find(|c| !is_word(c)).map_or(text.len(), |len| start + len);
        result += &text[..start];
        result += &replace(&text[start..end], &text[end..]).unwrap_or(text[start..end].into());
        text = &text[end..];
    }
    result + text
}

/// Whether the generator made up this name, which an argument can see only if it is an argument too.
fn is_variable(word: &str) -> bool {
    const PREFIXES: [&str; 17] =
        ["c", "d", "e", "f", "k", "key", "level", "m", "out", "p", "rows", "s", "table", "taps", "v", "x", "xs"];
    let prefix = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let numbered = prefix != word && !NUMBERS.contains(&word) && (PREFIXES.contains(&prefix) || prefix == "uniform");
    numbered || ["i", "n", "table"].contains(&word)
}

/// Replaces the outermost marked expressions by `$fragment0` and so on, and gives them.
fn take_fragments(source: &str) -> (String, Vec<String>) {
    let (mut text, mut fragments, mut fragment, mut depth) = (String::new(), Vec::new(), String::new(), 0);
    for c in source.chars() {
        match c {
            OPEN => depth += 1,
            CLOSE => depth -= 1,
            _ if depth == 0 => text.push(c),
            _ => fragment.push(c),
        }
        if c == CLOSE && depth == 0 {
            let fragment = std::mem::take(&mut fragment);
            if words(&fragment).any(|word| word == "self" || word.starts_with('\'')) {
                text += &fragment;
            } else {
                text += &format!("$fragment{}", fragments.len());
                fragments.push(fragment);
            }
        }
    }
    (text, fragments)
}

impl Generator {
    pub fn maybe_fragment(&mut self, expr: String) -> String {
        if self.is_template && self.chance(10) { format!("{OPEN}{expr}{CLOSE}") } else { expr }
    }

    /// A macro that expands to the source, and its call.
    pub fn template(&mut self, source: &str) -> String {
        let (text, fragments) = take_fragments(source);
        let mut passed: BTreeSet<&str> = fragments.iter().flat_map(|fragment| words(fragment)).collect();
        passed.retain(|word| is_variable(word));
        let variables: BTreeSet<&str> = words(&text).filter(|word| is_variable(word)).collect();
        passed.extend(variables.iter().filter(|_| self.chance(30)));
        // A local that is passed takes the name of one of the macro's own, so that only hygiene tells them apart.
        let is_local = |name: &&&str| name.starts_with(['v', 'k', 'm']);
        let aliases: Vec<_> = passed.iter().filter(is_local).zip(variables.difference(&passed)).collect();
        let alias = |word: &str| aliases.iter().find(|(name, _)| **name == word).map(|(_, alias)| alias.to_string());

        let (ty, kind) = (self.palette[0].0, self.pick(&["ty", "ident"]));
        // A `ty` cannot start a path.
        let is_type = |word: &str, rest: &str| word == ty && (kind == "ident" || !rest.starts_with("::"));
        let body = map_words(&text, |word, rest| {
            if is_type(word, rest) { Some("$T".into()) } else { passed.contains(word).then(|| format!("${word}")) }
        });
        let (mut parameters, mut arguments) = (format!("$T:{kind}"), ty.to_string());
        for name in &passed {
            parameters += &format!(", ${name}:ident");
            arguments += &format!(", {}", alias(name).unwrap_or(name.to_string()));
        }
        for (k, fragment) in fragments.iter().enumerate() {
            parameters += &format!(", $fragment{k}:expr");
            arguments += &format!(",\n{}", map_words(unparenthesised(fragment), |word, _| alias(word)));
        }
        format!("macro_rules! template {{\n({parameters}) => {{\n{body}\n}};\n}}\n\ntemplate!({arguments});")
    }
}

/// Without its outer parentheses, so that only the invisible ones of a macro's argument keep it together.
fn unparenthesised(expr: &str) -> &str {
    let Some(inner) = expr.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else { return expr };
    let mut depth = 0;
    let balanced = inner.chars().all(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth >= 0
    });
    // rustc takes a comparison of an argument that is itself a comparison for a chain, and a brace before the
    // `else` of a `let` for a mistake.
    let compares = inner.split(' ').any(|word| ["<", "<=", ">", ">=", "==", "!="].contains(&word));
    if balanced && !compares && !inner.ends_with('}') { inner } else { expr }
}
