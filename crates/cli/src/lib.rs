//! The lightmlp command.
