//! Collects nodes and constants. One that is asked for twice is made once, so members share what they have in common.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use lightmlp::ndarray::{ArrayRef, Dimension};
use prost::Message;

use super::proto::{self, Attribute, DataType, Node, Tensor, ValueInfo};
use super::value::Value;

/// A larger constant is some member's own weights, and not worth comparing.
const MOST_SHARED_BYTES: usize = 1 << 16;

#[derive(Default)]
pub struct Graph(RefCell<Parts>);

#[derive(Default)]
struct Parts {
    proto: proto::Graph,
    /// By a value's id.
    names: Vec<String>,
    taken: HashSet<String>,
    /// The id of each node or constant, by its bytes before it was named.
    made: HashMap<Vec<u8>, usize>,
}

/// What a constant can hold.
pub trait Element {
    const KIND: DataType;
    fn append_to(&self, tensor: &mut Tensor);
}

macro_rules! number {
    ($($number:ty => $kind:ident),*) => {$(
        impl Element for $number {
            const KIND: DataType = DataType::$kind;
            fn append_to(&self, tensor: &mut Tensor) {
                tensor.raw_data.extend(self.to_le_bytes());
            }
        }
    )*};
}
number!(f32 => Float, f64 => Double, i64 => Int64);

impl Element for String {
    const KIND: DataType = DataType::String;
    fn append_to(&self, tensor: &mut Tensor) {
        tensor.string_data.push(self.clone());
    }
}

impl Graph {
    /// An `[N, 1]` input. Declare them all first, so that their names are free.
    pub fn input(&self, name: &str, kind: DataType) -> Value<'_> {
        let parts = &mut *self.0.borrow_mut();
        let (id, name) = parts.name(name.into());
        parts.proto.input.push(ValueInfo::rows(name, kind, Some(1)));
        Value { graph: self, id, kind }
    }

    /// Makes `value` an output of the shape `[N]` or `[N, columns]`. If an input has its name, it gets a `_` more.
    pub fn output(&self, name: &str, value: Value, columns: Option<usize>) {
        let parts = &mut *self.0.borrow_mut();
        let (input, (_, name)) = (vec![parts.names[value.id].clone()], parts.name(name.into()));
        parts.proto.node.push(Node {
            op_type: "Identity".into(),
            input,
            output: vec![name.clone()],
            ..Node::default()
        });
        parts.proto.output.push(ValueInfo::rows(name, value.kind, columns));
    }

    pub fn constant<T: Element, D: Dimension>(&self, array: &ArrayRef<T, D>) -> Value<'_> {
        let dims = array.shape().iter().map(|&length| length as i64).collect();
        let mut tensor = Tensor { dims, data_type: T::KIND as i32, ..Tensor::default() };
        array.iter().for_each(|element| element.append_to(&mut tensor));
        let key = (tensor.encoded_len() <= MOST_SHARED_BYTES).then(|| tensor.encode_to_vec());
        self.once(key, "constant", T::KIND, |proto, name| proto.initializer.push(Tensor { name, ..tensor }))
    }

    /// An operator with one output, of the type `kind`. Its name may begin with a domain, as `ai.onnx.ml.Scaler` does.
    pub fn node(&self, operator: &str, inputs: &[Value], attribute: Vec<Attribute>, kind: DataType) -> Value<'_> {
        let (domain, operator) = operator.rsplit_once('.').unwrap_or(("", operator));
        let input = inputs.iter().map(|input| self.0.borrow().names[input.id].clone()).collect();
        let node = Node { input, output: Vec::new(), op_type: operator.into(), attribute, domain: domain.into() };
        let key = Some(node.encode_to_vec());
        self.once(key, operator, kind, |proto, name| proto.node.push(Node { output: vec![name], ..node }))
    }

    pub fn finish(self, name: &str) -> proto::Graph {
        proto::Graph { name: name.into(), ..self.0.into_inner().proto }
    }

    fn once(
        &self,
        key: Option<Vec<u8>>,
        label: &str,
        kind: DataType,
        add: impl FnOnce(&mut proto::Graph, String),
    ) -> Value<'_> {
        let parts = &mut *self.0.borrow_mut();
        let id = key.as_ref().and_then(|key| parts.made.get(key).copied()).unwrap_or_else(|| {
            let (id, name) = parts.name(format!("{label}_{}", parts.names.len()));
            add(&mut parts.proto, name);
            parts.made.extend(key.map(|key| (key, id)));
            id
        });
        Value { graph: self, id, kind }
    }
}

impl Parts {
    fn name(&mut self, mut name: String) -> (usize, String) {
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        self.names.push(name.clone());
        (self.names.len() - 1, name)
    }
}
