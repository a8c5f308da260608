//! The sketch document, its graph of kernels, evaluation and undo.
