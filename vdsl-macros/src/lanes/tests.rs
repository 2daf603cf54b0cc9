//! Text in, text out. Each file in `tests/` has cases with a blank line between them: a function, and then after each
//! `--- pass` what that pass makes of it. A function without a lane loop is elemental.
//!
//! `SNAPSHOTS=overwrite cargo test -p vdsl-macros` rewrites the outputs. Read the difference before you commit it.

use super::declared::Declared;
use super::emit::{Emitter, ScalarForm};
use super::ir::dependences::Dependences;
use super::ir::print;
use super::ir::tree::Tree;
use super::normalise::UnseenCount::Short;
use super::{classify, compile, depend, flatten, linearise, normalise, resolve, schedule, simplify};
use crate::context::Context;
use crate::syntax::{lanes_call, quoted};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Expr, ItemFn, Result, Stmt};

fn resolved(function: &ItemFn) -> Result<Tree> {
    let declared = Declared::of(&function.sig);
    for statement in &function.block.stmts {
        if let Stmt::Expr(Expr::ForLoop(node), _) = statement
            && let Some(call) = lanes_call(&node.expr)
        {
            return resolve::lane_loop(&declared, node, call.args[0].clone());
        }
    }
    resolve::elemental(&declared, &function.sig, &super::elemental::inputs(&function.sig), &function.block)
}

fn output(function: &ItemFn, pass: &str) -> Result<String> {
    let (cx, tree) = (Context::new(Default::default(), &TokenStream::new()), resolved(function)?);
    let normalised = || {
        let mut flow = flatten::flatten(&tree)?;
        normalise::normalise(&mut flow, Short);
        let classes = classify::classify(&flow);
        let classes =
            if matches!(pass, "normalise" | "classify") { classes } else { simplify::simplify(&mut flow, classes) };
        Result::Ok((flow, classes))
    };
    Ok(match pass {
        "resolve" => print::tree(&tree),
        "flatten" => print::flow(&flatten::flatten(&tree)?, None),
        "normalise" | "simplify" => print::flow(&normalised()?.0, None),
        "classify" => normalised().map(|(flow, classes)| print::flow(&flow, Some(&classes)))?,
        "depend" => {
            let (flow, classes) = normalised()?;
            let Dependences { proofs, meetings, .. } = depend::depend(&flow, &classes)?;
            let verdict = format!("accepted, with {} meetings", meetings.values().flatten().count());
            proofs.iter().fold(verdict, |text, proof| text + "\n" + &flow.show_proof(proof))
        }
        "linearise" | "schedule" => {
            let (flow, classes) = normalised()?;
            let mut program = linearise::linearise(&flow, &classes, &depend::depend(&flow, &classes)?);
            if pass == "schedule" {
                schedule::schedule(&mut program)?;
            }
            print::program(&program)
        }
        "optimise" => print::program(&compile(&cx, &tree, Short)?),
        "emit scalar" => code(ScalarForm::of(&tree, &compile(&cx, &tree, Short)?, true, TokenStream::new())),
        "emit vector" => code(Emitter::new(&compile(&cx, &tree, Short)?).vector_form(0, false, false)),
        _ => panic!("there is no pass `{pass}`"),
    })
}

/// Tokens with a line for each statement, and without the prefixes that hide the macro's names.
fn code(tokens: TokenStream) -> String {
    let (mut text, mut line) = (String::new(), TokenStream::new());
    for token in tokens {
        match &token {
            TokenTree::Group(block) if block.delimiter() == Delimiter::Brace => {
                let inner: String = code(block.stream()).lines().map(|line| format!("    {line}\n")).collect();
                text += format!("{} {{\n{inner}}}\n", quoted(&std::mem::take(&mut line))).trim_start();
            }
            TokenTree::Punct(end) if end.as_char() == ';' => text += &(quoted(&std::mem::take(&mut line)) + ";\n"),
            _ => line.extend([token]),
        }
    }
    (text + &quoted(&line)).replace("__vdsl::", "").replace("__", "").replace("}\n;", "};").trim_end().into()
}

/// The case with today's outputs.
fn rerun(case: &str) -> String {
    let mut sections = case.trim_end().split("\n--- ");
    let source = sections.next().unwrap();
    let function = syn::parse_str(source).unwrap_or_else(|error| panic!("{error}:\n{source}"));
    sections.filter_map(|section| section.lines().next()).fold(source.into(), |text, pass| {
        let output = output(&function, pass).unwrap_or_else(|error| format!("refused: {error}"));
        format!("{text}\n--- {pass}\n{output}")
    })
}

fn check(name: &str) {
    let path = format!("{}/src/lanes/tests/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let cases: Vec<_> = text.trim_end().split("\n\n").collect();
    let actual: Vec<_> = cases.iter().map(|case| rerun(case)).collect();
    if std::env::var("SNAPSHOTS").is_ok_and(|mode| mode == "overwrite") {
        return std::fs::write(path, actual.join("\n\n") + "\n").unwrap();
    }
    for (expected, actual) in cases.iter().zip(&actual) {
        assert!(expected == actual, "{path} has\n{expected}\n\nbut the passes give\n{actual}\n");
    }
}

macro_rules! snapshots {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

snapshots!(resolve flatten normalise classify simplify depend linearise schedule optimise emit architecture);
