//! Prints the time in nanoseconds of one question to the tables.
//!
//! With no argument it is a lookup of a tuple: over every row and a near miss of each, in random
//! order. With `conv2d` it is a whole operation, and with `conv2d-inferred` one without its output.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use tosa_tables::ElementType::{self, I4, I8, I32};
use tosa_tables::{Op, Target, Tensor};

const ROUNDS: usize = 2000;
const OPERATIONS_PER_ROUND: usize = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let nanoseconds = match std::env::args().nth(1).as_deref() {
        None => lookup("1.1,pro_fp,bf16,fp8e4m3,8k".parse()?),
        Some("conv2d") => conv2d("1.0,pro_int,8k".parse()?, true),
        Some("conv2d-inferred") => conv2d("1.0,pro_int,8k".parse()?, false),
        Some(_) => return Err("usage: lookup-benchmark [conv2d | conv2d-inferred]".into()),
    };
    println!("{nanoseconds:.1}");
    Ok(())
}

fn lookup(target: Target) -> f64 {
    let mut questions: Vec<(Op, Vec<ElementType>)> = Vec::new();
    for &op in Op::ALL {
        for row in op.rows() {
            questions.push((op, row.types().collect()));
            questions.push((op, row.types().skip(1).chain([I4]).collect()));
        }
    }
    fastrand::Rng::with_seed(0).shuffle(&mut questions);
    median_time(questions.len(), || {
        questions.iter().filter(|(op, types)| op.allows(types, black_box(target))).count()
    })
}

/// The time includes describing the operation, as a compiler must for each that it asks about.
fn conv2d(target: Target, has_output: bool) -> f64 {
    let ask = || {
        let inputs = [
            Tensor::new(I8, &[1, 56, 56, 64]),
            Tensor::new(I8, &[128, 3, 3, 64]).constant(),
            Tensor::new(I32, &[128]).constant(),
            Tensor::new(I8, &[1]).with_ints(&[-128]),
            Tensor::new(I8, &[1]).with_ints(&[0]),
        ];
        let attributes = [
            ("pad", (&[1, 1, 1, 1]).into()),
            ("stride", (&[1, 1]).into()),
            ("dilation", (&[1, 1]).into()),
            ("acc_type", I32.into()),
        ];
        let outputs = [Tensor::new(I32, &[1, 56, 56, 128])];
        let operation = Op::Conv2d.on(&inputs).with_attributes(&attributes);
        let operation = if has_output { operation.with_outputs(&outputs) } else { operation };
        let answer = black_box(operation).check(black_box(target));
        assert!(black_box(&answer).is_legal() && answer.skipped() == 0);
    };
    median_time(OPERATIONS_PER_ROUND, || (0..OPERATIONS_PER_ROUND).for_each(|_| ask()))
}

/// Of one of the `count` questions that `round` asks.
fn median_time<T>(count: usize, round: impl Fn() -> T) -> f64 {
    let timed = || {
        let start = Instant::now();
        black_box(round());
        start.elapsed()
    };
    let mut times = Vec::from_iter(std::iter::repeat_with(timed).take(ROUNDS));
    times.sort();
    times[ROUNDS / 2].as_secs_f64() * 1e9 / count as f64
}
