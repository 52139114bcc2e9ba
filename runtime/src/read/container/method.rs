//! What one method of an ExecuTorch program calls, with which values, and in how much memory.

use crate::limits;
use crate::read::abridged;
use crate::read::table::{Access, Budget, Table, table};

table!(method { NAME = 0, VALUES = 2, CHAINS = 5, OPERATORS = 6, DELEGATES = 7, BUFFER_SIZES = 8 });
table!(chain { INSTRUCTIONS = 2 });
table!(instruction { KIND = 0, CALL = 1 });
table!(call { CALLEE = 0, ARGUMENTS = 1 });
table!(operator { NAME = 0, OVERLOAD = 1 });
table!(value { KIND = 0, CONTENTS = 1 });
table!(contents { ITEMS = 0 });
table!(tensor { TYPE = 0, SIZES = 2, DATA = 5, ALLOCATION = 6, EXTRA = 9 });
table!(extra { LOCATION = 2 });
pub(super) use method::DELEGATES;

const KERNEL_CALL: u8 = 1;
const DELEGATE_CALL: u8 = 2;
/// The members of the union `KernelTypes`.
const INT: u8 = 2;
const BOOL: u8 = 3;
const TENSOR: u8 = 5;
const INT_LIST: u8 = 7;
const TENSOR_LIST: u8 = 10;
const OPTIONAL_TENSOR_LIST: u8 = 11;
const IN_ANOTHER_FILE: u8 = 1;

pub struct Method {
    pub name: String,
    pub delegate_count: usize,
    /// The bytes that ExecuTorch has planned for its tensors.
    pub planned: u64,
    pub kernels: Vec<KernelName>,
    /// In the order in which they run.
    pub calls: Vec<Call>,
    values: Vec<Value>,
}

pub struct KernelName {
    /// With its namespace, as in `aten::sort`.
    pub name: String,
    pub overload: String,
}

pub struct Call {
    /// An index into the method's kernels; `None` for a call of a delegate.
    pub kernel: Option<usize>,
    /// Indices of values. A kernel's results are among them, and the last is all of its results again.
    pub arguments: Box<[u32]>,
}

pub enum Value {
    /// A `bool` is 0 or 1.
    Number(i64),
    /// Indices of values.
    List(Box<[u32]>),
    Tensor(Tensor),
    Other,
}

pub struct Tensor {
    /// Its `ScalarType`.
    pub code: u8,
    pub is_constant: bool,
    pub sizes: Box<[i32]>,
}

impl Method {
    pub(super) fn read(table: Table<'_, '_>, budget: &Budget) -> Access<Self> {
        let kernel = |operator: Access<Table<'_, '_>>| {
            let operator = operator?;
            budget.spend_on("kernels and delegates", 1)?;
            let name = abridged(operator.text(operator::NAME)?.0);
            Ok(KernelName { name, overload: abridged(operator.text(operator::OVERLOAD)?.0) })
        };
        let kernels = table.tables(method::OPERATORS)?.map(kernel).collect::<Access<Vec<_>>>()?;
        let mut calls = Vec::new();
        for chain in table.tables(method::CHAINS)? {
            for instruction in chain?.tables(chain::INSTRUCTIONS)? {
                calls.extend(read_call(instruction?, kernels.len(), budget)?);
            }
        }
        let values = table.tables(method::VALUES)?.map(|value| read_value(value?, budget));
        Ok(Self {
            name: abridged(table.text(method::NAME)?.0),
            delegate_count: table.tables(DELEGATES)?.len(),
            planned: planned_bytes(table, budget)?,
            kernels,
            calls,
            values: values.collect::<Access<_>>()?,
        })
    }

    /// An index of -1 stands for an optional tensor that is left out.
    pub fn value(&self, index: u32) -> &Value {
        self.values.get(index as usize).unwrap_or(&Value::Other)
    }
}

impl KernelName {
    /// As in `aten::sort.values`.
    pub fn full(&self) -> String {
        format!("{}.{}", self.name, self.overload).trim_end_matches('.').to_owned()
    }
}

/// The runtime ignores the first size.
fn planned_bytes(table: Table<'_, '_>, budget: &Budget) -> Access<u64> {
    let sizes = table.payload(method::BUFFER_SIZES, 8)?;
    budget.spend(sizes.len())?;
    let mut sizes = sizes.as_chunks().0.iter().skip(1).map(|size| i64::from_le_bytes(*size));
    let total = sizes.try_fold(0_u64, |total, size| total.checked_add(size.try_into().ok()?));
    total.ok_or_else(|| budget.refuse("the size of a planned buffer is negative or too large"))
}

fn read_call(table: Table<'_, '_>, kernel_count: usize, budget: &Budget) -> Access<Option<Call>> {
    let (kind @ (KERNEL_CALL | DELEGATE_CALL), Some(call)) =
        (table.scalar(instruction::KIND)?, table.table(instruction::CALL)?)
    else {
        return Ok(None);
    };
    let callee = call.scalar::<u32>(call::CALLEE)? as usize;
    if kind == KERNEL_CALL && callee >= kernel_count {
        return Err(budget.refuse("it calls a kernel that it lacks"));
    }
    let arguments = indices(call.payload(call::ARGUMENTS, 4)?, 4, budget)?;
    Ok(Some(Call { kernel: (kind == KERNEL_CALL).then_some(callee), arguments }))
}

fn read_value(table: Table<'_, '_>, budget: &Budget) -> Access<Value> {
    let Some(contents) = table.table(value::CONTENTS)? else { return Ok(Value::Other) };
    let list = |width| indices(contents.payload(contents::ITEMS, width)?, width, budget);
    Ok(match table.scalar(value::KIND)? {
        INT => Value::Number(contents.scalar(contents::ITEMS)?),
        BOOL => Value::Number(contents.scalar::<u8>(contents::ITEMS)?.into()),
        INT_LIST => Value::List(list(8)?),
        TENSOR_LIST | OPTIONAL_TENSOR_LIST => Value::List(list(4)?),
        TENSOR => Value::Tensor(read_tensor(contents, budget)?),
        _ => Value::Other,
    })
}

fn read_tensor(table: Table<'_, '_>, budget: &Budget) -> Access<Tensor> {
    let sizes = indices(table.payload(tensor::SIZES, 4)?, 4, budget)?;
    if sizes.len() > limits::RANK {
        return Err(budget.refuse(limits::exceeded("the rank of a tensor", limits::RANK)));
    }
    let location = table.table(tensor::EXTRA)?.map(|extra| extra.scalar::<u8>(extra::LOCATION));
    let has_data =
        table.scalar::<u32>(tensor::DATA)? > 0 || location.transpose()? == Some(IN_ANOTHER_FILE);
    Ok(Tensor {
        code: table.scalar(tensor::TYPE)?,
        // A tensor with data and with planned memory too is a buffer that the model changes.
        is_constant: has_data && table.table(tensor::ALLOCATION)?.is_none(),
        sizes: sizes.iter().map(|size| size.cast_signed()).collect(),
    })
}

/// The low 32 bits of each number of `width` bytes. They stay in memory, which the budget pays for.
fn indices(bytes: &[u8], width: usize, budget: &Budget) -> Access<Box<[u32]>> {
    budget.spend(bytes.len().saturating_mul(16))?;
    let numbers = bytes.chunks_exact(width).filter_map(<[u8]>::first_chunk);
    Ok(numbers.copied().map(u32::from_le_bytes).collect())
}
