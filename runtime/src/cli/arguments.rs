//! The commands and their options.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  tosa-check validate --target 1.0,pro_int,8k model.mlir
  tosa-check validate --target ethos-u55 model.pte
  tosa-check requires model.tosa
  tosa-check query conv2d input=i16
  tosa-check infer model.mlir --input batch=1 -o static.mlir
  tosa-check fix --target ethos-u55 model.mlir -o model.tosa

Exit status: 0 all passed, 1 a finding, 2 unreadable input or a wrong call.";

const TARGETS: &str = "\
A target is a comma list, in any order and letter case: a version (1.0, 1.1), profiles (pro_int,
pro_fp), extensions (int16, bf16, ...) or `all`, and a level (8k; none if left out).
A device, such as ethos-u55 or ethos-u85-512, is a whole target.

Examples:
  tosa-check validate --target 1.0,pro_int,int16,8k model.mlir
  tosa-check validate --target TOSA-1.0+FP --format sarif models/*.tosa > tosa.sarif
  tosa-check validate --target ethos-u55 --input batch=1 model.mlirbc
  tosa-check validate --target ethos-u55-128 --strict --max-ram 2MiB model.pte";

/// Checks whether a TOSA model fits a target, and says why not.
#[derive(Parser)]
#[command(name = "tosa-check", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Read the specification from this directory of TOML, in place of the one that is built in
    #[arg(long, value_name = "DIR", global = true, help_heading = "Tables")]
    pub spec: Option<PathBuf>,
    /// Lay this directory of TOML over the specification; may be repeated
    #[arg(long, value_name = "DIR", global = true, help_heading = "Tables")]
    pub overlay: Vec<PathBuf>,
}

// Deferred, so that a run builds the options of its own subcommand and of no other.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Report every fault that keeps a model from fitting a target
    #[command(after_help = TARGETS)]
    Validate(Validate),
    /// Print the least targets that a model passes, one a line
    #[command(
        after_help = "Example:\n  tosa-check validate --target \"$(tosa-check requires m.mlir | head -1)\" m.mlir"
    )]
    Requires(Requires),
    /// Show what an operator takes, and on which targets
    #[command(
        after_help = "Examples:\n  tosa-check query matmul\n  tosa-check query conv2d input=fp8e4m3 acc_t=fp32 --target 1.0,all"
    )]
    Query(Query),
    /// Rewrite a model so that it passes a target, and computes the same
    #[command(
        after_help = "It lists what it did. If something cannot be rewritten, it lists that with the reason and writes nothing.\n\nExamples:\n  tosa-check fix -t ethos-u55 --input batch=1 m.mlirbc -o m.tosa\n  tosa-check fix -t 1.0,all --narrow m.mlir -o m-1.0.mlir"
    )]
    Fix(Fix),
    /// Refine the unranked and `?` shapes of a model
    #[command(
        after_help = "Examples:\n  tosa-check infer m.mlir --input batch=1 -o static.mlir\n  tosa-check infer m.mlir --input %arg0=1x224x224x3 | tosa-check validate -"
    )]
    Infer(Rewrite),
    /// `fix` for a target of TOSA 1.0; by default the model's own, or else everything in 1.0
    #[command(
        after_help = "Examples:\n  tosa-check downgrade m.mlir -o m-1.0.mlir\n  tosa-check downgrade m.mlir --target 1.0,pro_fp,8k"
    )]
    Downgrade(Fix),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(tosa-check completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Models {
    /// MLIR text or bytecode, .tosa, .pte, .vgf or SPIR-V, told apart by content; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Take each chunk between `// -----` lines as a model
    #[arg(long)]
    pub split_input_file: bool,
    /// Accept, with a warning, the rows that LLVM shipped and the specification lacks
    #[arg(long)]
    pub allow_legacy_rows: bool,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Validate {
    /// What the model must fit [default: its tosa.target_env or tosa_spec, or else everything]
    #[arg(short, long, value_name = "T")]
    pub target: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: ReportFormat,
    /// List each check that needed a value which is unknown until the model runs
    #[arg(long)]
    pub list_skipped: bool,
    /// Fail a model that has a warning, an operation of another dialect, or an operator on the CPU
    #[arg(long)]
    pub strict: bool,
    /// Fail a .pte that Vela has compiled if it needs more RAM than this, as in 512KiB or 2MiB
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    pub max_ram: Option<u64>,
    #[command(flatten)]
    pub models: Models,
}

#[derive(Args)]
pub struct Requires {
    /// Give no target for a model that has a warning, or an operation of another dialect
    #[arg(long)]
    pub strict: bool,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
    #[command(flatten)]
    pub models: Models,
}

#[derive(Args)]
pub struct Query {
    /// The operator, such as conv2d
    pub op: String,
    /// Keep the rows in which an argument or a type variable has this type
    #[arg(value_name = "NAME=TYPE")]
    pub types: Vec<String>,
    /// Keep the rows that this target has
    #[arg(short, long, value_name = "T")]
    pub target: Option<String>,
    /// The form of the answer
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

#[derive(Args)]
pub struct Rewrite {
    /// MLIR text or bytecode, .tosa or SPIR-V, or with --part a .pte or .vgf; `-` is standard input
    pub file: PathBuf,
    /// Write here, all or nothing, and not to standard output: .tosa if it ends so, or else MLIR text
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// The model of a container, as `validate` names it
    #[arg(long, value_name = "NAME")]
    pub part: Option<String>,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Inputs {
    /// The shape of an input, by name (%arg0=1x8x?) or position (0=1x8x4); batch=N sets every leading `?`
    #[arg(short, long = "input", value_name = "NAME=SHAPE")]
    pub inputs: Vec<String>,
}

#[derive(Args)]
pub struct Fix {
    /// What the result must fit [default: the model's own, or else everything]
    #[arg(short, long, value_name = "T")]
    pub target: Option<String>,
    /// Make i64 into i32 and f64 into fp32, in the signature too, even where that may change a value
    #[arg(long)]
    pub narrow: bool,
    #[command(flatten)]
    pub rewrite: Rewrite,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum ReportFormat {
    #[default]
    Text,
    /// One line a model
    Json,
    /// SARIF 2.1.0
    Sarif,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}
