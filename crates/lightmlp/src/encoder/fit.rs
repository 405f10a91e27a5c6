//! Decides each column's kind, and measures what encoding it takes.

use super::identifier::is_row_counter;
use super::roles::Role;
use super::survey::{Content, Survey, missing_code, range};
use super::{EncodeError, Encoder, Feature, Kind, Levels, Note, Numeric, Omission, Part, Roles, Scaling, share};
use crate::table::{Cell, Table, limits};

const TYPO_ADVICE: &str =
    ", unlike the rest of its column. Correct it or empty it, or read the column as categories with --categorical";

/// What becomes of a column.
enum Verdict {
    /// With the spellings that were merged.
    Use(Kind, Vec<Vec<String>>),
    Omit(Omission),
    Taken,
}

impl Encoder {
    /// Learns the features from some `rows` of a table, and notes what it left out or merged.
    pub fn fit(
        table: &Table,
        rows: &[usize],
        roles: &Roles,
        scaling: Scaling,
        threads: usize,
    ) -> Result<(Self, Vec<Note>), EncodeError> {
        let roles = roles.assign(table)?;
        let mut verdicts: Vec<_> = roles.iter().map(|_| Ok(Verdict::Taken)).collect();
        share(threads, rows.len() * roles.len(), &mut verdicts, |column, verdict| {
            *verdict = Candidate { table, column, rows, role: roles[column], scaling }.judge();
        });

        let (mut features, mut notes) = (Vec::new(), Vec::new());
        for (name, verdict) in table.names().iter().zip(verdicts) {
            match verdict? {
                Verdict::Use(kind, spellings) => {
                    notes.extend((!spellings.is_empty()).then(|| Note::Merged { column: name.to_owned(), spellings }));
                    if let Kind::Number(numeric) | Kind::Date { numeric, .. } = &kind {
                        notes.extend(
                            numeric.missing_code.map(|code| Note::MissingCode { column: name.to_owned(), code }),
                        );
                    }
                    features.push(Feature { name: name.to_owned(), kind });
                }
                Verdict::Omit(reason) => notes.push(Note::LeftOut { column: name.to_owned(), reason }),
                Verdict::Taken => {}
            }
        }
        if features.is_empty() {
            return Err(EncodeError::NoFeatures { left_out: notes });
        }
        Ok((Self { scaling, features }, notes))
    }
}

struct Candidate<'a> {
    table: &'a Table,
    column: usize,
    rows: &'a [usize],
    role: Role,
    scaling: Scaling,
}

impl Candidate<'_> {
    fn name(&self) -> &str {
        self.table.names().get(self.column)
    }

    fn judge(&self) -> Result<Verdict, EncodeError> {
        let content = match self.role {
            Role::Taken => return Ok(Verdict::Taken),
            Role::Ignored => return Ok(Verdict::Omit(Omission::Ignored)),
            Role::Categorical => Content::Words,
            Role::Free | Role::Kept => Content::of(self.table, self.column, self.rows, TYPO_ADVICE)?,
        };
        Ok(match content {
            Content::Words => self.category()?,
            Content::Numbers(survey) if survey.values.is_empty() => match self.category()? {
                // Words such as `none` and `unknown` are gaps only beside numbers.
                category @ Verdict::Use(..) => category,
                _ => Verdict::Omit(Omission::Empty),
            },
            Content::Numbers(survey)
                if self.role == Role::Free
                    && survey.gaps == 0
                    && is_row_counter(self.name(), self.column, &survey.values) =>
            {
                Verdict::Omit(Omission::RowCounter)
            }
            Content::Numbers(survey) => self.numeric(survey, &[Part::Value], Kind::Number),
            Content::Dates(survey, order) => {
                self.numeric(survey, &Part::OF_DATES, |numeric| Kind::Date { numeric, order })
            }
        })
    }

    fn numeric(
        &self,
        Survey { mut values, gaps, unit, .. }: Survey,
        parts: &[Part],
        kind: impl Fn(Numeric) -> Kind,
    ) -> Verdict {
        let mut ends = range(values.iter().copied());
        // Clipped, such a cell would still be a large error in its fold, and so decide which epoch is kept.
        let missing_code = missing_code(&values, ends);
        if let Some(code) = missing_code {
            values.retain(|&value| value != code);
            ends = range(values.iter().copied());
        }
        let scaled = |&part: &Part| {
            let scale = match part {
                Part::Value => self.scaling.fit(&mut values),
                _ => self.scaling.fit(part.of_each(&values).to_mut()),
            };
            Some((part, scale?))
        };
        let parts: Vec<_> = parts.iter().filter_map(scaled).collect();
        if parts.is_empty() && gaps == 0 {
            return Verdict::Omit(Omission::Constant);
        }
        Verdict::Use(
            kind(Numeric { parts, flags_gaps: gaps > 0 || missing_code.is_some(), missing_code, range: ends, unit }),
            Vec::new(),
        )
    }

    fn category(&self) -> Result<Verdict, EncodeError> {
        let column = &self.table.columns()[self.column];
        let counts = column.counts(self.rows);
        let cells = counts.iter().map(|(&cell, &rows)| (column.open(cell), rows));
        // An id may be missing here and there, but a column of rare remarks says something by being filled.
        let is_id = || {
            let mut filled = cells.clone().filter(|(cell, _)| *cell != Cell::Empty);
            counts.len() > 1 && filled.clone().count() * 10 >= self.rows.len() * 9 && filled.all(|(_, rows)| rows == 1)
        };
        if self.role == Role::Free && is_id() {
            return Ok(Verdict::Omit(Omission::AllDistinct));
        }
        if counts.len() > limits::LEVELS {
            return Err(EncodeError::TooManyLevels { column: self.name().to_owned(), found: counts.len() });
        }
        let (levels, merged) = Levels::fit(cells);
        Ok(if levels.len() < 2 {
            Verdict::Omit(Omission::Constant)
        } else {
            Verdict::Use(Kind::Category(levels), merged)
        })
    }
}
