//! Compiles the kernels to assembly, and finds each target's copy in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use vdsl::Target;

pub struct Listing {
    pub path: PathBuf,
    /// The instructions under each symbol.
    functions: BTreeMap<String, Vec<String>>,
}

impl Listing {
    /// `None` if the standard library for `triple` is not installed.
    pub fn build(triple: &str) -> Option<Self> {
        let library = Command::new("rustc").args(["--print", "target-libdir", "--target", triple]).output().unwrap();
        if !Path::new(String::from_utf8(library.stdout).unwrap().trim()).exists() {
            return None;
        }
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let cargo = |command: &str, rest: &[&str]| {
            let output = Command::new(env!("CARGO"))
                .args([command, "--release", "--package", "vdsl-assembly-kernels", "--target", triple, "--target-dir"])
                .arg(scratch.parent().unwrap())
                .args(rest)
                .output()
                .unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        };
        // Sixteen codegen units are the default, except with `--emit`. Each leaves a file of its own.
        cargo("clean", &[]);
        cargo("rustc", &["--", "-Ccodegen-units=16", "--emit=asm"]);
        let mut text = String::new();
        for entry in scratch.with_file_name(triple).join("release/deps").read_dir().unwrap() {
            let unit = entry.unwrap().path();
            if unit.extension().is_some_and(|extension| extension == "s") {
                text += &std::fs::read_to_string(&unit).unwrap();
                std::fs::remove_file(unit).unwrap();
            }
        }
        let path = scratch.join(format!("kernels-{triple}.s"));
        std::fs::write(&path, &text).unwrap();

        let (mut functions, mut symbol) = (BTreeMap::new(), "");
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with('.')) {
            match line.strip_suffix(':') {
                Some(label) => symbol = label,
                None => functions.entry(symbol.to_owned()).or_insert_with(Vec::new).push(line.to_owned()),
            }
        }
        Some(Self { path, functions })
    }

    pub fn intrinsic_calls(&self) -> impl Iterator<Item = &String> {
        self.functions.keys().filter(|symbol| symbol.contains("core_arch"))
    }

    /// The instructions of the function that the kernel's shim calls for `target`.
    pub fn copy(&self, kernel: &str, target: Target) -> &[String] {
        let shim = self.functions.get(kernel).unwrap_or_else(|| panic!("there is no kernel `{kernel}`"));
        let trampoline = format!("{}{kernel}{}{target}", kernel.len(), target.to_string().len());
        let mut copies = self.functions.iter().filter(|(symbol, _)| symbol.contains(&trampoline));
        match copies.find(|(symbol, _)| shim.iter().any(|line| line.contains(*symbol))) {
            Some((_, code)) => code,
            // The shim has NEON too, so that copy can be inlined into it.
            None if target == Target::Neon => shim,
            None => panic!("`{kernel}` has no copy for {target} in {}", self.path.display()),
        }
    }
}
