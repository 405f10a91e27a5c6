//! What an experiment hands back.

use lightmlp_report::{Figure, Page};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Lesson {
    /// The headline figures.
    pub results: Value,
    /// Each with the name for its file.
    pub figures: Vec<(String, Figure)>,
    paragraphs: Vec<String>,
    table: Option<(Vec<&'static str>, Vec<Vec<String>>)>,
}

impl Lesson {
    pub fn new(results: Value) -> Self {
        Self { results, figures: Vec::new(), paragraphs: Vec::new(), table: None }
    }

    pub fn say(mut self, paragraph: impl Into<String>) -> Self {
        self.paragraphs.push(paragraph.into());
        self
    }

    pub fn table(self, header: &[&'static str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { table: Some((header.to_vec(), rows.into_iter().collect())), ..self }
    }

    pub fn show(self, name: &str, figure: Figure) -> Self {
        self.show_all([(name.to_owned(), figure)])
    }

    pub fn show_all(mut self, figures: impl IntoIterator<Item = (String, Figure)>) -> Self {
        self.figures.extend(figures);
        self
    }

    pub fn write(&self, page: &mut Page) {
        for paragraph in &self.paragraphs {
            page.paragraph(paragraph);
        }
        if let Some((header, rows)) = &self.table {
            page.table(header, rows);
        }
        page.figures(self.figures.iter().map(|(_, figure)| figure));
    }
}
