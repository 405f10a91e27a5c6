//! One HTML file with no script, which fetches nothing.

use crate::Figure;
use crate::text::escape;

/// A page of this many sections gets a list of contents.
const LONG: usize = 4;

/// A page, written from top to bottom.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    opening: String,
    sections: Vec<Section>,
}

/// Every field is escaped already.
#[derive(Clone, Debug)]
struct Section {
    id: String,
    heading: String,
    body: String,
}

impl Page {
    /// What is added before the first section stands above the list of contents.
    pub fn new(title: &str) -> Self {
        Self { title: escape(title), opening: String::new(), sections: Vec::new() }
    }

    /// Starts a section, which the address `#id` leads to.
    pub fn section(&mut self, id: &str, heading: &str) -> &mut Self {
        self.sections.push(Section { id: escape(id), heading: escape(heading), body: String::new() });
        self
    }

    /// Adds plain text.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.push(&element("p", text))
    }

    /// Adds a line in a fixed-width font, such as a command.
    pub fn code(&mut self, text: &str) -> &mut Self {
        self.push(&format!("<p>{}</p>", element("code", text)))
    }

    /// Adds a box that draws the eye, such as a finding.
    pub fn callout(&mut self, heading: &str, paragraphs: &[&str]) -> &mut Self {
        let body: String = paragraphs.iter().map(|text| element("p", text)).collect();
        self.push(&format!("<aside>{}{body}</aside>", element("h3", heading)))
    }

    /// Adds a table whose first column names each row, and whose others are aligned as numbers.
    pub fn table(&mut self, header: &[impl AsRef<str>], rows: &[Vec<String>]) -> &mut Self {
        let header: String = header.iter().map(|name| element("th", name.as_ref())).collect();
        let cells = |row: &Vec<String>| row.iter().map(|cell| element("td", cell)).collect::<String>();
        let rows: String = rows.iter().map(|row| format!("<tr>{}</tr>", cells(row))).collect();
        self.push(&format!(r#"<div class="table"><table><tr>{header}</tr>{rows}</table></div>"#))
    }

    /// Adds figures, side by side where the screen has room.
    pub fn figures<'a>(&mut self, figures: impl IntoIterator<Item = &'a Figure>) -> &mut Self {
        self.push(&format!(
            r#"<div class="figures">{}</div>"#,
            figures.into_iter().map(Figure::svg).collect::<String>()
        ))
    }

    /// The whole document.
    pub fn html(&self) -> String {
        let (mut contents, mut sections) = (String::new(), String::new());
        for Section { id, heading, body } in &self.sections {
            contents += &format!(r##"<li><a href="#{id}">{heading}</a></li>"##);
            sections += &format!("<section id=\"{id}\"><h2>{heading}</h2>\n{body}</section>\n");
        }
        let contents =
            if self.sections.len() < LONG { String::new() } else { format!("<nav><ol>{contents}</ol></nav>") };
        format!(
            include_str!("page.html"),
            title = self.title,
            style = include_str!("page.css"),
            opening = self.opening,
            contents = contents,
            sections = sections,
        )
    }

    fn push(&mut self, html: &str) -> &mut Self {
        let body = self.sections.last_mut().map_or(&mut self.opening, |section| &mut section.body);
        body.extend([html, "\n"]);
        self
    }
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", escape(text))
}
