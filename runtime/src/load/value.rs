//! A value of any sort of the rule language.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use tosa_tables::rules::{
    self, Choice, Facts, ListKind, Nested, Num, Operand, Operands, Sequence, Truth, Type,
};

macro_rules! sorts {
    ($($variant:ident($ty:ty) $getter:ident,)*) => {
        #[derive(Clone)]
        pub enum Value<'a> {
            $($variant($ty),)*
        }

        $(impl<'a> From<$ty> for Value<'a> {
            fn from(value: $ty) -> Self {
                Self::$variant(value)
            }
        })*

        #[allow(dead_code, reason = "no function takes a name")]
        impl<'a> Value<'a> {
            $(pub fn $getter(self) -> $ty {
                match self {
                    Self::$variant(value) => value,
                    _ => unreachable!("tosa-codegen has checked the sorts"),
                }
            })*
        }
    };
}
sorts! {
    Number(Num) number,
    Truth(Truth) truth,
    List(List<'a>) list,
    Type(Type) ty,
    Enum(Choice) choice,
    Tensor(Operand<'a>) tensor,
    Tensors(Operands<'a>) tensors,
    Graph(Nested<'a>) graph,
    Name(&'static str) name,
    Operation(&'a Facts<'a>) operation,
}

impl Display for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) => value.fmt(f),
            Self::Truth(value) => value.fmt(f),
            Self::List(value) => value.show().fmt(f),
            Self::Type(value) => value.fmt(f),
            Self::Enum(value) => value.fmt(f),
            Self::Tensor(value) => value.fmt(f),
            Self::Tensors(value) => value.fmt(f),
            Self::Name(value) => value.fmt(f),
            Self::Graph(_) | Self::Operation(_) => Ok(()),
        }
    }
}

type Extremes = Option<(Num, Num)>;

/// One type for all the library's lists, each of which has its own. It is as lazy as they are.
#[derive(Clone)]
pub struct List<'a> {
    length: Num,
    kind: ListKind,
    item: Rc<dyn Fn(usize) -> Num + 'a>,
    extremes: Option<Rc<dyn Fn() -> Extremes + 'a>>,
}

impl<'a> List<'a> {
    pub fn of(list: impl rules::List + 'a) -> Value<'a> {
        let (length, kind, item) =
            (list.length(), list.kind(), Rc::new(move |index| list.item(index)));
        Value::List(Self { length, kind, item, extremes: Some(Rc::new(move || list.extremes())) })
    }

    /// As a metered list is: of another length, and with no shortcut past its walk.
    pub fn with_length(self, length: Num) -> Self {
        Self { length, extremes: None, ..self }
    }

    pub fn from_parts(
        (length, kind): (Num, ListKind),
        item: impl Fn(usize) -> Num + 'a,
    ) -> Value<'a> {
        Value::List(Self { length, kind, item: Rc::new(item), extremes: None })
    }
}

/// [`List::of`], for a list that borrows from others. It takes those over, and builds the list on
/// them again for each item.
macro_rules! derived {
    ($list:expr) => {
        $crate::load::value::List::from_parts(
            {
                let list = $list;
                (list.length(), list.kind())
            },
            move |index| $list.item(index),
        )
    };
}
pub(super) use derived;

impl Sequence for &List<'_> {
    type Item = Num;

    fn length(self) -> Num {
        self.length
    }

    fn item(self, index: usize) -> Num {
        (self.item)(index)
    }

    fn kind(self) -> ListKind {
        self.kind
    }

    fn extremes(self) -> Extremes {
        self.extremes.as_ref()?()
    }
}
