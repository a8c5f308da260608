//! The humroll window.
