//! What must hold for any input. The property tests and the fuzzers both run these.

use tosa_compliance::{Checker, ModelFormat, Report, Verdict};

/// Checking ends without a panic, and the commands agree with each other.
pub fn model(bytes: &[u8]) {
    let report = Checker::new().list_skipped(true).validate(bytes);
    if report.verdict() == Verdict::Unreadable {
        assert!(report.findings().len() == 1 || report.parts().len() > 1);
        return;
    }
    if let Some(target) = report.passes_with() {
        assert_eq!(verdict(bytes, target), Verdict::Pass, "the help names {target}");
    }
    let least = Checker::new().requires(bytes).unwrap_or_default();
    // The delegates of a program may be compiled for different boards, and no one target runs both.
    let is_mixed =
        report.compiled_for().is_none() && report.parts().iter().any(|it| it.memory().is_some());
    assert!(
        report.verdict() == Verdict::Fail || !least.is_empty() || is_mixed,
        "it passes, but requires nothing"
    );
    for target in least {
        assert_eq!(verdict(bytes, &target), Verdict::Pass, "`requires` names {target}");
    }
    if let Some(ram) = report.placements().filter_map(|it| it.ram).map(|it| it.total).max() {
        let within = |budget| Checker::new().max_ram(budget).validate(bytes).verdict();
        assert_eq!(within(ram), report.verdict(), "it needs {ram} bytes");
        assert!(ram.checked_sub(1).is_none_or(|less| within(less) == Verdict::Fail));
    }
    let checker = Checker::new().input("batch=2").expect("it is an input shape");
    match checker.infer(bytes, &[]) {
        Ok(refined) => {
            let (written, in_memory) = (Checker::new().validate(&refined), checker.validate(bytes));
            // `infer` also upgrades a model from before TOSA 1.0.
            let is_old = report.findings().iter().any(|it| it.rule() == "older-form");
            assert!(is_old || written.verdict() == in_memory.verdict(), "`infer` wrote {written}");
            let again = Checker::new().infer(&refined, &[]).ok();
            assert!(again == Some(refined), "`infer` did not settle");
        }
        Err(report) => assert_is_no_fault_of_ours(&report),
    }
    match Checker::new().downgrade(bytes) {
        Ok(older) => {
            assert_eq!(verdict(&older, "1.0,all"), Verdict::Pass, "`downgrade` left a fault")
        }
        Err(report) => assert_is_no_fault_of_ours(&report),
    }
}

/// What `fix` writes, in either format, passes its target, and `fix` leaves that as it is.
pub fn fix(bytes: &[u8]) {
    for target in ["1.0,all", "ethos-u55"] {
        let checker = Checker::new().target(target).expect("it is a target").narrow(true);
        for format in [ModelFormat::Mlir, ModelFormat::Tosa] {
            match checker.fix(bytes, format) {
                Ok(fixed) => {
                    let report = checker.validate(&fixed.bytes);
                    assert_eq!(report.verdict(), Verdict::Pass, "`fix` wrote {report}");
                    let again = checker.fix(&fixed.bytes, format).map(|again| again.bytes);
                    assert!(again.ok() == Some(fixed.bytes), "`fix` did not settle for {target}");
                }
                Err(report) => assert_is_no_fault_of_ours(&report),
            }
        }
    }
}

/// A rewrite may refuse a model, but not its own work.
fn assert_is_no_fault_of_ours(report: &Report) {
    // A finding may start with a name from the input, but the reason for a refusal does not.
    let ours = ["the rewritten model fails its own check", "this text would have to change in two"];
    let refusals = report.findings().iter().filter(|_| report.verdict() == Verdict::Unreadable);
    let mut messages = refusals.map(|finding| finding.message());
    assert!(!messages.any(|it| ours.iter().any(|start| it.starts_with(start))), "{report}");
}

fn verdict(bytes: &[u8], target: &str) -> Verdict {
    Checker::new()
        .target(target)
        .expect("a target that was printed can be read")
        .validate(bytes)
        .verdict()
}

const CATALOG: &str = r#"
format = 1
versions."1.0" = {}
profiles.base = {}
levels.none.limits = { MAX_RANK = 6, MAX_LOG2_SIZE = 31 }
types.bool = { class = "bool", bits = 1 }
types.i32 = { class = "integer", bits = 32 }
types.size = { class = "shape", bits = 64 }
enums.mode.values = { UP = { number = 1 }, DOWN = { number = 2 } }
"#;

const OPERATOR: &str = r#"
types.columns = ["T"]
supports = [{ all_of = ["base"], tuples = [["i32"]] }]
inputs.x = { type = "T", shape = ["N", "C"] }
inputs.zp = { type = "T", shape = [1] }
inputs.pad = { type = "shape", holds = ["top", "left"] }
inputs.rest = { type = "any", list = true }
attributes.flag = { type = "bool" }
attributes.mode = { type = "mode" }
attributes.body = { type = "graph", takes = "rest" }
outputs.y = { type = "T", shape = "value" }
"#;

/// Compiles three lines of text as a condition, a message and a shape. Returns whether they are
/// sound; either way there is no panic, which Rust that does not parse would cause.
pub fn rule(text: &str, directory: &std::path::Path) -> bool {
    let mut lines =
        text.lines().map(|line| format!("\"{}\"", line.replace('\\', "\\\\").replace('"', "\\\"")));
    let [require, message, value] =
        ["\"true\"", "\"\"", "\"shape(x)\""].map(|default| lines.next().unwrap_or(default.into()));
    let operator = format!(
        "{OPERATOR}equations.value = {value}\nrules = [{{ id = \"r\", require = {require}, message = {message} }}]"
    );
    tosa_codegen::Build::new(&[("spec.toml", CATALOG), ("ops/op.toml", &operator)])
        .write_to(directory)
        .is_ok()
}
