//! A scratch directory with two copies of the fixture: `old/` and `old.xml`, `new/` and `new.xml`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use walkdir::WalkDir;

pub const XML: &str = include_str!("fixture/tosa.xml");
pub const CATALOG: &str = "new/spec.toml";
pub const PAIR: &str = "new/shared/pair.toml";
pub const BLEND: &str = "new/ops/filter/blend.toml";
pub const SMEAR: &str = "new/ops/filter/smear.toml";
pub const BUNDLE: &str = "new/ops/flow/bundle.toml";

pub struct Toy(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Toy {
    pub fn new() -> Self {
        let toy = Self(TempDir::new().unwrap());
        let spec = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/drift/fixture/spec"));
        for side in ["old", "new"] {
            toy.write(&format!("{side}.xml"), XML);
            spec.iter().for_each(|(path, text)| toy.write(&format!("{side}/{path}"), text));
        }
        toy
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    /// Replaces the first `from`.
    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no `{from}`");
        self.write(path, text.replacen(from, to, 1));
        self
    }

    /// Removes the text from the first `start` up to and with the next `end`.
    pub fn cut(&self, path: &str, start: &str, end: &str) -> &Self {
        let text = self.read(path);
        let (before, rest) = text.split_once(start).unwrap();
        self.write(path, before.to_owned() + rest.split_once(end).unwrap().1);
        self
    }

    pub fn files(&self, directory: &str) -> BTreeMap<String, String> {
        files(&self.path(directory))
    }

    /// Runs `tosa-codegen` with the words of `line`.
    pub fn run(&self, line: &str) -> Run {
        self.execute(env!("CARGO_BIN_EXE_tosa-codegen"), line)
    }

    pub fn git(&self, line: &str) {
        let run =
            self.execute("git", &format!("-c user.name=t -c user.email=t@example.org {line}"));
        assert_eq!(run.status, 0, "{run:?}");
    }

    fn execute(&self, program: &str, line: &str) -> Run {
        let mut command = Command::new(program);
        // Under a git hook, these would point git at the real repository.
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("GIT_")) {
            command.env_remove(name);
        }
        command.env("NO_COLOR", "1").current_dir(self.0.path()).args(line.split(' '));
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("no signal ends it");
        Run { status, out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn assert_same(&self, sides: &str) {
        let run = self.run(&format!("diff {sides}"));
        assert_eq!((run.status, run.out.as_str(), run.err.as_str()), (0, "", ""));
    }

    #[track_caller]
    pub fn assert_refused(&self, line: &str, cause: &str) {
        let run = self.run(line);
        assert!(
            run.status == 2 && run.out.is_empty() && run.err.contains(cause),
            "{cause}: {run:?}"
        );
    }
}

fn files(root: &Path) -> BTreeMap<String, String> {
    let paths = WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    let entry = |path: PathBuf| {
        let name = path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
        (name, fs::read_to_string(path).unwrap())
    };
    paths.filter(|path| path.is_file()).map(entry).collect()
}
