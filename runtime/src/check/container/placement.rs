//! Sorts a method's calls on the CPU into operators, conversions at a delegate's edge, and others.

use hashbrown::{HashMap, HashSet};
use tosa_tables::Kind;
use tosa_tables::tables::{Tables, Target};
use tosa_tables::text::counted;

use super::reasons;
use crate::limits::LISTED_TENSORS;
use crate::printable::printable;
use crate::read::container::method::{Call, KernelName, Method, Tensor, Value};
use crate::report::diagnostic::Diagnostic;
use crate::report::{CpuOperation, Foreign, Placement};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Quantize,
    Dequantize,
    /// It gives a tensor another shape, and moves nothing.
    View,
    Operator,
}

/// One method, and how its values flow between kernels and delegates.
pub struct Calls<'m> {
    pub tables: &'static Tables,
    pub method: &'m Method,
    /// For each kernel.
    roles: Vec<Role>,
    /// For the result of a view, the value that has its memory.
    viewed: HashMap<u32, u32>,
    /// For the result of a dequantize, the value that it took.
    quantized: HashMap<u32, u32>,
    /// What a delegate takes or gives.
    at_edge: HashSet<u32>,
}

impl<'m> Calls<'m> {
    pub fn new(tables: &'static Tables, method: &'m Method) -> Self {
        let roles = method.kernels.iter().map(|kernel| role(tables, kernel)).collect();
        let (viewed, quantized, at_edge) = Default::default();
        let mut calls = Self { tables, method, roles, viewed, quantized, at_edge };
        for Call { kernel, arguments } in &method.calls {
            match (kernel.map(|kernel| calls.roles[kernel]), &arguments[..]) {
                (Some(Role::View), &[from, .., to]) => {
                    _ = calls.viewed.insert(to, calls.base(from))
                }
                (Some(Role::Dequantize), &[from, .., to]) => _ = calls.quantized.insert(to, from),
                (None, arguments) => {
                    let bases = Vec::from_iter(arguments.iter().map(|value| calls.base(*value)));
                    calls.at_edge.extend(bases);
                }
                _ => {}
            }
        }
        calls
    }

    /// The tensor as it would be inside a delegate: what was dequantized to give it, or itself.
    pub fn before_dequantize(&self, value: u32) -> Option<&'m Tensor> {
        self.tensor(self.quantized.get(&self.base(value)).copied().unwrap_or(value))
    }

    /// The name of a tensor's element type.
    pub fn element(&self, tensor: &Tensor) -> Option<&'static str> {
        let mut types = self.tables.executorch.types.iter();
        types.find(|(_, code)| *code == tensor.code).map(|(name, _)| *name)
    }

    /// The kernels that are not judged, each with its count.
    pub fn foreign(&self) -> Vec<Foreign> {
        let mut counts = vec![0; self.roles.len()];
        for (kernel, arguments) in self.kernel_calls() {
            let is_at_edge = |value: &u32| self.at_edge.contains(&self.base(*value));
            let is_counted = match self.roles[kernel] {
                Role::Quantize => !arguments.last().is_some_and(is_at_edge),
                Role::Dequantize => !arguments.first().is_some_and(is_at_edge),
                Role::View => false,
                Role::Operator => true,
            };
            counts[kernel] += usize::from(is_counted);
        }
        let called = self.method.kernels.iter().zip(counts).filter(|(_, count)| *count > 0);
        called.map(|(kernel, count)| Foreign { name: kernel.full(), count, site: None }).collect()
    }

    /// Lists operators while there is `room`, each with what `device` has against it.
    pub fn placement(&self, device: Option<Target>, room: &mut usize) -> Placement {
        let (method, delegates) = (printable(&*self.method.name), self.method.delegate_count);
        let mut placement = Placement { method, delegates, ..Placement::default() };
        for (kernel, arguments) in self.kernel_calls() {
            match self.roles[kernel] {
                Role::Quantize | Role::Dequantize => placement.conversions += 1,
                Role::View => {}
                Role::Operator if *room == 0 => placement.unlisted += 1,
                Role::Operator => {
                    *room -= 1;
                    let kernel = &self.method.kernels[kernel];
                    let reason =
                        device.and_then(|it| reasons::likely(self, &kernel.name, arguments, it));
                    placement.cpu.push(CpuOperation { reason, ..self.describe(kernel, arguments) });
                }
            }
        }
        placement
    }

    fn kernel_calls(&self) -> impl Iterator<Item = (usize, &'m [u32])> {
        self.method.calls.iter().filter_map(|call| Some((call.kernel?, &*call.arguments)))
    }

    fn base(&self, value: u32) -> u32 {
        self.viewed.get(&value).copied().unwrap_or(value)
    }

    fn tensor(&self, value: u32) -> Option<&'m Tensor> {
        let Value::Tensor(tensor) = self.method.value(value) else { return None };
        Some(tensor)
    }

    fn describe(&self, kernel: &KernelName, arguments: &[u32]) -> CpuOperation {
        let members = |value: &u32| match self.method.value(*value) {
            Value::List(items) => items[..items.len().min(LISTED_TENSORS)].to_vec(),
            _ => vec![*value],
        };
        let outputs = arguments.last().map(members).unwrap_or_default();
        let inputs = arguments.iter().flat_map(members).filter(|value| !outputs.contains(value));
        CpuOperation {
            kernel: printable(kernel.full()),
            inputs: self.spell(inputs),
            outputs: self.spell(outputs.iter().copied()),
            reason: None,
        }
    }

    /// The first few of the values that are tensors.
    fn spell(&self, values: impl Iterator<Item = u32>) -> Vec<String> {
        let spelt = values.filter_map(|value| self.tensor(value)).map(|tensor| {
            let sizes = tensor.sizes.iter().map(|size| format!("{size}x"));
            String::from_iter(sizes) + self.element(tensor).unwrap_or("?")
        });
        spelt.take(LISTED_TENSORS).collect()
    }
}

fn role(tables: &Tables, kernel: &KernelName) -> Role {
    let (format, name) = (&tables.executorch, kernel.name.rsplit("::").next().unwrap_or_default());
    let lists = [
        (format.quantize, Role::Quantize),
        (format.dequantize, Role::Dequantize),
        (format.views, Role::View),
    ];
    let found = lists.iter().find(|(starts, _)| starts.iter().any(|start| name.starts_with(start)));
    found.map_or(Role::Operator, |(_, role)| *role)
}

/// Why a strict check fails on a kernel.
pub fn objection(Foreign { name, count, .. }: &Foreign) -> Diagnostic {
    let message = format!("{name} is left on the CPU ({})", counted(*count, "call"));
    Diagnostic::of_model(Kind::Structure, "strict-foreign", message)
        .help("--strict leaves the CPU only the quantize and dequantize at a delegate's edges")
}
