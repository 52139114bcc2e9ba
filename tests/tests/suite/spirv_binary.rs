//! Binary SPIR-V modules: what Arm's converter writes, and what it does not.

use tosa_compliance::{Checker, Report, Verdict};

use crate::containers::fixture;

const NULL: u32 = 46;
const COMPOSITE: u32 = 44;
const REPLICATE: u32 = 4461;
const INTDIV: u32 = 19;
const REVERSE: u32 = 57;

/// Writes a module of `i32` tensors. An id is the number of its instruction.
struct Module {
    words: Vec<u32>,
    count: u32,
    tosa: u32,
    int: u32,
}

impl Module {
    fn new() -> Self {
        let words = vec![0x0723_0203, 0x0001_0600, 0, 1 << 20, 0];
        let mut module = Self { words, count: 0, tosa: 0, int: 0 };
        module.tosa = module.import("TOSA.001000.1");
        module.int = module.add(21, &[], &[32, 0]);
        module
    }

    fn emit(&mut self, opcode: u32, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | opcode);
        self.words.extend(operands);
    }

    fn add(&mut self, opcode: u32, ty: &[u32], operands: &[u32]) -> u32 {
        self.count += 1;
        self.emit(opcode, &[ty, &[self.count], operands].concat());
        self.count
    }

    fn import(&mut self, name: &str) -> u32 {
        let padded = format!("{name}\0\0\0\0").into_bytes();
        self.add(
            11,
            &[],
            &Vec::from_iter(padded.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it))),
        )
    }

    fn number(&mut self, value: u32) -> u32 {
        self.add(43, &[self.int], &[value])
    }

    fn tensor(&mut self, dims: &[u32]) -> u32 {
        let rank = self.number(dims.len() as u32);
        let array = self.add(28, &[], &[self.int, rank]);
        let sizes = Vec::from_iter(dims.iter().map(|size| self.number(*size)));
        let shape = self.add(COMPOSITE, &[array], &sizes);
        self.add(4163, &[], &[self.int, rank, shape])
    }

    /// A graph of one instruction, whose operands `operands` makes of the input. Returns its result.
    fn graph(&mut self, ty: u32, set: u32, number: u32, operands: impl Fn(u32) -> Vec<u32>) -> u32 {
        let (signature, zero) = (self.add(4190, &[], &[1, ty, ty]), self.number(0));
        self.add(4183, &[signature], &[]);
        let input = self.add(4184, &[ty], &[zero]);
        let result = self.add(12, &[ty], &[vec![set, number], operands(input)].concat());
        self.emit(4185, &[result, zero]);
        self.emit(4186, &[]);
        result
    }

    fn divide(mut self, ty: u32, divisor: u32) -> Report {
        self.graph(ty, self.tosa, INTDIV, |input| vec![input, divisor]);
        self.validate()
    }

    fn validate(&self) -> Report {
        let bytes = Vec::from_iter(self.words.iter().flat_map(|word| word.to_le_bytes()));
        Checker::new().list_skipped(true).validate(bytes)
    }
}

fn rules(report: &Report) -> Vec<String> {
    report.findings().iter().map(|finding| finding.rule()).collect()
}

#[test]
fn a_converted_model_needs_what_its_source_does() {
    for name in ["wide.spv", "spectrum.vgf", "batch.vgf"] {
        let source = fixture(&format!("{}.mlir", name.split_once('.').unwrap().0));
        let [converted, source] =
            [fixture(name), source].map(|it| Checker::new().requires(it).unwrap());
        assert_eq!(converted, source, "{name}");
    }
}

#[test]
fn debug_information_names_layers_and_lines_in_either_byte_order() {
    let little = fixture("wide.spv");
    let big = Vec::from_iter(little.chunks(4).flat_map(|word| word.iter().rev().copied()));
    for module in [little, big] {
        let report = Checker::new().target("1.0,pro_fp").unwrap().validate(module);
        let origins = report.findings().iter().map(|finding| {
            let (layer, source) = (finding.layer().unwrap(), finding.source().unwrap());
            format!("{} {layer} {source}", finding.block().unwrap())
        });
        let expected = ["graph_partition_0 head.0 net.py:12", "graph_partition_0 pick net.py:30"];
        assert_eq!(Vec::from_iter(origins), expected);
    }
}

#[test]
fn rules_read_listed_replicated_and_null_constants() {
    for (last, expected) in [(5, Verdict::Pass), (0, Verdict::Fail)] {
        for form in 0..4 {
            let mut module = Module::new();
            let (row, ty) = (module.tensor(&[2]), module.tensor(&[3, 2]));
            let (one, last) = (module.number(1), module.number(last));
            let ones = module.add(REPLICATE, &[row], &[one]);
            let mixed = module.add(COMPOSITE, &[row], &[one, last]);
            let divisor = match form {
                0 => module.add(COMPOSITE, &[ty], &[ones, ones, mixed]),
                1 => module.add(REPLICATE, &[ty], &[mixed]),
                2 => module.add(REPLICATE, &[ty], &[last]),
                _ if expected == Verdict::Pass => continue,
                _ => module.add(NULL, &[ty], &[]),
            };
            let report = module.divide(ty, divisor);
            assert_eq!(report.verdict(), expected, "form {form}: {report}");
            assert!(report.skipped().iter().all(|check| check.rule() != "divisor-not-zero"));
        }
    }
}

#[test]
fn a_constant_of_the_wrong_length_is_refused() {
    let mut module = Module::new();
    let (ty, one) = (module.tensor(&[3]), module.number(1));
    let divisor = module.add(COMPOSITE, &[ty], &[one, one]);
    assert!(module.divide(ty, divisor).to_string().ends_with("is 2, but its type needs 3"));
}

#[test]
fn a_vast_constant_in_a_small_module_is_not_spelt_out() {
    let mut module = Module::new();
    let (mut ty, parts) = (module.tensor(&[2]), [module.number(1), module.number(0)]);
    let mut divisor = module.add(COMPOSITE, &[ty], &parts);
    for rank in 2..=30 {
        ty = module.tensor(&vec![2; rank]);
        divisor = module.add(COMPOSITE, &[ty], &[divisor, divisor]);
    }
    assert_eq!(module.divide(ty, divisor).skipped()[0].rule(), "divisor-not-zero");
}

#[test]
fn every_graph_is_judged_and_sees_only_its_own_values() {
    let mut module = Module::new();
    let (ty, axis) = (module.tensor(&[2]), module.number(0));
    let first = module.graph(ty, module.tosa, REVERSE, |input| vec![axis, input]);
    module.graph(ty, module.tosa, REVERSE, |input| vec![axis, input]);
    assert_eq!((module.validate().verdict(), module.validate().operators()), (Verdict::Pass, 2));
    module.graph(ty, module.tosa, REVERSE, |_| vec![axis, first]);
    module.graph(ty, module.tosa, REVERSE, |input| vec![input, input]);
    module.graph(ty, module.tosa, REVERSE, |_| vec![]);
    module.graph(ty, module.tosa, 999, |input| vec![input]);
    let expected = ["undefined-value", "spirv-attribute", "spirv-operands", "unknown-operator"];
    assert_eq!(rules(&module.validate()), expected);
}

#[test]
fn another_set_is_counted_and_a_later_one_of_tosa_is_refused() {
    let mut module = Module::new();
    let (ty, motion) = (module.tensor(&[2]), module.import("Arm.MotionEngine.100"));
    module.graph(ty, module.tosa, INTDIV, |input| vec![input, input]);
    module.graph(ty, motion, 2, |input| vec![input]);
    assert_eq!(Vec::from_iter(module.validate().foreign()), [("Arm.MotionEngine.100.2", 1)]);
    let later = module.import("TOSA.001001.1");
    module.graph(ty, later, INTDIV, |input| vec![input, input]);
    assert!(module.validate().to_string().ends_with("TOSA.001001.1 are not known"));
}

#[test]
fn a_graph_without_instructions_is_judged_by_what_it_gives() {
    let mut module = Module::new();
    let (ty, indices) = (module.tensor(&[2]), [module.number(0), module.number(1)]);
    let (constant, signature) =
        (module.add(NULL, &[ty], &[]), module.add(4190, &[], &[1, ty, ty, ty]));
    module.add(4183, &[signature], &[]);
    let input = module.add(4184, &[ty], &indices[..1]);
    module.emit(4185, &[input, indices[0]]);
    let mut unfinished = Module { words: module.words.clone(), ..module };
    module.emit(4185, &[constant, indices[1]]);
    module.emit(4186, &[]);
    assert_eq!((module.validate().verdict(), module.validate().operators()), (Verdict::Pass, 2));
    unfinished.emit(4186, &[]);
    assert_eq!(rules(&unfinished.validate()), ["graph-signature"]);
}

#[test]
fn each_instruction_lists_attributes_of_its_operator() {
    let tables = &tosa_tables::TABLES;
    let format = tables.spirv.as_ref().unwrap();
    let [(_, instructions)] = format.instruction_sets else { panic!("there is one set") };
    assert_eq!(instructions.len(), format.operations.len());
    for instruction in *instructions {
        let operator = tables.operator(instruction.operation.operator).unwrap();
        let first = operator.attributes.iter().filter(|it| it.since == operator.since);
        assert_eq!(Vec::from_iter(first.map(|it| it.name)), instruction.attributes);
    }
}
