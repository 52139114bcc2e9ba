//! What is particular to `.tosa` files. Faults are made by changing bytes of a sound file.

use std::fs;

use tosa_compliance::{Checker, Report, Verdict};

use crate::excerpts::write;
use crate::support::{check, root};

fn classifier() -> Vec<u8> {
    fs::read(root().join("tests/fixtures/respelled/classifier.tosa")).unwrap()
}

/// The reports for each way to replace one occurrence of `old`.
fn with_each_replaced(old: &[u8], new: &[u8]) -> Vec<Report> {
    judged_by(&Checker::new(), old, new)
}

fn judged_by(checker: &Checker, old: &[u8], new: &[u8]) -> Vec<Report> {
    let bytes = classifier();
    let places = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(old));
    places
        .map(|at| checker.validate([&bytes[..at], new, &bytes[at + new.len()..]].concat()))
        .collect()
}

fn some_report_says(reports: &[Report], message: &str) -> bool {
    reports.iter().flat_map(Report::findings).any(|finding| finding.message().contains(message))
}

#[test]
fn a_finding_names_the_block_the_operator_and_the_tensor() {
    let report = Checker::new().target("1.0,pro_int").unwrap().validate(classifier());
    let table = report.findings().last().unwrap();
    assert_eq!(
        (table.op(), table.block(), table.operator_index()),
        (Some("table"), Some("main"), Some(14))
    );
    assert_eq!((table.tensor(), table.line()), (Some("TosaOutput_0"), None));
}

#[test]
fn a_version_that_the_tables_lack_is_refused() {
    let reports = with_each_replaced(&1i32.to_le_bytes(), &7i32.to_le_bytes());
    assert!(some_report_says(&reports, "it is for TOSA 7."));
    assert!(some_report_says(
        &with_each_replaced(&1i32.to_le_bytes(), &0i32.to_le_bytes()),
        "from before TOSA 1.0"
    ));
}

#[test]
fn an_operator_of_a_later_draft_is_called_that() {
    let codes = "format = 1\nflatbuffer.operators.yet_to_come = 250";
    let overlay = write(&[("spec.toml".to_owned(), codes.to_owned())].into());
    let checker = Checker::new().overlay(overlay.path()).unwrap();
    let run = check(&["query", "yet_to_come", "--overlay", overlay.path().to_str().unwrap()], "");
    assert!(run.status == 2 && run.stderr.contains("belongs to a later draft"), "{}", run.stderr);

    let reports = judged_by(&checker, &31u32.to_le_bytes(), &250u32.to_le_bytes());
    let finding = reports
        .iter()
        .flat_map(Report::findings)
        .find(|finding| finding.op() == Some("yet_to_come"))
        .unwrap();
    assert_eq!(
        finding.help(),
        Some("it belongs to a later draft of TOSA than these tables follow")
    );
}

#[test]
fn a_name_that_leads_nowhere_is_a_finding() {
    let reports = with_each_replaced(b"TosaOutput_0", b"TosaOutput_9");
    assert!(reports.iter().all(|report| report.verdict() == Verdict::Fail));
    assert!(some_report_says(&reports, "TosaOutput_9 is not among the block's tensors and shapes"));
    assert!(some_report_says(&reports, "TosaOutput_0 is used but never defined"));
}

#[test]
fn constants_are_decoded() {
    let reports = with_each_replaced(&1_518_500_250i32.to_le_bytes(), &(-5i32).to_le_bytes());
    assert!(some_report_says(&reports, "multipliers run from -5"));
}

#[test]
fn a_foreign_flatbuffer_is_refused() {
    assert!(some_report_says(&with_each_replaced(b"TOSA", b"TFL3"), "TFLite"));
}

#[test]
fn infer_writes_it_as_text() {
    let run = check(&["infer", "-"], classifier());
    assert_eq!(check(&["validate", "-"], run.stdout).status, 0, "{}", run.stderr);
}

/// A part of a FlatBuffer, for the files that no tool of today writes.
#[derive(Clone)]
enum Part {
    Number(u32),
    Text(String),
    /// How many entries a vector has, and their bytes.
    Data(usize, Vec<u8>),
    List(Vec<Part>),
    Table(Vec<(usize, Part)>),
}

impl Part {
    fn file(self) -> Vec<u8> {
        let mut file = b"\0\0\0\0TOSA".to_vec();
        self.write(0, &mut file);
        file
    }

    /// Fills the four bytes at `slot`, and appends what they point to.
    fn write(&self, slot: usize, file: &mut Vec<u8>) {
        let word = |value: usize| (value as u32).to_le_bytes();
        file.resize(file.len().next_multiple_of(4), 0);
        let start = file.len();
        let (value, inner): (usize, Vec<&Part>) = match self {
            Self::Number(number) => (*number as usize, Vec::new()),
            Self::Text(text) => {
                file.extend([&word(text.len()), text.as_bytes(), &[0]].concat());
                (start - slot, Vec::new())
            }
            Self::Data(count, bytes) => {
                file.extend([&word(*count), &bytes[..]].concat());
                (start - slot, Vec::new())
            }
            Self::List(items) => {
                file.extend(word(items.len()));
                (start - slot, items.iter().collect())
            }
            Self::Table(fields) => {
                let mut vtable = [24, 4 + 4 * fields.len() as u16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
                (fields.iter().zip(1..)).for_each(|((at, _), place)| vtable[2 + at] = 4 * place);
                file.extend(vtable.iter().flat_map(|entry| entry.to_le_bytes()).chain(word(24)));
                (start + 24 - slot, fields.iter().map(|(_, field)| field).collect())
            }
        };
        file[slot..slot + 4].copy_from_slice(&word(value));
        let first = file.len();
        file.resize(first + 4 * inner.len(), 0);
        inner.iter().enumerate().for_each(|(index, part)| part.write(first + 4 * index, file));
    }
}

fn text(text: &str) -> Part {
    Part::Text(text.to_owned())
}

fn names(names: &[&str]) -> Part {
    Part::List(names.iter().map(|name| text(name)).collect())
}

fn tensor(name: &str, ty: u32, length: i32, data: &[u8]) -> Part {
    let (shape, data) = (length.to_le_bytes().to_vec(), Part::Data(data.len(), data.to_vec()));
    Part::Table(vec![(0, text(name)), (1, Part::Data(1, shape)), (2, Part::Number(ty)), (3, data)])
}

/// With `fields`, it has its own attribute table.
fn operator(code: u32, fields: Option<&[&str]>, inputs: &[&str], output: &str) -> Part {
    let mut all = vec![(0, Part::Number(code)), (3, names(inputs)), (4, names(&[output]))];
    if let Some(fields) = fields {
        let table = Part::Table(fields.iter().map(|field| text(field)).enumerate().collect());
        all.extend([(1, Part::Number(code)), (2, table)]);
    }
    Part::Table(all)
}

/// Its output is `y`.
fn block(name: &str, operators: Vec<Part>, tensors: Vec<Part>, inputs: &[&str]) -> Part {
    let fields =
        [text(name), Part::List(operators), Part::List(tensors), names(inputs), names(&["y"])];
    Part::Table(fields.into_iter().enumerate().collect())
}

fn model(version: &[u32], blocks: Vec<Part>) -> Vec<u8> {
    let version = Part::Table(version.iter().map(|it| Part::Number(*it)).enumerate().collect());
    let region = Part::Table(vec![(0, text("main")), (1, Part::List(blocks))]);
    Part::Table(vec![(0, version), (1, Part::List(vec![region]))]).file()
}

const DRAFT: &[u32] = &[1, 0, 0, 1];
const RELEASE: &[u32] = &[1, 0, 0, 0];
const ADD: u32 = 15;
const CONST: u32 = 67;
const IDENTITY: u32 = 68;
const COND_IF: u32 = 70;

#[test]
fn a_file_in_an_old_schema_is_called_that() {
    let cause = |file: &[u8]| {
        let report = Checker::new().validate(file);
        (report.verdict() == Verdict::Unreadable).then(|| report.findings()[0].message().to_owned())
    };
    let is_old = |file: &[u8]| cause(file).is_some_and(|cause| cause.contains("from before"));
    let sum = |version, code, fields| {
        let tensors = vec![tensor("x", 5, 4, &[]), tensor("y", 5, 4, &[])];
        model(
            version,
            vec![block("main", vec![operator(code, fields, &["x", "x"], "y")], tensors, &["x"])],
        )
    };
    assert_eq!(cause(&sum(DRAFT, ADD, Some(&[]))), None);
    assert_eq!(cause(&sum(RELEASE, ADD, None)), None);
    assert!(is_old(&sum(DRAFT, ADD - 1, None)));
    assert!(is_old(&sum(&[0, 80, 0, 0], ADD - 1, None)));
    let mut unversioned = sum(&[], ADD - 1, None);
    assert!(is_old(&unversioned));
    unversioned[4..8].fill(0);
    assert!(cause(&unversioned).unwrap().contains("lacks the identifier"));

    // Sixteen floats of four bytes, which were type 8 and are type 7.
    let constant = |ty| {
        let (operators, data) = (vec![operator(CONST, Some(&[]), &[], "y")], [0; 64]);
        model(DRAFT, vec![block("main", operators, vec![tensor("y", ty, 16, &data)], &[])])
    };
    assert_eq!(cause(&constant(7)), None);
    assert!(is_old(&constant(8)));
}

/// Branches inside branches, in the last of which an identity reads the tensor `innermost`.
fn nested_branches(depth: usize, innermost: &str) -> Vec<u8> {
    let blocks = (0..=depth).map(|level| {
        let mut tensors = vec![tensor("x", 1, 1, &[]), tensor("y", 1, 1, &[])];
        tensors.extend((level == 0).then(|| tensor("outer", 1, 1, &[])));
        let next = format!("b{}", level + 1);
        let only = match level < depth {
            true => operator(COND_IF, Some(&[&next, &next]), &["x", "x"], "y"),
            false => operator(IDENTITY, Some(&[]), &[innermost], "y"),
        };
        block(&format!("b{level}"), vec![only], tensors, &["x"])
    });
    model(RELEASE, blocks.collect())
}

#[test]
fn the_deepest_graphs_fit_a_small_stack() {
    let check = || Checker::new().validate(nested_branches(250, "x")).verdict();
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap();
    assert_eq!(thread.join().unwrap(), Verdict::Pass);
}

#[test]
fn a_graph_that_uses_an_outer_tensor_is_told_so() {
    let report = Checker::new().validate(nested_branches(2, "outer"));
    assert!(some_report_says(&[report], "outer is defined outside this graph"));
}
