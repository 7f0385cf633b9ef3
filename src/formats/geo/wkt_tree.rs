//! The syntax of well-known text. The crates for it read one version each, and stop at ESRI's
//! dialect or at a missing bracket, which `.prj` files are full of.

use super::method::letters;

/// Real systems nest about six deep.
const MAX_DEPTH: usize = 24;

/// `KEYWORD[value, ..., CHILD[...], ...]`.
#[derive(Default)]
pub struct Node<'a> {
    /// In lower case, with no underscore.
    keyword: String,
    /// Names and numbers, without their quotes.
    pub values: Vec<&'a str>,
    pub children: Vec<Node<'a>>,
    pub source: &'a str,
}

impl<'a> Node<'a> {
    /// A node with no keyword, whose children are the systems in `text`.
    pub fn parse(mut text: &'a str) -> Self {
        let mut root = Self::default();
        root.read_contents(&mut text, 0);
        root
    }

    fn read_contents(&mut self, rest: &mut &'a str, depth: usize) {
        while !rest.is_empty() && depth < MAX_DEPTH {
            let start = rest.trim_start();
            let mut is_quoted = false;
            let end = start.find(|c| {
                is_quoted ^= c == '"';
                !is_quoted && "[](),".contains(c)
            });
            let (word, tail) = start.split_at(end.unwrap_or(start.len()));
            *rest = tail.get(1..).unwrap_or_default();
            if tail.starts_with(['[', '(']) {
                let keyword = letters(word.split_whitespace().last().unwrap_or_default());
                let mut child = Self { keyword, ..Self::default() };
                child.read_contents(rest, depth + 1);
                child.source = &start[..start.len() - rest.len()];
                self.children.push(child);
                continue;
            }
            self.values.extend((!word.is_empty()).then(|| word.trim_end().trim_matches('"')));
            if !tail.starts_with(',') {
                return;
            }
        }
    }

    pub fn name(&self) -> &'a str {
        self.values.first().copied().unwrap_or_default()
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// The children that have one of `keywords`.
    pub fn all(&self, keywords: &'static [&str]) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| keywords.contains(&child.keyword.as_str()))
    }

    /// The first child that has one of `keywords`, or else the first such node further down.
    pub fn find(&self, keywords: &'static [&str]) -> Option<&Self> {
        self.all(keywords).next().or_else(|| self.children.iter().find_map(|it| it.find(keywords)))
    }

    /// The size in metres or radians of its own unit or that of its axes, and not of its parts'.
    pub fn unit(&self) -> Option<f64> {
        let own = self.all(&["unit", "lengthunit", "angleunit"]).next();
        own.map_or_else(|| self.all(&["axis"]).next()?.unit(), |unit| unit.number(1))
    }

    pub fn epsg_code(&self) -> Option<u16> {
        let id =
            self.all(&["authority", "id"]).find(|id| id.name().eq_ignore_ascii_case("EPSG"))?;
        id.values.get(1)?.parse().ok().filter(|&code| code < 32767)
    }
}
