//! From an operation as the dialect writes it to the node that it stands for.

use tosa_tables::Kind;
use tosa_tables::raw::rules::Num;
use tosa_tables::raw::validate::Element;
use tosa_tables::raw::{ArgumentType, AttributeKind, EnumInfo, SpirvFormat, TypeId};

use crate::draft::Draft;
use crate::graph::{Attribute, Graph, Run, Type, TypeRef, Value, ValueId};
use crate::limits;
use crate::read::mlir::lossy;

const LONGEST: i64 = limits::LIST_LENGTH as i64;

/// Completes the graph's last node, which has its attributes as they are written.
pub struct Meaning<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    pub format: &'static SpirvFormat,
    pub node: usize,
    pub drops_axis: bool,
}

impl<'a> Meaning<'_, 'a> {
    /// A node with a part that stands for nothing is taken back, so that it is blamed only once.
    pub fn finish(mut self, operands: Run, results: &[TypeRef]) {
        let first_defect = self.graph.defects.len();
        self.respell_attributes();
        self.link_operands(operands);
        self.link_results(results);
        if self.graph.defects.len() > first_defect {
            self.graph.nodes.truncate(self.node);
            self.graph.rejected_operations += 1;
        }
    }

    fn respell_attributes(&mut self) {
        let node = self.graph.nodes[self.node];
        for (index, attribute) in node.operator.attributes.iter().enumerate() {
            let meant = match (&attribute.kind, self.graph.attributes_of(&node)[index]) {
                (
                    AttributeKind::Enum(info) | AttributeKind::Type(info, _),
                    Attribute::Word(word),
                ) => self.enum_value(attribute.name, info, word),
                (
                    AttributeKind::Tensor(ArgumentType::Fixed(element), _),
                    Attribute::Tensor(value),
                ) => self.list(*element, value),
                _ => None,
            };
            if let Some(meant) = meant {
                self.graph.set_attribute(self.node, index, meant);
            }
        }
    }

    fn enum_value(
        &mut self,
        attribute: &str,
        info: &EnumInfo,
        word: &str,
    ) -> Option<Attribute<'a>> {
        let spellings = self.format.enums.iter().find(|known| known.name == info.name)?.spellings;
        if let Some((_, name)) = spellings.iter().find(|(spelling, _)| *spelling == word) {
            return Some(Attribute::Word(name));
        }
        let listed = Vec::from_iter(spellings.iter().map(|(spelling, _)| *spelling)).join(", ");
        let word = lossy(word.as_bytes());
        let message = format!("{attribute} is {word}, but must be one of {listed}");
        self.refuse(Kind::Attribute, "spirv-enum", message);
        None
    }

    /// The generic form writes a list as a constant vector. The rules refuse any other tensor.
    fn list(&mut self, element: TypeId, value: ValueId) -> Option<Attribute<'a>> {
        let tensor = self.graph.view(value);
        let (Some(&[Num::Int(length @ 0..=LONGEST)]), Some(data)) = (tensor.dims, tensor.elements)
        else {
            return None;
        };
        let items = (0..length as usize).map(|index| data.at(index).int().map(Num::Int));
        let items: Vec<Num> = items.collect::<Option<_>>()?;
        (tensor.element == Element::Known(element)).then(|| self.graph.add_integers(items))
    }

    fn link_operands(&mut self, written: Run) {
        let inputs = self.graph.nodes[self.node].operator.inputs;
        let start = self.graph.links.len();
        for (index, link) in written.range().enumerate() {
            let value = self.graph[self.graph.links[link]];
            // With too few operands or too many, there is no telling which is a shape.
            let ty = match inputs.get(index).filter(|_| written.len() == inputs.len()) {
                Some(input) if input.ty == ArgumentType::Shape => self.shape(input.name, value.ty),
                _ => self.tensor(value.ty),
            };
            let operand = self.graph.add_value(Value { ty, ..value });
            self.graph.links.push(operand);
        }
        self.graph.nodes[self.node].operands = Run::since(start, &self.graph.links);
    }

    fn link_results(&mut self, written: &[TypeRef]) {
        let start = self.graph.links.len();
        for ty in written {
            let result = self.result(*ty);
            self.graph.links.push(result);
        }
        self.graph.finish_node(self.node, Run::since(start, &self.graph.links));
    }

    fn result(&mut self, written: TypeRef) -> ValueId {
        let mut ty = self.tensor(written);
        if self.has_no_axis_left()
            && matches!(self.graph[ty].dims.as_deref(), Some([Num::Int(1) | Num::Unknown]))
        {
            ty = self.graph.add_type(Type { dims: Some(Box::new([])), ..self.graph[ty] });
        }
        self.graph.add_value(Value::of(ty))
    }

    fn has_no_axis_left(&self) -> bool {
        let first = self.graph.linked(self.graph.nodes[self.node].operands).first();
        let is_vector =
            |value: &ValueId| matches!(self.graph.type_of(*value).dims.as_deref(), Some([_]));
        self.drops_axis && first.is_some_and(is_vector)
    }

    /// The tensor type that `written` stands for.
    fn tensor(&mut self, written: TypeRef) -> TypeRef {
        let ty = &self.graph[written];
        match self.format.stand_ins.iter().find(|(id, _)| ty.element == Element::Known(*id)) {
            Some(&(_, meant)) => {
                self.graph.add_type(Type { element: Element::Known(meant), ..ty.clone() })
            }
            None => written,
        }
    }

    /// The shape type that the vector `written` stands for.
    fn shape(&mut self, input: &str, written: TypeRef) -> TypeRef {
        let (tables, ty) = (self.graph.tables, &self.graph[written]);
        let element = Element::Known(self.format.shape_element);
        let (kind, demand) = match ty.dims.as_deref() {
            _ if ty.element != element => (Kind::Type, format!("hold {}", element.name(tables))),
            Some(&[length @ (Num::Int(0..=LONGEST) | Num::Unknown)]) => {
                return self.graph.add_type(self.graph.shape_type(length));
            }
            Some([_]) => (Kind::Shape, format!("hold from 0 to {LONGEST} sizes")),
            _ => (Kind::Shape, "have rank 1".to_owned()),
        };
        let shown = ty.view().display(tables).to_string();
        self.refuse(kind, "spirv-shape", format!("{input} ({shown}) is a shape, so must {demand}"));
        written
    }

    fn refuse(&mut self, kind: Kind, rule: &'static str, message: String) {
        let node = self.graph.nodes[self.node];
        self.graph.defects.push(Draft::new(kind, rule, node.operator.name, node.site, message));
    }
}
