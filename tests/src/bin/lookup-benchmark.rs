//! Prints the time of one table lookup: over every row and a near miss of each, in random order.

use std::hint::black_box;
use std::time::Instant;

use tosa_tables::{ElementType, Op, Target};

const ROUNDS: usize = 2000;

fn main() -> Result<(), tosa_tables::ParseError> {
    let target: Target = "1.1,pro_fp,bf16,fp8e4m3,8k".parse()?;
    let mut questions: Vec<(Op, Vec<ElementType>)> = Vec::new();
    for &op in Op::ALL {
        for row in op.rows() {
            questions.push((op, row.types().collect()));
            questions.push((op, row.types().skip(1).chain([ElementType::I4]).collect()));
        }
    }
    fastrand::Rng::with_seed(0).shuffle(&mut questions);

    let round = || {
        let start = Instant::now();
        black_box(
            questions.iter().filter(|(op, types)| op.allows(types, black_box(target))).count(),
        );
        start.elapsed()
    };
    let mut times = Vec::from_iter(std::iter::repeat_with(round).take(ROUNDS));
    times.sort();
    println!("{:.1}", times[ROUNDS / 2].as_secs_f64() * 1e9 / questions.len() as f64);
    Ok(())
}
