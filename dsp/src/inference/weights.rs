//! A network's parameters as a safetensors file.

use std::ops::Range;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};

/// A named part of a network's parameters, in row-major order.
#[derive(Clone, Debug)]
pub struct Tensor {
    /// Its name in a file, such as `layers.0.bias`.
    pub name: String,
    shape: Vec<usize>,
    /// The index of its first value among all the parameters.
    start: usize,
}

impl Tensor {
    pub(crate) fn new(name: impl Into<String>, shape: &[usize], start: usize) -> Self {
        Self { name: name.into(), shape: shape.to_vec(), start }
    }

    /// Where its values lie among all the parameters.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.shape.iter().product::<usize>()
    }
}

/// Why a file does not hold a network's weights.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's sentence documents it and its fields")]
pub enum WeightsError {
    #[error("the weights cannot be read: {0}")]
    Unreadable(#[from] SafeTensorError),
    #[error("the network has no tensor `{name}`")]
    Unknown { name: String },
    #[error("tensor `{name}` is {dtype} {found:?}, and should be F32 {expected:?}")]
    Mismatch { name: String, dtype: Dtype, found: Vec<usize>, expected: Vec<usize> },
}

/// Copies `tensors` from a safetensors `file`, which must hold exactly those, to their places in `parameters`.
pub fn load_weights(file: &[u8], tensors: &[Tensor], parameters: &mut [f32]) -> Result<(), WeightsError> {
    let file = SafeTensors::deserialize(file)?;
    if let Some(name) = file.names().into_iter().find(|name| tensors.iter().all(|it| it.name != *name)) {
        return Err(WeightsError::Unknown { name: name.to_owned() });
    }
    for tensor in tensors {
        let stored = file.tensor(&tensor.name)?;
        if stored.dtype() != Dtype::F32 || stored.shape() != tensor.shape {
            return Err(WeightsError::Mismatch {
                name: tensor.name.clone(),
                dtype: stored.dtype(),
                found: stored.shape().to_vec(),
                expected: tensor.shape.clone(),
            });
        }
        for (parameter, &bytes) in parameters[tensor.range()].iter_mut().zip(stored.data().as_chunks().0) {
            *parameter = f32::from_le_bytes(bytes);
        }
    }
    Ok(())
}

/// The safetensors file that holds these `tensors` of `parameters`.
pub fn save_weights(tensors: &[Tensor], parameters: &[f32]) -> Vec<u8> {
    let bytes: Vec<[u8; 4]> = parameters.iter().map(|parameter| parameter.to_le_bytes()).collect();
    let views = tensors.iter().map(|tensor| {
        let view = TensorView::new(Dtype::F32, tensor.shape.clone(), bytes[tensor.range()].as_flattened());
        (&tensor.name, view.expect("the range has the size of the shape"))
    });
    safetensors::serialize(views, None).expect("the tensors are well formed")
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAMETERS: [f32; 8] = [1.0, -2.5, 3.0, 1e-40, 5.0, 6.0, 0.1, f32::MAX];

    fn tensors() -> [Tensor; 2] {
        [Tensor::new("weight", &[2, 3], 0), Tensor::new("bias", &[2], 6)]
    }

    fn load(file: &[u8]) -> Result<[f32; 8], String> {
        let mut parameters = [0.0; 8];
        load_weights(file, &tensors(), &mut parameters).map_err(|error| error.to_string())?;
        Ok(parameters)
    }

    #[test]
    fn saved_weights_come_back_exactly() {
        assert_eq!(load(&save_weights(&tensors(), &PARAMETERS)), Ok(PARAMETERS));
    }

    #[test]
    fn a_wrong_name_shape_or_type_is_refused_and_so_is_a_cut_off_file() {
        let [weight, bias] = tensors();
        let saved = |tensors: &[Tensor]| save_weights(tensors, &PARAMETERS);
        let integers = TensorView::new(Dtype::I32, vec![2, 3], &[0; 24]).unwrap();
        let whole = saved(&tensors());
        for (file, words) in [
            (saved(&[weight.clone(), Tensor::new("offset", &[2], 6)]), "no tensor `offset`"),
            (saved(&[weight]), "`bias` not found"),
            (saved(&[Tensor::new("weight", &[3, 2], 0), bias]), "is F32 [3, 2], and should be F32 [2, 3]"),
            (safetensors::serialize([("weight", integers)], None).unwrap(), "is I32"),
            (whole[..whole.len() - 1].to_vec(), "cannot be read"),
        ] {
            let refusal = load(&file).unwrap_err();
            assert!(refusal.contains(words), "{refusal}");
        }
    }
}
