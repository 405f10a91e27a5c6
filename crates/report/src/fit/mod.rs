//! A model and its diagnosis, as text for a terminal or as a page. The command and Python both show these.

mod page;
mod plots;
mod scores;
pub mod terminal;

pub use page::page;
