//! A device's rules on a graph as its compiler simplifies it. But for the last, each verdict
//! is Vela's.

use tosa_compliance::{Checker, Report};

const NONE: [&str; 0] = [];

/// A function that grows by one operation at a time.
#[derive(Default)]
struct Model {
    parameters: Vec<String>,
    body: String,
    count: usize,
}

#[derive(Clone)]
struct Value {
    name: String,
    dims: Vec<usize>,
    element: &'static str,
}

fn list(items: &[usize]) -> String {
    Vec::from_iter(items.iter().map(usize::to_string)).join(", ")
}

impl Value {
    fn ty(&self) -> String {
        match self.element {
            "index" => format!("!tosa.shape<{}>", self.dims[0]),
            element => format!("tensor<{}x{element}>", list(&self.dims).replace(", ", "x")),
        }
    }
}

impl Model {
    fn value(&mut self, dims: &[usize], element: &'static str) -> Value {
        self.count += 1;
        Value { name: format!("%v{}", self.count), dims: dims.to_vec(), element }
    }

    fn input(&mut self, dims: &[usize], element: &'static str) -> Value {
        let value = self.value(dims, element);
        self.parameters.push(format!("{}: {}", value.name, value.ty()));
        value
    }

    fn add(&mut self, op: &str, inputs: &[&Value], attributes: &str, like: Value) -> Value {
        let result = self.value(&like.dims, like.element);
        let (names, types): (Vec<_>, Vec<_>) = inputs.iter().map(|it| (&*it.name, it.ty())).unzip();
        let (names, types, Value { name, .. }) = (names.join(", "), types.join(", "), &result);
        self.body += &format!(
            "{name} = \"tosa.{op}\"({names}) <{{{attributes}}}> : ({types}) -> {}\n",
            result.ty()
        );
        result
    }

    fn constant(&mut self, dims: &[usize], element: &'static str, fill: i64) -> Value {
        let like = self.value(dims, element);
        self.add("const", &[], &format!("values = dense<{fill}> : {}", like.ty()), like)
    }

    fn shape(&mut self, sizes: &[usize]) -> Value {
        let values = format!("values = dense<[{}]> : tensor<{}xindex>", list(sizes), sizes.len());
        let like = self.value(&[sizes.len()], "index");
        self.add("const_shape", &[], &values, like)
    }

    fn reshape(&mut self, x: &Value, dims: &[usize]) -> Value {
        let shape = self.shape(dims);
        self.add("reshape", &[x, &shape], "", Value { dims: dims.to_vec(), ..x.clone() })
    }

    fn transpose(&mut self, x: &Value, perms: &[usize]) -> Value {
        let like = Value { dims: perms.iter().map(|axis| x.dims[*axis]).collect(), ..x.clone() };
        self.add("transpose", &[x], &format!("perms = array<i32: {}>", list(perms)), like)
    }

    /// Multiplies by 2 to the power `-shift`.
    fn rescale(&mut self, x: &Value, element: &'static str, shift: i64) -> Value {
        let [multiplier, shift] =
            [("i16", 1 << 14), ("i8", 14 + shift)].map(|(ty, it)| self.constant(&[1], ty, it));
        let [from, to] = [x.element, element].map(|ty| self.constant(&[1], ty, 0));
        let attributes = "scale32 = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, \
            per_channel = false, input_unsigned = false, output_unsigned = false";
        let like = Value { element, ..x.clone() };
        self.add("rescale", &[x, &multiplier, &shift, &from, &to], attributes, like)
    }

    /// Pads each side of the last axis but one with two of `fill`.
    fn pad(&mut self, x: &Value, fill: i64) -> Value {
        let (rank, mut like) = (x.dims.len(), x.clone());
        like.dims[rank - 2] += 4;
        let padding = self.shape(&[&vec![0; 2 * rank - 4][..], &[2, 2, 0, 0]].concat());
        let fill = self.constant(&[1], x.element, fill);
        self.add("pad", &[x, &padding, &fill], "", like)
    }

    /// Along the width alone, with one filter.
    fn conv2d(&mut self, x: &Value, weight: &Value, stride: usize) -> Value {
        let wide = if x.element == "i16" { "i48" } else { "i32" };
        let [bias, from, zero] = [wide, x.element, "i8"].map(|ty| self.constant(&[1], ty, 0));
        let attributes = format!(
            "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, {stride}>, \
             dilation = array<i64: 1, 1>, acc_type = {wide}"
        );
        let like = self.value(&[1, 1, (x.dims[2] - weight.dims[2]) / stride + 1, 1], wide);
        self.add("conv2d", &[x, weight, &bias, &from, &zero], &attributes, like)
    }

    fn reduce(&mut self, op: &str, x: &Value) -> Value {
        let like = Value { dims: [&[1], &x.dims[1..]].concat(), ..x.clone() };
        self.add(op, &[x], "axis = 0 : i32", like)
    }

    fn report(&self, outputs: &[&Value]) -> Report {
        let (names, types): (Vec<_>, Vec<_>) =
            outputs.iter().map(|it| (&*it.name, it.ty())).unzip();
        let (parameters, names, types) =
            (self.parameters.join(", "), names.join(", "), types.join(", "));
        let text = format!(
            "func.func @main({parameters}) -> ({types}) {{\n{}return {names} : {types}\n}}",
            self.body
        );
        Checker::new().target("ethos-u55").unwrap().validate(text)
    }

    fn broken(&self, outputs: &[&Value]) -> Vec<String> {
        self.report(outputs).findings().iter().map(|finding| finding.rule()).collect()
    }
}

#[test]
fn weights_are_constant_behind_what_moves_and_changes_nothing() {
    let broken = |prepare: fn(&mut Model, Value) -> Value| {
        let m = &mut Model::default();
        let (x, weight) = (m.input(&[1, 1, 8, 2], "i8"), m.constant(&[1, 1, 2, 2], "i8", 1));
        let weight = prepare(m, weight);
        let y = m.conv2d(&x, &weight, 1);
        m.broken(&[&y])
    };
    let all_that_forward = |m: &mut Model, weight: Value| {
        let flat = m.reshape(&weight, &[1, 2, 1, 2]);
        let idle = m.transpose(&flat, &[0, 2, 1, 3]);
        m.rescale(&idle, "i8", 0)
    };
    assert_eq!(broken(all_that_forward), NONE);
    assert_eq!(broken(|m, it| m.add("logical_left_shift", &[&it, &it], "", it.clone())), NONE);
    assert_eq!(broken(|m, it| m.transpose(&it, &[0, 1, 3, 2])), ["constant-weights"]);
    assert_eq!(broken(|m, it| m.rescale(&it, "i8", 1)), ["constant-weights"]);
}

#[test]
fn a_pad_is_merged_through_a_reshape_unless_it_has_another_use() {
    for (fill, is_shared, is_merged) in [(0, false, true), (5, false, false), (0, true, false)] {
        let m = &mut Model::default();
        let (x, weight) = (m.input(&[1, 9, 1], "i8"), m.constant(&[1, 1, 5, 1], "i8", 1));
        let padded = m.pad(&x, fill);
        let image = m.reshape(&padded, &[1, 1, 13, 1]);
        let mut outputs = vec![m.conv2d(&image, &weight, 4)];
        outputs.extend(is_shared.then(|| m.reduce("reduce_max", &padded)));
        let report = m.report(&Vec::from_iter(&outputs));
        assert_eq!(report.findings().len(), usize::from(is_merged), "{report}");
        for message in report.findings().iter().map(|finding| finding.message()) {
            assert!(
                message.contains("pad [0, 0, 2, 2]") && message.contains("the pad before it"),
                "{message}"
            );
        }
    }
}

#[test]
fn transposes_in_a_row_are_judged_as_one() {
    let broken = |dims: &[usize], first: &[usize], second: &[usize]| {
        let m = &mut Model::default();
        let x = m.input(dims, "i8");
        let between = m.transpose(&x, first);
        let y = m.transpose(&between, second);
        (m.broken(&[&y]), m.broken(&[&y, &between]).len())
    };
    // With a second use, the first one stays, and each is judged alone.
    let (together, apart) = broken(&[1, 24, 4, 96, 32], &[0, 4, 3, 2, 1], &[2, 4, 0, 3, 1]);
    assert_eq!((together, apart), (vec!["folded-axis".to_owned()], 0));
    assert_eq!(broken(&[2, 2, 300, 300], &[1, 0, 2, 3], &[1, 0, 2, 3]), (vec![], 2));
}

#[test]
fn a_transpose_takes_the_shape_from_before_a_reshape_of_unit_axes() {
    let broken = |before: &[usize], after: &[usize]| {
        let m = &mut Model::default();
        let x = m.input(before, "i8");
        let image = m.reshape(&x, after);
        let y = m.transpose(&image, &[0, 2, 3, 1]);
        m.broken(&[&y])
    };
    assert_eq!(broken(&[1, 12, 320, 320, 1], &[1, 12, 320, 320]), ["folded-axis"]);
    assert_eq!(broken(&[12, 102400], &[1, 12, 320, 320]), NONE);
    assert_eq!(broken(&[16000, 16, 2], &[16000, 16, 1, 2]), NONE);
}

#[test]
fn a_reduction_takes_over_the_rescales_by_one_around_it() {
    for (op, back, shift, expected) in [
        ("reduce_max", "i8", 0, &[][..]),
        ("reduce_min", "i8", 0, &[]),
        ("reduce_max", "i8", 1, &["types"]),
        ("reduce_min", "i16", 0, &["types"]),
    ] {
        let m = &mut Model::default();
        let x = m.input(&[4, 6], "i8");
        let wide = m.rescale(&x, "i32", 0);
        let reduced = m.reduce(op, &wide);
        let y = m.rescale(&reduced, back, shift);
        assert_eq!(m.broken(&[&y]), expected, "{op} {back} {shift}");
    }
}

#[test]
fn a_rescale_by_one_after_reduce_min_goes_to_the_next_operation_if_it_can() {
    for (next, expected) in [("abs", &[][..]), ("clz", &["same-type"])] {
        let m = &mut Model::default();
        let x = m.input(&[4, 6], "i8");
        let least = m.reduce("reduce_min", &x);
        let wide = m.rescale(&least, "i32", 0);
        let y = m.add(next, &[&wide], "", wide.clone());
        assert_eq!(m.broken(&[&y]), expected, "{next}");
    }
}

#[test]
fn a_rescale_takes_an_i48_result_through_an_identity() {
    let m = &mut Model::default();
    let (x, weight) = (m.input(&[1, 1, 8, 2], "i16"), m.constant(&[1, 1, 2, 2], "i8", 1));
    let sums = m.conv2d(&x, &weight, 1);
    let copy = m.add("identity", &[&sums], "", sums.clone());
    let y = m.rescale(&copy, "i16", 3);
    assert_eq!(m.broken(&[&y]), NONE);
    assert_eq!(m.broken(&[&y, &copy]), ["i48-rescaled"]);
}

#[test]
fn a_long_chain_is_seen_as_it_is_written_past_the_bound() {
    for (length, expected) in [(15, &[][..]), (2000, &["constant-weights"])] {
        let m = &mut Model::default();
        let (x, weight) = (m.input(&[1, 1, 8, 2], "i8"), m.constant(&[1, 1, 2, 2], "i8", 1));
        let weight = (0..length).fold(weight, |it, _| m.add("identity", &[&it], "", it.clone()));
        let y = m.conv2d(&x, &weight, 1);
        assert_eq!(m.broken(&[&y]), expected);
    }
}
