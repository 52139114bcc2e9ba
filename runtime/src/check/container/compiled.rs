//! Holds a program that Vela has compiled to its target, and a method to a budget of RAM.

use tosa_tables::Kind;
use tosa_tables::tables::{Configuration, Tables, Target};

use crate::read::container::ethos_u::Program;
use crate::report::diagnostic::Diagnostic;
use crate::report::location::Nowhere;
use crate::report::{Contents, Memory, Ram};
use crate::{Checker, Report};

/// The configurations on which the NPU's driver will run it. Only an overlay adds a second.
pub fn targets(
    tables: &Tables,
    Program { product, macs, .. }: Program,
) -> impl Iterator<Item = (Target, &'static Configuration)> {
    tables
        .configuration_targets()
        .filter(move |(_, one)| (one.product, one.macs) == (product, macs))
}

pub fn report(checker: &Checker, program: Program) -> Report {
    let Program { product, macs, scratch, persistent, constants } = program;
    let fitting = || targets(checker.tables, program);
    let Some(first) = fitting().next() else {
        let message = format!(
            "this delegate was compiled for an Ethos-U of product {product} with {macs} MACs, \
             which is no configuration of these tables"
        );
        return checker.refusal(Diagnostic::unreadable(None, message));
    };
    let target = checker.own_target().unwrap_or(first.0);
    let fit = fitting()
        .find(|(sized, _)| [*sized, Target { configuration: None, ..*sized }].contains(&target));
    let (compiled_for, target_name) = (fit.unwrap_or(first).1.name, checker.text_of(target));
    let mismatch = fit.is_none().then(|| {
        let message = format!("it was compiled for {compiled_for}, not for {target_name}");
        let help =
            match checker.tables.device_of(&target).filter(|it| !it.configurations.is_empty()) {
                Some(_) => {
                    "the driver refuses it, with \"NPU config mismatch\"; export it again with the \
                 board's configuration as the `target` of `EthosUCompileSpec`"
                }
                None => "no TOSA is left in it; check the .tosa files that Vela was given",
            };
        Diagnostic::of_model(Kind::Device, "compiled-for", message).help(help)
    });
    let contents = Contents {
        target: Some(target_name),
        compiled_for: Some(compiled_for),
        memory: Some(Memory { scratch, constants, persistent }),
        ..checker.contents()
    };
    Report::new(contents, Vec::from_iter(mismatch), &mut Nowhere)
}

/// ExecuTorch frees a delegate's scratch memory after each call, so only the largest counts.
pub fn ram(delegates: impl Iterator<Item = Memory> + Clone, planned: u64) -> Ram {
    let scratch = delegates.clone().map(|memory| memory.scratch).max().unwrap_or(0);
    let persistent = delegates.map(|memory| memory.persistent).fold(0, u64::saturating_add);
    let total = scratch.saturating_add(persistent).saturating_add(planned);
    Ram { total, scratch, persistent, planned }
}

pub fn over_budget(method: &str, ram: Ram, budget: u64) -> Option<Diagnostic> {
    (ram.total > budget).then(|| {
        let (total, parts) = (ram.total, ram.parts());
        let message =
            format!("{method} needs {total} bytes of RAM ({parts}); the budget is {budget}");
        let help = if ram.planned > ram.scratch {
            "the planned buffers hold the inputs, the outputs and what the CPU computes; move \
             operators to the NPU, or take quantized inputs and outputs"
        } else {
            "Vela's `--optimise Size` gives less scratch memory, at some cost in speed"
        };
        Diagnostic::of_model(Kind::Device, "max-ram", message).help(help)
    })
}

/// The refusal of a budget of RAM for a model that Vela has not compiled.
pub fn not_compiled() -> Diagnostic {
    let message = "--max-ram needs a compiled program, and this model is not compiled: its memory \
                   depends on the compiler's schedule";
    Diagnostic::unreadable(None, message)
        .help("export it with ExecuTorch's `EthosUPartitioner`, and check that .pte file")
}
