//! SVG plots and a self-contained HTML page, from plain data.
//!
//! [`Plot`], [`Bars`] and [`Matrix`] each draw a [`Figure`], and a [`Page`] holds figures, text and tables. Figures
//! are laid out at a phone's width and scale up. Every string given is shown as text, never read as markup, and values
//! that are not finite are left out. [`fit`] builds the report on a model from them.
//!
//! ```
//! use lightmlp_report::{Axis, Page, Plot, Series};
//!
//! let curve = Plot::new("Training", Axis::linear("epoch"), Axis::log("loss"))
//!     .with(Series::line("training rows", [(1.0, 0.7), (2.0, 0.2), (3.0, 0.05)]))
//!     .draw();
//! let mut page = Page::new("My fit");
//! page.section("loss", "Loss").paragraph("It fell in every epoch.").figures(&[curve]);
//! assert!(page.html().contains("<svg"));
//! ```

mod axis;
mod bars;
mod canvas;
pub mod colour;
pub mod fit;
mod matrix;
mod page;
mod plot;
mod text;

pub use axis::Axis;
pub use bars::Bars;
pub use canvas::{Anchor, Canvas, Figure, Point};
pub use colour::Shades;
pub use matrix::Matrix;
pub use page::Page;
pub use plot::{Field, Plot, Series};
pub use text::number;
