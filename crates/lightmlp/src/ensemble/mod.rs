mod splits;
pub use splits::*;
