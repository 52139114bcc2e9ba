//! Computes the operations that only move or convert the elements of constants.
//!
//! An operator's `[moves]` says where in an input each element of its result comes from. Most moves
//! treat each axis by itself, so the folder lists, for each axis of the result, the offset in the
//! input that each index stands for. An element's place is the sum of one offset from each list.

use tosa_tables::rules::Num;
use tosa_tables::tables::{Formula, Movement};
use tosa_tables::validate::{Side, Validator};

use super::formula::Binding;
use super::workspace::{Tried, Workspace};
use crate::graph::{Attribute, Contents, Data, NodeId, Scalar, Type, Value, ValueId};

/// For each axis of the result, the offset of each index, or `None` for one outside the input.
type Offsets = Vec<Vec<Option<usize>>>;

/// An operation that has a [`Movement`].
pub struct Mover {
    node: NodeId,
    movement: &'static Movement,
    binding: Binding,
    sources: Vec<ValueId>,
    result: ValueId,
}

impl Mover {
    pub fn of(work: &Workspace<'_>, node: NodeId, validator: Validator) -> Option<Self> {
        let movement = work.graph[node].operator.rewriting.movement.as_ref()?;
        let binding = Binding::of(node, movement.formulas, validator);
        let (sources, result) = (argument(work, node, movement.from), *work.results(node).first()?);
        (!sources.is_empty()).then_some(Self { node, movement, binding, sources, result })
    }

    /// The operands whose elements the result has.
    pub fn origins(&self, work: &Workspace<'_>) -> Vec<ValueId> {
        let fill = self.movement.fill.map(|fill| argument(work, self.node, fill));
        self.sources.iter().copied().chain(fill.into_iter().flatten()).collect()
    }

    /// The input, if the result is the same tensor.
    pub fn unchanged(&self, work: &Workspace<'_>) -> Option<ValueId> {
        let &[source] = &self.sources[..] else { return None };
        let (from, to) = (work.graph.type_of(source), work.graph.type_of(self.result));
        let is_all = |formula: Option<Formula>, plain: &dyn Fn(usize) -> i64| {
            let items = formula.map_or(Ok(Vec::new()), |it| self.binding.integers(work, it));
            items.is_ok_and(|items| items.iter().enumerate().all(|(axis, it)| *it == plain(axis)))
        };
        let Movement { axes, start, step, indices, .. } = *self.movement;
        let is_same = from.is_same(to) && from.sign == to.sign && from.count().is_some();
        (is_same && indices.is_none() && is_all(axes, &|axis| axis as i64))
            .then_some(source)
            .filter(|_| is_all(start, &|_| 0) && is_all(step, &|_| 1))
    }

    /// The value of the result. Every operand must be a constant.
    pub fn fold(&self, work: &mut Workspace<'_>) -> Tried<Value> {
        let (ty, refused) = (work.graph[self.result].ty, "its constants cannot be folded");
        let (count, scalar) =
            (work.graph[ty].count(), Scalar::of(work.graph.tables, &work.graph[ty]));
        let count = count.filter(|_| !scalar.is_opaque()).ok_or(refused)?;
        if let Some(word) = self.splat(work, scalar) {
            return Ok(work.graph.constant_of_words(ty, &[word]));
        }
        work.reserve(count.saturating_mul(scalar.bytes()))?;
        let mut bytes = Vec::with_capacity(count * scalar.bytes());
        let mut put = |word: u64| bytes.extend_from_slice(&word.to_le_bytes()[..scalar.bytes()]);
        self.words(work, scalar, &mut put).ok_or(refused)?;
        match bytes.len() == count * scalar.bytes() {
            true => Ok(work.graph.constant(ty, Data::Bytes(bytes.into()))),
            false => Err(refused.to_owned()),
        }
    }

    /// Whether a flag of the operation may change what its elements mean.
    pub fn has_flag(&self, work: &Workspace<'_>) -> bool {
        work.attributes(self.node).iter().any(|(_, it)| matches!(it, Attribute::Bool(true)))
    }

    fn splat(&self, work: &Workspace<'_>, to: Scalar) -> Option<u64> {
        let mut words = self.origins(work).into_iter().map(|origin| {
            let contents = contents(work, origin).filter(|it| it.count > 0)?;
            let word = contents.splat().or((contents.count == 1).then(|| contents.word(0)))?;
            contents.scalar.cast(word, to)
        });
        let first = words.next()??;
        let is_plain = self.movement.indices.is_none() && !self.has_flag(work);
        (is_plain && words.all(|word| word == Some(first))).then_some(first)
    }

    fn words(&self, work: &Workspace<'_>, to: Scalar, put: &mut impl FnMut(u64)) -> Option<()> {
        let Movement { axes, start, step, wraps, fill, along, indices, .. } = *self.movement;
        let source = contents(work, self.sources[0])?;
        let count = work.graph.type_of(self.result).count()?;
        if axes.is_none()
            && start.is_none()
            && step.is_none()
            && !wraps
            && along.is_none()
            && indices.is_none()
        {
            (source.count == count && !self.has_flag(work)).then_some(())?;
            return source.words().try_for_each(|word| source.scalar.cast(word, to).map(&mut *put));
        }
        let element = work.graph.type_of(self.result).element;
        self.origins(work)
            .iter()
            .all(|it| work.graph.type_of(*it).element == element)
            .then_some(())?;
        if let Some(axis) = along {
            return self.join(
                work,
                usize::try_from(self.binding.integers(work, axis).ok()?.pop()?).ok()?,
                put,
            );
        }
        if let Some(indices) = indices {
            return self.gather(work, *argument(work, self.node, indices).first()?, put);
        }
        let fill = fill.and_then(|fill| contents(work, *argument(work, self.node, fill).first()?));
        let fill = fill.filter(|fill| fill.count == 1).map(|fill| fill.word(0));
        walk(&self.offsets(work)?, Some(0), &mut |place| {
            place.map(|it| source.word(it)).or(fill).map(&mut *put)
        })
    }

    fn offsets(&self, work: &Workspace<'_>) -> Option<Offsets> {
        let (from, to) =
            (sizes(work.graph.type_of(self.sources[0]))?, sizes(work.graph.type_of(self.result))?);
        let list = |formula: Option<Formula>, plain: &dyn Fn(usize) -> i64| match formula {
            Some(formula) => {
                self.binding.integers(work, formula).ok().filter(|it| it.len() == to.len())
            }
            None => Some((0..to.len()).map(plain).collect()),
        };
        let axes = list(self.movement.axes, &|axis| axis as i64)?;
        let (starts, steps) =
            (list(self.movement.start, &|_| 0)?, list(self.movement.step, &|_| 1)?);
        let of_axis = |axis: usize| {
            let source_axis = usize::try_from(axes[axis]).ok()?;
            let size = i64::try_from(*from.get(source_axis)?).ok().filter(|size| *size > 0)?;
            let stride: usize = from[source_axis + 1..].iter().product();
            let offset = |index: usize| {
                let at = starts[axis].checked_add(steps[axis].checked_mul(index as i64)?)?;
                let at = if self.movement.wraps { at.rem_euclid(size) } else { at };
                (0..size).contains(&at).then(|| at as usize * stride)
            };
            Some((0..to[axis]).map(offset).collect())
        };
        (from.len() == to.len() && !to.contains(&0))
            .then(|| (0..to.len()).map(of_axis).collect())?
    }

    fn join(&self, work: &Workspace<'_>, axis: usize, put: &mut impl FnMut(u64)) -> Option<()> {
        let rows: usize = sizes(work.graph.type_of(self.result))?.get(..axis)?.iter().product();
        let parts: Vec<Contents<'_>> =
            self.sources.iter().map(|it| contents(work, *it)).collect::<Option<_>>()?;
        let total = parts.iter().try_fold(0usize, |total, part| total.checked_add(part.count));
        (total == work.graph.type_of(self.result).count() && total != Some(0)).then_some(())?;
        for (row, part) in (0..rows).flat_map(|row| parts.iter().map(move |part| (row, part))) {
            let length = part.count / rows;
            (row * length..(row + 1) * length).for_each(|index| put(part.word(index)));
        }
        Some(())
    }

    fn gather(
        &self,
        work: &Workspace<'_>,
        indices: ValueId,
        put: &mut impl FnMut(u64),
    ) -> Option<()> {
        let (source, indices) = (contents(work, self.sources[0])?, contents(work, indices)?);
        let &[batches, rows, length] = &sizes(work.graph.type_of(self.sources[0]))?[..] else {
            return None;
        };
        let per_batch =
            indices.count.checked_div(batches).filter(|it| it * batches == indices.count)?;
        (indices.count.checked_mul(length) == work.graph.type_of(self.result).count())
            .then_some(())?;
        for (position, word) in indices.words().enumerate() {
            let row = usize::try_from(indices.scalar.decode(word).int()?)
                .ok()
                .filter(|row| *row < rows)?;
            let first = (position / per_batch * rows + row) * length;
            (first..first + length).for_each(|index| put(source.word(index)));
        }
        Some(())
    }
}

/// Visits the place in the input of each element of the result, in order.
fn walk(
    offsets: &[Vec<Option<usize>>],
    base: Option<usize>,
    visit: &mut impl FnMut(Option<usize>) -> Option<()>,
) -> Option<()> {
    let Some((axis, inner)) = offsets.split_first() else { return visit(base) };
    axis.iter().try_for_each(|offset| walk(inner, base.zip(*offset).map(|(a, b)| a + b), visit))
}

/// The operands of one input: one, none if it is left out, or a list.
pub fn argument(work: &Workspace<'_>, node: NodeId, input: usize) -> Vec<ValueId> {
    let (operands, inputs) =
        (work.graph.linked(work.graph[node].operands), work.graph[node].operator.inputs);
    operands.get(Side::Inputs.range(inputs, input, operands.len())).unwrap_or_default().to_vec()
}

fn contents<'g>(work: &'g Workspace<'_>, value: ValueId) -> Option<Contents<'g>> {
    work.graph.contents(work.graph[value])
}

fn sizes(ty: &Type<'_>) -> Option<Vec<usize>> {
    ty.dims.as_ref()?.iter().map(|size: &Num| size.int()?.try_into().ok()).collect()
}
