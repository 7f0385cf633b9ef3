//! Rows of cells under a header, as text, Markdown and HTML.

pub struct Table {
    /// How many columns hold names. The others hold numbers, and are set to the right.
    names: usize,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// `header` has its cells between bars, and a double bar after the last column of names.
    pub fn new(header: &str, rows: impl Iterator<Item = Vec<String>>) -> Self {
        let names = header.split("||").next().unwrap_or_default().split('|').count();
        let header = header.split('|').filter(|cell| !cell.is_empty()).map(Into::into).collect();
        Self { names, rows: std::iter::once(header).chain(rows).collect() }
    }

    pub fn text(&self) -> String {
        let widths: Vec<_> = (0..self.rows[0].len())
            .map(|column| {
                self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
            })
            .collect();
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| match column < self.names
        {
            true => format!("{cell:<width$}"),
            false => format!("{cell:>width$}"),
        };
        let line = |row: &Vec<String>| {
            let cells: Vec<_> = row.iter().zip(&widths).enumerate().map(cell).collect();
            cells.join("  ").trim_end().to_owned()
        };
        self.rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    pub fn markdown(&self) -> String {
        let line = |row: &Vec<String>| {
            format!("| {} |", row.iter().map(|it| as_markdown(it)).collect::<Vec<_>>().join(" | "))
        };
        let rule =
            "|---".repeat(self.names) + &"|--:".repeat(self.rows[0].len() - self.names) + "|";
        let mut lines: Vec<_> = self.rows.iter().map(line).collect();
        lines.insert(1, rule);
        lines.join("\n")
    }

    pub fn html(&self) -> String {
        let row = |(index, cells): (usize, &Vec<String>)| {
            let tag = if index == 0 { "th" } else { "td" };
            let cell = |(column, text): (usize, &String)| {
                let class = if column < self.names { " class=\"name\"" } else { "" };
                format!("<{tag}{class}>{}</{tag}>", as_html(text))
            };
            format!("<tr>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<String>())
        };
        let rows: String = self.rows.iter().enumerate().map(row).collect();
        format!("<div class=\"table\"><table>\n{rows}</table></div>")
    }
}

/// Text from outside the program passes through this or [`as_markdown`], so it stays text.
pub fn as_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn as_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '#' | '~' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_cell_of_text() {
        let table = Table::new("path||ms", [vec!["<a|b>\n".into(), "1".into()]].into_iter());
        assert_eq!(table.markdown(), "| path | ms |\n|---|--:|\n| \\<a\\|b\\>  | 1 |");
        assert!(table.html().contains(">&lt;a|b&gt;\n</td><td>1</td>"));
    }
}
