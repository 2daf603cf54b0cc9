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
        let path = scratch.join(format!("kernels-{triple}.s"));
        let output = Command::new(env!("CARGO"))
            .args(["rustc", "--release", "--package", "vdsl-assembly-kernels", "--target", triple, "--target-dir"])
            .arg(scratch.parent().unwrap())
            .args(["--", "-Ccodegen-units=1", &format!("--emit=asm={}", path.display())])
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

        let (text, mut functions, mut symbol) = (std::fs::read_to_string(&path).unwrap(), BTreeMap::new(), "");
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
        let trampoline = format!("{target}5enter");
        let mut copies = self.functions.iter().filter(|(symbol, _)| symbol.contains(&trampoline));
        match copies.find(|(symbol, _)| shim.iter().any(|line| line.contains(*symbol))) {
            Some((_, code)) => code,
            // The shim has NEON too, so that copy can be inlined into it.
            None if target == Target::Neon => shim,
            None => panic!("`{kernel}` has no copy for {target} in {}", self.path.display()),
        }
    }
}
