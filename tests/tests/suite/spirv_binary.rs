//! Binary SPIR-V modules: what Arm's converter writes, and what it does not.

use tosa_compliance::{Checker, Report, Verdict};

use crate::containers::fixture;

const UNDEF: u32 = 1;
const SPECIAL: u32 = 50;
const EXTRACT: u32 = 81;
const MAXIMUM: u32 = 25;
const NEGATE: u32 = 40;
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
    for name in ["wide.spv", "spectrum.vgf"] {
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

#[test]
fn the_default_target_is_that_of_the_instruction_set() {
    let stated = "module attributes {tosa.target_env = #tosa.target_env<specification_version = \"1.1.draft\", profiles = [pro_int]>}";
    let ty = "!spirv.arm.tensor<2xi32>";
    let graph = format!(
        "{{ spirv.ARM.Graph @g(%x: {ty}) -> {ty} {{\n%y = spirv.Tosa.Abs %x : {ty} -> {ty}\nspirv.ARM.GraphOutputs %y : {ty}\n}} }}"
    );
    for model in [fixture("wide.spv"), fixture("spectrum.vgf"), format!("module {graph}").into()] {
        let report = Checker::new().validate(model);
        let target = report.parts().first().unwrap_or(&report).target().unwrap();
        assert!(
            target.starts_with("1.0,pro_int,pro_fp,") && !target.contains("dynamic"),
            "{target}"
        );
    }
    assert_eq!(Checker::new().validate(format!("{stated} {graph}")).target(), Some("1.1,pro_int"));
}

#[test]
fn sizes_and_attributes_may_come_later() {
    let mut module = Module::new();
    // Neither default would pass.
    let (zero, nine) =
        (module.add(SPECIAL, &[module.int], &[0]), module.add(SPECIAL, &[module.int], &[9]));
    let sum = module.add(52, &[module.int], &[128, zero, nine]);
    let (rank, four) = (module.number(2), module.number(4));
    let array = module.add(28, &[], &[module.int, rank]);
    let shape = module.add(51, &[array], &[zero, four]);
    for operands in [vec![module.int, rank], vec![module.int, rank, shape]] {
        let ty = module.add(4163, &[], &operands);
        for late in [nine, sum] {
            module.graph(ty, module.tosa, REVERSE, |input| vec![late, input]);
            module.graph(ty, module.tosa, MAXIMUM, |input| vec![late, input, input]);
        }
    }
    let report = module.validate();
    assert_eq!((report.verdict(), report.operators()), (Verdict::Pass, 8), "{report}");
    assert!(report.skipped().iter().any(|check| check.op() == Some("reverse")));

    // A size that is fixed still counts.
    let (late, other) = (module.add(4163, &[], &[module.int, rank, shape]), module.tensor(&[1, 5]));
    let divisor = module.add(REPLICATE, &[other], &[four]);
    assert_eq!(module.divide(late, divisor).verdict(), Verdict::Fail);
}

#[test]
fn an_attribute_is_a_defined_constant_of_its_kind() {
    let mut module = Module::new();
    let (ty, float) = (module.tensor(&[2]), module.add(22, &[], &[32]));
    let modes =
        [module.add(UNDEF, &[module.int], &[]), module.add(43, &[float], &[1]), module.number(0)];
    for mode in modes {
        module.graph(ty, module.tosa, MAXIMUM, |input| vec![mode, input, input]);
    }
    let report = module.validate();
    let expected = [
        format!("maximum: nan_mode is %{}, but must be a constant", modes[0]),
        "maximum: nan_mode is a constant of the type fp32, but must be an integer".to_owned(),
        "maximum: nan_mode is 0, but must be one of 1 (PROPAGATE), 2 (IGNORE)".to_owned(),
    ];
    assert_eq!(Vec::from_iter(report.findings().iter().map(|it| it.message())), expected);
}

#[test]
fn an_undefined_tensor_is_no_compile_time_constant() {
    let mut module = Module::new();
    let ty = module.tensor(&[1]);
    let (null, undefined) = (module.add(NULL, &[ty], &[]), module.add(UNDEF, &[ty], &[]));
    module.graph(ty, module.tosa, NEGATE, |input| vec![input, null, null]);
    assert_eq!(module.validate().verdict(), Verdict::Pass);
    module.graph(ty, module.tosa, NEGATE, |input| vec![input, undefined, null]);
    assert_eq!(module.validate().findings()[0].kind().to_string(), "constant");
}

#[test]
fn tensors_are_extracted_from_input_arrays_and_from_constants() {
    for (member, expected) in [(0, Verdict::Pass), (1, Verdict::Fail)] {
        let mut module = Module::new();
        let (ty, [zero, one, two]) = (module.tensor(&[2]), [0, 1, 2].map(|it| module.number(it)));
        let (array, ones) = (module.add(28, &[], &[ty, two]), module.add(REPLICATE, &[ty], &[one]));
        let (sound, zeros) =
            (module.add(COMPOSITE, &[array], &[ones, ones]), module.add(NULL, &[array], &[]));
        let structure = module.add(30, &[], &[array, array]);
        let divisors = module.add(COMPOSITE, &[structure], &[sound, zeros]);
        let signature = module.add(4190, &[], &[1, array, ty, array]);
        module.add(4183, &[signature], &[]);
        let inputs = module.add(4184, &[array], &[zero]);
        let dividend = module.add(EXTRACT, &[ty], &[inputs, 1]);
        let divisor = module.add(EXTRACT, &[ty], &[divisors, member, 1]);
        let result = module.add(12, &[ty], &[module.tosa, INTDIV, dividend, divisor]);
        module.emit(4185, &[result, zero]);
        module.emit(4185, &[inputs, one]);
        module.emit(4186, &[]);
        assert_eq!(module.validate().verdict(), expected, "{}", module.validate());
    }
}

#[test]
fn a_device_sees_an_i48_result_and_its_user_as_neighbours() {
    let model = |dialect: &str, tensor: &str, wide: &str, [conv, rescale]: [&str; 2]| {
        let text = "func.func @f(%x: T<1x1x1x1xi16>) {
            %w = arith.constant dense<1> : T<1x1x1x1xi8>
            %b = arith.constant dense<0> : T<1xWIDE>
            %z16 = arith.constant dense<0> : T<1xi16>
            %z8 = arith.constant dense<0> : T<1xi8>
            %m = arith.constant dense<16384> : T<1xi16>
            %s = arith.constant dense<15> : T<1xi8>
            %c = \"CONV\"(%x, %w, %b, %z16, %z8) {pad = [0, 0, 0, 0], stride = [1, 1], dilation = [1, 1], acc_type = i48}
              : (T<1x1x1x1xi16>, T<1x1x1x1xi8>, T<1xWIDE>, T<1xi16>, T<1xi8>) -> T<1x1x1x1xWIDE>
            %y = \"RESCALE\"(%c, %m, %s, %b, %z16) {scale32 = false, rounding_mode = \"SINGLE_ROUND\", per_channel = false, input_unsigned = false, output_unsigned = false}
              : (T<1x1x1x1xWIDE>, T<1xi16>, T<1xi8>, T<1xWIDE>, T<1xi16>) -> T<1x1x1x1xi16>
            return %y : T<1x1x1x1xi16>
        }";
        let text = text.replace("T<", &format!("{tensor}<")).replace("WIDE", wide);
        text.replace("CONV", &format!("{dialect}.{conv}"))
            .replace("RESCALE", &format!("{dialect}.{rescale}"))
    };
    for model in [
        model("tosa", "tensor", "i48", ["conv2d", "rescale"]),
        model("spirv.Tosa", "!spirv.arm.tensor", "i64", ["Conv2D", "Rescale"]),
    ] {
        let report = Checker::new().target("ethos-u55").unwrap().validate(&model);
        assert_eq!(report.verdict(), Verdict::Pass, "{report}");
    }
}
