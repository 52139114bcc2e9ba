//! Derives a specification from before and from after each change, and generates its tables.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// TOML text by path.
type Spec = BTreeMap<String, String>;

const CONVOLUTIONS: [&str; 4] = ["conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=changes");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (name, replay) in [
        ("avg_pool2d_adaptive", add_operator as fn(&str, &str) -> [Spec; 2]),
        ("fp32_accumulator", |_, rows| add_to_convolutions(rows)),
        ("matmul_t", add_operator),
        ("squeeze_pairs", add_operator),
    ] {
        // A change is kept as it was made, so that later edits to `spec/` leave its diff alone.
        let [before, after] = replay(name, &fs::read_to_string(format!("changes/{name}.toml"))?);
        write(&out.join(name).join("before"), &before)?;
        write(&out.join(name).join("after"), &after)?;
    }
    write(&out.join("next_draft").join("after"), &next_draft()?)
}

fn next_draft() -> std::io::Result<Spec> {
    let mut spec = excerpt(&[]);
    for entry in fs::read_dir("changes/next_draft")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = if name == "catalog.toml" { name } else { format!("ops/tensor/{name}") };
        spec.insert(path, fs::read_to_string(entry.path())?);
    }
    Ok(spec)
}

fn add_operator(name: &str, file: &str) -> [Spec; 2] {
    let mut before = excerpt(&[name]);
    before.retain(|path, _| stem(path) != name);
    let mut after = before.clone();
    after.insert(format!("ops/tensor/{name}.toml"), file.to_owned());
    [before, after]
}

fn add_to_convolutions(rows: &str) -> [Spec; 2] {
    let mut before = excerpt(&CONVOLUTIONS);
    let mut after = before.clone();
    for (path, text) in before.iter_mut().filter(|(path, _)| CONVOLUTIONS.contains(&stem(path))) {
        // Later drafts have widened these rows, so go back to those of 1.0.
        let blocks = text.split("\n\n").filter(|block| !block.contains("\nsince = "));
        *text = Vec::from_iter(blocks).join("\n\n");
        after.insert(path.clone(), format!("{text}\n{rows}"));
    }
    [before, after]
}

/// The catalog, the constants, `operators`, and every file whose name those quote. Eight whole
/// specifications would be slow to compile.
fn excerpt(operators: &[&str]) -> Spec {
    let is_root = |path: &str| {
        let name = stem(path);
        !path.contains('/') || ["const", "const_shape"].contains(&name) || operators.contains(&name)
    };
    let mut pending = Vec::from_iter(tosa_spec::FILES.iter().filter(|(path, _)| is_root(path)));
    let mut spec = Spec::new();
    while let Some(&(path, text)) = pending.pop() {
        if spec.insert(path.into(), text.replace("\r\n", "\n")).is_none() && path.contains('/') {
            let is_quoted = |path: &str| text.contains(&format!("\"{}\"", stem(path)));
            pending.extend(tosa_spec::FILES.iter().filter(|(path, _)| is_quoted(path)));
        }
    }
    spec
}

fn stem(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).trim_end_matches(".toml")
}

/// Writes the TOML into `directory/spec`, and the Rust beside it.
fn write(directory: &Path, spec: &Spec) -> Result<(), Box<dyn Error>> {
    // A file from an earlier build may be no part of this excerpt.
    if directory.exists() {
        fs::remove_dir_all(directory)?;
    }
    for (path, text) in spec {
        let path = directory.join("spec").join(path);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, text)?;
    }
    let files = Vec::from_iter(spec.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    // An excerpt leaves some sets unused, so its warnings mean nothing.
    tosa_codegen::Build::new(&files).write_to(directory)?;
    Ok(())
}
