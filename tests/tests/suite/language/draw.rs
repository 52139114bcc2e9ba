//! Draws expressions from the list of functions, and operations to run them on.

use fastrand::Rng;
use tosa_codegen::language::{FUNCTIONS, Form, Meaning, Sort};

pub const SIGNATURE: &str = r#"
types.columns = ["T"]
supports = [{ all_of = ["base"], tuples = [["i32"], ["fp32"]] }]
inputs.a = { type = "T" }
inputs.b = { type = "i32", shape = ["N", "M"] }
inputs.z = { type = "T", shape = [1] }
attributes.k = { type = "i32" }
attributes.f = { type = "bool" }
attributes.m = { type = "mode" }
attributes.v = { type = "i32", rank = [1, 1] }
"#;

/// Draws an expression from a seed. With `edit`, the node of that number comes out otherwise.
#[derive(Default)]
pub struct Expressions {
    pub edit: Option<usize>,
    /// How many nodes have been drawn.
    pub nodes: usize,
    /// Those of the enclosing closures.
    pub parameters: Vec<Sort>,
}

const TENSOR: Sort = Sort::Tensor(Form::Tensor);

impl Expressions {
    pub fn draw(&mut self, sort: Sort, depth: usize, seed: u64) -> String {
        let is_edited = self.edit == Some(self.nodes);
        self.nodes += 1;
        // An edit keeps the seeds of the operands, and so changes an operator or swaps them.
        let mut random = Rng::with_seed(seed);
        let mut seeds = [(); 3].map(|()| random.u64(..));
        let (family, mut choice) = (random.usize(..10), random.usize(..1 << 20));
        match (is_edited, random.bool()) {
            (true, true) if depth > 0 => seeds.swap(0, 1),
            (true, _) => choice += 1 + random.usize(..3),
            (false, _) => {}
        }
        let text = match family {
            _ if depth == 0 => None,
            0 => None,
            1..=5 => self.operator(sort, depth - 1, choice, seeds),
            _ => self.call(sort, depth - 1, choice, seeds),
        };
        let comment = ["", "", "", "", "", "", " /* k */", " // N < 1\n"][random.usize(..8)];
        text.unwrap_or_else(|| self.leaf(sort, choice)) + comment
    }

    fn leaf(&self, sort: Sort, choice: usize) -> String {
        let names: &[&str] = match sort {
            Sort::Number => {
                &["0", "1", "2", "3", "(-1)", "k", "z", "N", "M", "MAX_RANK", "rank(a)"]
            }
            Sort::Truth => &["true", "false", "f", "(m == UP)", "(m != DOWN)"],
            Sort::List => &["shape(a)", "shape(b)", "values(a)", "values(v)", "[]", "[1, 0]"],
            Sort::Type => &["T", "i32", "fp32"],
            Sort::Tensor(_) => &["a", "b", "z"],
            _ => &["operands", "results"],
        };
        let parameters = self.parameters.iter().enumerate().filter(|(_, own)| **own == sort);
        let parameters = parameters.flat_map(|(index, _)| vec![format!("x{index}"); 4]);
        let names = Vec::from_iter(names.iter().map(|name| name.to_string()).chain(parameters));
        names[choice % names.len()].clone()
    }

    fn operator(
        &mut self,
        sort: Sort,
        depth: usize,
        choice: usize,
        seeds: [u64; 3],
    ) -> Option<String> {
        // A capital letter stands for an operand of that sort.
        let forms: &[&str] = match sort {
            Sort::Number => &[
                "N + N",
                "N - N",
                "N * N",
                "N / N",
                "N % N",
                "-N",
                "L[N]",
                "if C { N } else { N }",
            ],
            Sort::Truth => &[
                "N < N",
                "N <= N",
                "N > N",
                "N >= N",
                "N == N",
                "N != N",
                "C && C",
                "C || C",
                "C && C",
                "C || C",
                "C == C",
                "!C",
                "if C { C } else { C }",
                "L == L",
                "T == T",
            ],
            Sort::List => &[
                "[N, N]",
                "[N, N, N]",
                "N..N",
                "L[N..N]",
                "L[N..]",
                "L[..N]",
                "if C { L } else { L }",
            ],
            Sort::Tensor(_) => &["operands[N]"],
            _ => return None,
        };
        let mut seeds = seeds.into_iter();
        let pieces = forms[choice % forms.len()].chars().map(|letter| {
            let sort = match letter {
                'N' => Sort::Number,
                'C' => Sort::Truth,
                'L' => Sort::List,
                'T' => Sort::Type,
                _ => return letter.to_string(),
            };
            self.draw(sort, depth, seeds.next().unwrap())
        });
        Some(format!("({})", String::from_iter(pieces)))
    }

    fn call(&mut self, sort: Sort, depth: usize, choice: usize, seeds: [u64; 3]) -> Option<String> {
        // The operator has no graph, and the oracle knows no neighbours.
        let functions = Vec::from_iter(FUNCTIONS.iter().filter(|function| {
            function.result == sort
                && function.receiver != Sort::Graph
                && function.name != "users"
                && function.name != "made_by"
        }));
        let function = functions.get(choice % functions.len().max(1))?;
        let mut arguments = vec![self.draw(function.receiver, depth, seeds[0])];
        match function.meaning {
            Meaning::Call(_, others) => arguments.extend(
                others.iter().zip(&seeds[1..]).map(|(sort, seed)| self.draw(*sort, depth, *seed)),
            ),
            Meaning::Each(_, gives) => {
                self.parameters.push(if function.receiver == Sort::List {
                    Sort::Number
                } else {
                    TENSOR
                });
                let body = self.draw(gives, depth, seeds[1]);
                self.parameters.pop();
                arguments.push(format!("|x{}| {body}", self.parameters.len()));
            }
            Meaning::Neighbours(_) => return None,
        }
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }
}

/// One use of an operator that has the [`SIGNATURE`] and one output.
pub struct Operation {
    /// As `2x?xi32`, or `2xf32 = [1.5, 0.0]` for a constant.
    inputs: [String; 3],
    k: i64,
    f: bool,
    m: &'static str,
    v: Vec<i64>,
    output: usize,
}

impl Operation {
    pub fn draw(random: &mut Rng) -> Self {
        let (element, rank) = (["i32", "i32", "f32"][random.usize(..3)], random.usize(..3));
        let [a, b] = [rank, 2].map(|rank| Vec::from_iter((0..rank).map(|_| random.usize(1..4))));
        Self {
            inputs: [(a, element), (b, "i32"), (vec![1], element)]
                .map(|(dims, ty)| tensor(random, &dims, ty)),
            k: random.i64(-1..4),
            f: random.bool(),
            m: if random.bool() { "UP" } else { "DOWN" },
            v: (0..random.usize(1..4)).map(|_| random.i64(0..3)).collect(),
            output: random.usize(1..4),
        }
    }

    /// As an inline table of the TOML.
    pub fn example(&self) -> String {
        let Self { inputs: [a, b, z], k, f, m, v, output } = self;
        format!(r#"{{ a = "{a}", b = "{b}", z = "{z}", k = {k}, f = {f}, m = "{m}", v = {v:?}, y = "{output}" }}"#)
            .replace("f32", "fp32")
    }

    pub fn model(&self, operator: &str) -> String {
        let Self { inputs, k, f, m, v, output } = self;
        let v = Vec::from_iter(v.iter().map(i64::to_string)).join(", ");
        let attributes = format!(r#"{{k = {k} : i32, f = {f}, m = "{m}", v = array<i64: {v}>}}"#);
        let inputs = inputs.each_ref().map(String::as_str);
        crate::support::one_operation(operator, &inputs, &attributes, &format!("{output}xi32"))
    }
}

fn tensor(random: &mut Rng, dims: &[usize], element: &str) -> String {
    let is_constant = random.usize(..3) > 0;
    let mut size = |size: &usize| match !is_constant && dims != [1] && random.usize(..4) == 0 {
        true => "?x".to_owned(),
        false => format!("{size}x"),
    };
    let ty = String::from_iter(dims.iter().map(&mut size)) + element;
    if is_constant { format!("{ty} = {}", values(random, dims, element)) } else { ty }
}

fn values(random: &mut Rng, dims: &[usize], element: &str) -> String {
    match dims.split_first() {
        Some((size, inner)) => {
            format!(
                "[{}]",
                Vec::from_iter((0..*size).map(|_| values(random, inner, element))).join(", ")
            )
        }
        None if element == "f32" => format!("{:?}", f64::from(random.i32(-1..6)) / 2.0),
        None => random.i32(-1..4).to_string(),
    }
}
