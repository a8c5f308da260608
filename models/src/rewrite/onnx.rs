//! As much of ONNX's file format as Basic Pitch's graph needs. The tags are those of `onnx.proto`.

use prost::Message;

/// Of `TensorProto.DataType`.
const FLOAT: i32 = 1;
const INT64: i32 = 7;

/// Of `AttributeProto.AttributeType`.
const INT: i32 = 2;
const INTS: i32 = 7;

/// A message that is passed on unread.
type Encoded = Vec<u8>;

#[derive(Message)]
pub(super) struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, required, tag = "7")]
    pub(super) graph: Graph,
    #[prost(bytes = "vec", repeated, tag = "8")]
    operator_sets: Vec<Encoded>,
}

#[derive(Message)]
pub(super) struct Graph {
    #[prost(message, repeated, tag = "1")]
    pub(super) nodes: Vec<Node>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    pub(super) constants: Vec<Tensor>,
    #[prost(bytes = "vec", repeated, tag = "11")]
    inputs: Vec<Encoded>,
    #[prost(bytes = "vec", repeated, tag = "12")]
    outputs: Vec<Encoded>,
}

#[derive(Message)]
pub(super) struct Node {
    #[prost(string, repeated, tag = "1")]
    pub(super) inputs: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub(super) outputs: Vec<String>,
    #[prost(string, tag = "4")]
    pub(super) operator: String,
    #[prost(message, repeated, tag = "5")]
    pub(super) attributes: Vec<Attribute>,
}

#[derive(Clone, Message)]
pub(super) struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int64, optional, tag = "3")]
    integer: Option<i64>,
    #[prost(bytes = "vec", optional, tag = "4")]
    text: Option<Vec<u8>>,
    #[prost(int64, repeated, tag = "8")]
    integers: Vec<i64>,
    #[prost(int32, tag = "20")]
    kind: i32,
}

#[derive(Message)]
pub(super) struct Tensor {
    #[prost(int64, repeated, tag = "1")]
    pub(super) shape: Vec<i64>,
    #[prost(int32, tag = "2")]
    kind: i32,
    #[prost(string, tag = "8")]
    pub(super) name: String,
    /// The values, little-endian and in row-major order.
    #[prost(bytes = "vec", tag = "9")]
    bytes: Vec<u8>,
}

impl Graph {
    pub(super) fn constant(&self, name: &str) -> Option<&Tensor> {
        self.constants.iter().find(|tensor| tensor.name == name)
    }

    /// Where the first run of nodes with these operators begins.
    pub(super) fn position_of(&self, operators: &[&str]) -> Option<usize> {
        let is_it = |run: &[Node]| run.iter().map(|node| &node.operator).eq(operators);
        self.nodes.windows(operators.len()).position(is_it)
    }
}

impl Node {
    /// An attribute that is a list of `N` integers.
    pub(super) fn integers<const N: usize>(&self, name: &str) -> Option<[i64; N]> {
        self.attributes.iter().find(|it| it.name == name)?.integers.as_slice().try_into().ok()
    }
}

impl Attribute {
    pub(super) fn of_integer(name: &str, integer: i64) -> Self {
        Self { name: name.to_owned(), integer: Some(integer), kind: INT, ..Self::default() }
    }

    pub(super) fn of_integers(name: &str, integers: &[i64]) -> Self {
        Self { name: name.to_owned(), integers: integers.to_vec(), kind: INTS, ..Self::default() }
    }
}

impl Tensor {
    /// It has no name yet.
    pub(super) fn of_floats(shape: &[i64], values: &[f32]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { shape: shape.to_vec(), kind: FLOAT, name: String::new(), bytes }
    }

    /// A vector, which has no name yet.
    pub(super) fn of_integers(values: &[i64]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { shape: vec![values.len() as i64], kind: INT64, name: String::new(), bytes }
    }

    pub(super) fn floats(&self) -> Vec<f32> {
        self.bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    }
}
