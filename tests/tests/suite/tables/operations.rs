//! Asking the tables about one operation.

use tosa_tables::ElementType::*;
use tosa_tables::*;

/// The verdict and the outputs, then a line for each problem.
fn ask(operation: Operation<'_>, target: &str) -> String {
    let mut problems = String::new();
    let answer = operation.explain(target.parse::<Target>().unwrap(), |problem| {
        if problem.is_broken() || problem.id() == "undecided" {
            problems += &format!("\n{}[{}]: {problem}", problem.kind(), problem.id());
        }
    });
    let outputs = Vec::from_iter(answer.outputs().map(|output| output.to_string()));
    format!("{:?} [{}]{problems}", answer.legality(), outputs.join(", "))
}

#[test]
fn each_broken_rule_is_told() {
    let zero = |ty| Tensor::new(ty, &[1]).with_ints(&[0]);
    let inputs = [
        Tensor::new(I16, &[1, 8, 8, 2]),
        Tensor::new(I8, &[4, 3, 3, 2]),
        Tensor::new(I48, &[3]),
        zero(I16).with_ints(&[5]),
        zero(I8),
    ];
    let attributes = [
        ("acc_type", "i48".into()),
        ("pad", (&[0; 4]).into()),
        ("stride", (&[1, 1]).into()),
        ("dilation", (&[1, 1]).into()),
    ];
    let conv = Op::Conv2d.on(&inputs).with_attributes(&attributes);
    let mut told = Vec::new();
    let answer = conv.explain("1.0,pro_int".parse::<Target>().unwrap(), |problem| {
        let missing = problem.missing().and_then(any::Missing::to_enums);
        let extension = missing.and_then(|missing| missing.extensions().next());
        told.push(format!("{} {} {extension:?}", problem.kind(), problem.id()));
    });
    assert_eq!(
        told,
        [
            "extension types Some(Int16)",
            "attribute input-zero-point None",
            "shape bias-channels None"
        ]
    );
    assert_eq!(answer.legality(), Legality::Illegal);
    assert_eq!(answer.output(0), Some(Tensor::new(I48, &[1, 6, 6, 4])));
}

#[test]
fn an_element_type_is_inferred_where_the_target_has_one_row_for_it() {
    let (inputs, axis) = ([Tensor::new(I8, &[2, 3])], [("axis", 1.into())]);
    let argmax = Op::Argmax.on(&inputs).with_attributes(&axis);
    assert_eq!(ask(argmax, "1.1,pro_int"), "Legal [2xi32]");
    let undecided = "Undecided []\nstructure[undecided]: the inputs do not decide the outputs' element types; give them";
    assert_eq!(ask(argmax, "1.1,pro_int,int64"), undecided);
    assert_eq!(ask(argmax.with_outputs(&[Tensor::unranked(I64)]), "all"), "Legal [2xi64]");
    assert_eq!(ask(Op::Cast.on(&inputs), "1.0,pro_int"), undecided);
    assert_eq!(
        ask(argmax, "1.0,pro_fp"),
        "Illegal [2xi32]\nprofile[types]: argmax on i8 -> i32 needs the pro_int profile"
    );
}

#[test]
fn an_inferred_output_is_held_to_the_level() {
    let inputs = [Tensor::new(I32, &[1 << 20, 1]), Tensor::new(I32, &[1, 1 << 20])];
    assert!(ask(Op::Add.on(&inputs), "pro_int,8k").contains("level[tensor-size]: output"));
}

#[test]
fn a_dynamic_size_is_carried_and_what_it_hides_is_counted() {
    let inputs = [Tensor::dynamic(Fp32, &[None, Some(4)])];
    let answer = Op::Exp.on(&inputs).check("1.1,pro_fp".parse::<Target>().unwrap());
    assert!(answer.is_legal() && answer.skipped() > 0 && answer.outputs().eq(inputs));
    assert_eq!(ask(Op::Exp.on(&inputs), "1.0,pro_fp").matches("[dynamic-shape]").count(), 1);
    assert!(ask(Op::Exp.on(&[Tensor::unranked(Fp32)]), "pro_fp").contains("[unranked]: input1"));
}

#[test]
fn a_shape_that_unknown_data_decides_is_undecided() {
    let inputs = [Tensor::new(I8, &[2, 3]), Tensor::new(TensorSize, &[1]).constant()];
    assert!(
        ask(Op::Tile.on(&[Tensor::new(I8, &[2]), inputs[1]]), "1.0,pro_int")
            .starts_with("Undecided [?xi8]")
    );
}

#[test]
fn a_computed_shape_feeds_the_next_operation() {
    let target: Target = "all".parse().unwrap();
    let sum = Op::AddShape.on(&[Tensor::shape(&[1, 1]), Tensor::shape(&[2, 1])]).check(target);
    assert_eq!(sum.output(0), Some(Tensor::shape(&[3, 2])));
    let inputs = [Tensor::new(I8, &[6]), sum.output(0).unwrap()];
    assert_eq!(ask(Op::Reshape.on(&inputs), "all"), "Legal [3x2xi8]");
    for values in [&[][..], &[5]] {
        let answer =
            Op::ConstShape.on(&[]).with_attributes(&[("values", values.into())]).check(target);
        assert!(answer.is_legal() && answer.outputs().eq([Tensor::shape(values)]), "{answer:?}");
    }
}

#[test]
fn a_malformed_question_is_illegal_and_says_why() {
    let x = Tensor::new(I8, &[2]);
    let bounds = [("min_val", 0.into()), ("max_val", 6.into())];
    for (inputs, attributes, expected) in [
        (&[x, x][..], &bounds[..], "it has 2 operands, but must have 1"),
        (&[], &bounds, "it has 0 operands, but must have 1"),
        (&[x], &bounds[..1], "the attribute max_val is missing"),
        (&[x], &[bounds[0], bounds[1], bounds[0]], "min_val is given twice"),
        (&[x], &[("max", 1.into())], "no attribute `max`; clamp has min_val, max_val, nan_mode"),
        (&[x], &[bounds[0], ("max_val", 200.into())], "max_val holds 200, which is no i8 value"),
        (&[x], &[bounds[0], ("max_val", 1.5.into())], "max_val holds 1.5, which is no i8 value"),
        (&[x], &[bounds[0], ("max_val", "six".into())], "max_val must be a number"),
        (&[x.with_ints(&[1, 2, 3])], &bounds, "a constant 2xi8 has 3 values"),
        (&[x.with_ints(&[256])], &bounds, "holds 256, which is no i8 value"),
        (&[Tensor::new(I8, &[-1])], &bounds, "has a dimension of -1"),
    ] {
        let told = ask(Op::Clamp.on(inputs).with_attributes(attributes), "all");
        assert!(told.starts_with("Illegal") && told.contains(expected), "{told}");
    }
}

#[test]
fn repeated_indices_are_found_row_by_row() {
    let scatter = |indices: &[i64]| {
        let indices = Tensor::new(I32, &[2, 2]).with_ints(indices);
        let inputs = [Tensor::new(I8, &[2, 4, 1]), indices, Tensor::new(I8, &[2, 2, 1])];
        Op::Scatter.on(&inputs).check("all".parse::<Target>().unwrap()).is_legal()
    };
    assert_eq!([&[0, 1, 1, 0][..], &[0, 1, 2, 2], &[3]].map(scatter), [true, false, false]);
}

#[test]
fn a_list_of_any_length_is_judged() {
    let concat = |count: usize| {
        let inputs = vec![Tensor::new(I8, &[1, 2]); count];
        ask(Op::Concat.on(&inputs).with_attributes(&[("axis", 0.into())]), "pro_int")
    };
    for count in [8, 9, 96, 256] {
        assert_eq!(concat(count), format!("Legal [{count}x2xi8]"));
    }
    assert!(concat(257).starts_with("Illegal"));
    assert!(concat(20_000).starts_with("Illegal [20000x2xi8]\nlevel["));
}

#[test]
fn a_rule_about_neighbours_leaves_one_operation_undecided() {
    let conv = |input, sum: ElementType, weight: Tensor<'_>| {
        let zero = |ty| Tensor::new(ty, &[1]).with_ints(&[0]);
        let bias = Tensor::new(sum, &[4]).with_ints(&[0]);
        let inputs = [Tensor::new(input, &[1, 8, 8, 2]), weight, bias, zero(input), zero(I8)];
        let attributes = [
            ("acc_type", sum.into()),
            ("pad", (&[0; 4]).into()),
            ("stride", (&[1, 1]).into()),
            ("dilation", (&[1, 1]).into()),
        ];
        ask(Op::Conv2d.on(&inputs).with_attributes(&attributes), "ethos-u55")
    };
    let weight = Tensor::new(I8, &[4, 3, 3, 2]).with_ints(&[1]);
    assert_eq!(conv(I8, I32, weight), "Legal [1x6x6x4xi32]");
    let told = conv(I16, I48, weight);
    assert!(told.starts_with("Undecided [1x6x6x4xi48]"), "{told}");
    assert!(told.ends_with("depends on the operations next to this one; check it in a graph"));
}

#[test]
fn a_skipped_check_says_what_the_question_left_out() {
    let inputs = [Tensor::new(I32, &[2]); 2];
    let mut told = Vec::new();
    let answer =
        Op::Intdiv.on(&inputs).explain("1.0,pro_int".parse::<Target>().unwrap(), |problem| {
            told.push(problem.to_string());
        });
    assert!(answer.is_legal());
    assert_eq!(told[0], "`divisor-not-zero` needs a size or data that was not given");
}

/// Each kind of slice takes its own path through the validator.
#[test]
fn the_answer_is_the_same_however_the_sizes_are_given() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let sizes = [0, 1, 2, 2, 2, 3, 1 << 31];
        let mut draw = || Vec::from_iter((0..random.usize(..8)).map(|_| sizes[random.usize(..7)]));
        let (first, other) = (draw(), draw());
        let shapes = [0; 3].map(|_| if random.usize(..4) == 0 { &other } else { &first });
        let partial = shapes.map(|dims| Vec::from_iter(dims.iter().copied().map(Some)));
        let types = [0; 3].map(|_| [I32, I32, I32, I32, I8][random.usize(..5)]);
        let plain = [0, 1, 2].map(|at| Tensor::new(types[at], shapes[at]));
        let general = [0, 1, 2].map(|at| Tensor::dynamic(types[at], &partial[at]));
        let [plain, general] = [plain, general]
            .map(|all| ask(Op::Add.on(&all[..2]).with_outputs(&all[2..]), "1.0,pro_int,8k"));
        assert_eq!(plain, general);
    }
}
