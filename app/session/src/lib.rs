//! The running app without a face: operations, jobs and events.
