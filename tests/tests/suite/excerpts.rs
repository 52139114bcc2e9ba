//! Parts of the specification from before and after each change in `fixtures/replays`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use tempfile::TempDir;
use tosa_compliance::Checker;

use crate::support::root;

/// TOML text by path.
type Files = BTreeMap<String, String>;

const CONVOLUTIONS: [&str; 4] = ["conv2d", "conv3d", "depthwise_conv2d", "transpose_conv2d"];

/// TOSA 1.1 adds `avg_pool2d_adaptive`.
pub static AVG_POOL2D_ADAPTIVE: LazyLock<Replay> =
    LazyLock::new(|| Replay::new("avg_pool2d_adaptive", add_operator));
/// TOSA 1.1 lets the convolutions of fp8 accumulate in fp32.
pub static FP32_ACCUMULATOR: LazyLock<Replay> =
    LazyLock::new(|| Replay::new("fp32_accumulator", |_, rows| add_to_convolutions(rows)));
/// TOSA 1.1 adds `matmul_t`.
pub static MATMUL_T: LazyLock<Replay> = LazyLock::new(|| Replay::new("matmul_t", add_operator));
/// An operator that no Rust in the workspace knows of.
pub static SQUEEZE_PAIRS: LazyLock<Replay> =
    LazyLock::new(|| Replay::new("squeeze_pairs", add_operator));
/// Made-up operators with what a later draft may bring.
pub static NEXT_DRAFT: LazyLock<Spec> = LazyLock::new(|| Spec::new(next_draft()));

/// One state of the specification.
pub struct Spec {
    files: Files,
    pub checker: Checker,
}

impl Spec {
    pub fn new(files: Files) -> Self {
        Self { checker: Checker::new().spec(write(&files).path()).unwrap(), files }
    }

    pub fn directory(&self) -> TempDir {
        write(&self.files)
    }
}

/// One change, and MLIR text that needs it.
pub struct Replay {
    pub before: Spec,
    pub after: Spec,
    pub model: String,
}

impl Replay {
    /// A change is kept as it was made, so that later edits to `spec/` leave its diff alone.
    fn new(name: &str, apply: fn(&str, &str) -> [Files; 2]) -> Self {
        let read = |suffix: &str| fs::read_to_string(fixture(name).with_extension(suffix)).unwrap();
        let [before, after] = apply(name, &read("toml")).map(Spec::new);
        Self { before, after, model: read("mlir") }
    }
}

fn fixture(name: &str) -> PathBuf {
    root().join("tests/fixtures/replays").join(name)
}

fn next_draft() -> Files {
    let mut spec = excerpt(&[]);
    spec.insert("variants.toml".into(), "variants.extension = [\"runs\"]".into());
    for entry in fs::read_dir(fixture("next_draft")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = if name == "catalog.toml" { name } else { format!("ops/tensor/{name}") };
        spec.insert(path, fs::read_to_string(entry.path()).unwrap());
    }
    spec
}

fn add_operator(name: &str, file: &str) -> [Files; 2] {
    // The specification may have renamed the operator since, so its own text tells what it uses.
    let quoted = Vec::from_iter(file.split('"').skip(1).step_by(2));
    let mut before = excerpt(&quoted);
    before.retain(|path, _| stem(path) != name);
    let mut after = before.clone();
    after.insert(format!("ops/tensor/{name}.toml"), file.to_owned());
    [before, after]
}

fn add_to_convolutions(rows: &str) -> [Files; 2] {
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

/// The catalog, the constants, `operators`, and every file whose name those quote. Other files
/// may name an operator that a replay takes away.
fn excerpt(operators: &[&str]) -> Files {
    let is_root = |path: &str| {
        let name = stem(path);
        !path.contains('/')
            || ["const", "const_shape"].contains(&name)
            || operators.contains(&name)
                && (path.starts_with("ops/") || path.starts_with("shared/"))
    };
    let mut pending = Vec::from_iter(tosa_spec::FILES.iter().filter(|(path, _)| is_root(path)));
    let mut spec = Files::new();
    while let Some(&(path, text)) = pending.pop() {
        if spec.insert(path.into(), text.replace("\r\n", "\n")).is_none() && path.contains('/') {
            let is_quoted = |path: &str| {
                !path.starts_with("devices/") && text.contains(&format!("\"{}\"", stem(path)))
            };
            pending.extend(tosa_spec::FILES.iter().filter(|(path, _)| is_quoted(path)));
        }
    }
    spec
}

fn stem(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).trim_end_matches(".toml")
}

pub fn write(files: &Files) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = directory.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}
