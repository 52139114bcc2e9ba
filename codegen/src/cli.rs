//! The `tosa-codegen` command line.

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use annotate_snippets::Renderer;
use clap::{Args, Parser, Subcommand};

use crate::diagnostic::Severity;
use crate::model::{LlvmFormat, Model};
use crate::source::Sources;
use crate::upstream::diff;
use crate::upstream::import::Import;
use crate::{check, emit, export, output, variants};

/// Checks the TOSA specification's TOML and generates everything else from it.
#[derive(Parser)]
#[command(
    name = "tosa-codegen",
    version,
    after_help = "Exit status: 0 all is well, 1 a mistake or a difference, 2 unreadable input or a wrong call."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report every mistake and warning in the TOML
    Check(Spec),
    /// Refresh the committed copy of the generated Rust, and the schema
    Generate {
        #[command(flatten)]
        spec: Spec,
        /// Where the Rust goes [default: generated/committed, beside the spec directory]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Write nothing; fail if the copy is stale
        #[arg(long)]
        check: bool,
    },
    /// Print the specification in another form
    Export {
        format: export::Format,
        #[command(flatten)]
        spec: Spec,
        /// Only what this device has
        #[arg(
            long,
            short,
            visible_alias = "device",
            value_name = "DEVICE",
            conflicts_with = "lit"
        )]
        target: Option<String>,
        /// For `llvm`: the release of LLVM to write for [default: the newest]
        #[arg(long, value_name = "RELEASE")]
        llvm: Option<u32>,
        #[command(flatten)]
        tests: Tests,
    },
    /// Tell what a change to the specification means
    Diff {
        /// A spec directory, a tosa.xml, a git revision, or a device
        old: PathBuf,
        /// Likewise
        new: PathBuf,
        /// The form of the report
        #[arg(long, default_value = "text")]
        format: diff::Format,
        #[command(flatten, next_help_heading = "Where two devices are described")]
        spec: Spec,
    },
    /// Bring the TOML up to a tosa.xml, keeping its comments and rules
    Import {
        /// Arm's tosa.xml
        tosa_xml: PathBuf,
        /// The specification's directory; it may be empty or not exist
        #[arg(long, value_name = "DIR", default_value = "spec")]
        spec: PathBuf,
    },
}

#[derive(Args)]
struct Spec {
    /// The specification's directory [default: ./spec if there is one, or else the built-in copy]
    #[arg(long, value_name = "DIR")]
    spec: Option<PathBuf>,
    /// A directory to lay over it; may be repeated
    #[arg(long, value_name = "DIR")]
    overlay: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "For `tests`")]
struct Tests {
    /// The directory to write them to
    #[arg(long, value_name = "DIR", required_if_eq("format", "tests"))]
    out: Option<PathBuf>,
    /// Only those of this operator; may be repeated, or a comma list
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "out")]
    op: Vec<String>,
    /// Write them for LLVM's test runner, with each rule, type and requirement once
    #[arg(long, requires = "out")]
    lit: bool,
    /// With --lit, write every model on every target
    #[arg(long, requires = "lit")]
    exhaustive: bool,
}

/// Whether all is well, or why the command could not run.
type Outcome = Result<bool, Box<dyn Error>>;

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(spec) => check(&spec),
        Command::Generate { spec, out, check } => generate(&spec, out, check),
        Command::Export { format, spec, target, llvm, tests } => {
            export(&spec, format, target, llvm, &tests)
        }
        Command::Diff { old, new, format, spec } => diff(&old, &new, format, &spec),
        Command::Import { tosa_xml, spec } => import(&tosa_xml, &spec),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            // The message may quote the input.
            let lines: Vec<String> = error.to_string().lines().map(diff::printable).collect();
            anstream::eprintln!("error: {}", lines.join("\n"));
            ExitCode::from(2)
        }
    }
}

impl Spec {
    /// `None` for the specification that is built in.
    fn directory(&self) -> Option<&Path> {
        let nearby = Path::new("spec").canonicalize().ok().filter(|path| path.is_dir());
        // A vendor may call an overlay `spec`.
        let is_overlay =
            |path| self.overlay.iter().any(|one| one.canonicalize().ok().as_ref() == Some(path));
        self.spec
            .as_deref()
            .or(nearby.as_ref().filter(|path| !is_overlay(*path)).map(|_| Path::new("spec")))
    }

    fn sources(&self) -> io::Result<Sources> {
        Sources::read(tosa_spec::FILES, self.directory(), &self.overlay)
    }

    /// Prints the diagnostics. Returns the model if there is no error, and the count of warnings.
    fn load(&self) -> io::Result<(Option<Model>, usize)> {
        let sources = self.sources()?;
        let (model, diagnostics) = check::check(&sources);
        let (errors, warnings) =
            (diagnostics.count(Severity::Error), diagnostics.count(Severity::Warning));
        if !diagnostics.is_empty() {
            anstream::eprintln!(
                "{}errors: {errors}, warnings: {warnings}",
                diagnostics.render(&sources, &Renderer::styled())
            );
        }
        Ok((model, warnings))
    }
}

fn check(spec: &Spec) -> Outcome {
    let (Some(model), 0) = spec.load()? else { return Ok(false) };
    let rows: usize = model.operators.iter().map(|operator| operator.rows.len()).sum();
    print(&format!("{} operators and {rows} rows, no mistakes\n", model.operators.len()))
}

fn generate(spec: &Spec, out: Option<PathBuf>, check_only: bool) -> Outcome {
    let is_base = spec.overlay.is_empty();
    let beside = spec.directory().filter(|_| is_base).map(|base| base.with_file_name("generated"));
    let problem = if is_base {
        "there is no spec directory here; give --out"
    } else {
        "--overlay needs --out"
    };
    let out = out.or(beside.map(|generated| generated.join("committed"))).ok_or(problem)?;
    let (Some(model), _) = spec.load()? else { return Ok(false) };
    let mut files = emit::files(&model, is_base);
    if is_base {
        files.insert("sources.rs".into(), emit::sources::file(&spec.sources()?));
    }
    let record = if is_base { variants::extended(&model, &spec.sources()?) } else { None };
    let mut stale = output::rust_changes(&out, &files)?;
    let changed = stale.len();
    // A directory that has a schema keeps it fresh, since it lists the catalog's names.
    let schema = export::schema::render(&model);
    let schema_path = spec.directory().filter(|_| is_base).map(|base| base.join("schema.json"));
    let is_stale = |path: &PathBuf| {
        fs::read_to_string(path).is_ok_and(|text| text.replace("\r\n", "\n") != schema)
    };
    stale.extend(schema_path.filter(is_stale).map(|path| (path, Some(schema.as_str()))));
    stale.extend(record.iter().map(|(path, text)| (path.clone(), Some(text.as_str()))));
    if !check_only {
        output::write_together(&stale)?;
        if let Some((path, _)) = &record {
            print(&format!("{}: recorded the values of the added variants\n", path.display()))?;
        }
        return print(&format!("{}: {changed} of {} files changed\n", out.display(), files.len()));
    }
    for (path, _) in &stale {
        anstream::eprintln!("stale: {}", path.display());
    }
    if !stale.is_empty() {
        anstream::eprintln!("help: refresh with `{}`", emit::REFRESH);
    }
    Ok(stale.is_empty())
}

fn export(
    spec: &Spec,
    format: export::Format,
    device: Option<String>,
    release: Option<u32>,
    tests: &Tests,
) -> Outcome {
    if release.is_some() && format != export::Format::Llvm {
        return Err("--llvm is only for `export llvm`".into());
    }
    let (Some(mut model), _) = spec.load()? else { return Ok(false) };
    if let Some(word) = device {
        model.keep_only_device(model.device_called(&word)?);
    }
    let llvm = export::llvm::release(&model, release)?;
    match (export::render(&model, llvm, format), &tests.out) {
        (Some(text), None) => print(&text),
        (None, Some(out)) => export_tests(&model, llvm, out, tests),
        _ => Err("--out is only for `export tests`; the other exports are printed".into()),
    }
}

fn export_tests(model: &Model, llvm: &LlvmFormat, out: &Path, options: &Tests) -> Outcome {
    let operators = export::tests::select(model, &options.op)?;
    let tests = match options.lit {
        true => export::tests::lit::render(model, llvm, &operators, options.exhaustive),
        false => export::tests::render(model, &operators),
    };
    output::write_together(&output::changes(out, &tests.files)?)?;
    tests.gaps.iter().for_each(|gap| anstream::eprintln!("warning: {gap}"));
    print(&format!("{}: {} models and {} verdicts\n", out.display(), tests.models, tests.verdicts))
}

fn diff(old: &Path, new: &Path, format: diff::Format, spec: &Spec) -> Outcome {
    // A path wins over a device of the same name, and a device over a revision.
    let is_spec_given = spec.spec.is_some() || !spec.overlay.is_empty();
    let devices = if old.exists() || new.exists() {
        None
    } else {
        // Two revisions can be compared while the working copy has mistakes.
        diff::read_devices([old, new], &spec.sources()?).transpose()
    };
    let [before, after] = match devices {
        Some(Ok(devices)) => devices,
        Some(Err(error)) => {
            diff::read_pair(old, new).ok().filter(|_| !is_spec_given).ok_or(error)?
        }
        None if is_spec_given => {
            return Err("--spec and --overlay are for comparing two devices".into());
        }
        None => diff::read_pair(old, new)?,
    };
    let changes = diff::compare(&before, &after);
    let (old, new) = (&old.to_string_lossy(), &new.to_string_lossy());
    print(&diff::Report { old, new, changes: &changes }.render(format))?;
    Ok(changes.is_empty())
}

fn import(xml: &Path, spec: &Path) -> Outcome {
    let import = Import::plan(xml, spec)?;
    import.write()?;
    for file in &import.files {
        print(&format!("{} {}\n", file.verb(), diff::printable(&file.path.to_string_lossy())))?;
    }
    anstream::eprint!("{}", import.diagnostics);
    for (label, lines) in [("note", &import.remarks.notes), ("to do", &import.remarks.to_do)] {
        lines.iter().for_each(|line| anstream::eprintln!("{label}: {}", diff::printable(line)));
    }
    match import.remaining.as_deref() {
        None => anstream::eprintln!("to do: mend the errors above"),
        Some([]) if import.files.is_empty() => _ = print("already in step with the XML\n")?,
        Some([]) => {}
        Some(changes) => {
            let (old, new) = (&spec.to_string_lossy(), &xml.to_string_lossy());
            let report = diff::Report { old, new, changes }.render(diff::Format::Text);
            anstream::eprint!("to do: make these changes by hand\n\n{report}");
        }
    }
    Ok(import.is_complete())
}

/// A reader that stops early, as `head` does, is no error.
fn print(text: &str) -> Outcome {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(true),
    }
}
