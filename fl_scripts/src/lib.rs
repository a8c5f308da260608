//! The two scripts that run inside FL Studio.
