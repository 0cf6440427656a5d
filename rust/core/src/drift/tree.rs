//! Finds its way in the flat outline of a value.

use valpack_outline::{Content, Part, Step, Type, scale_of};

/// A part, with all that is in it.
#[derive(Clone, Copy, PartialEq)]
pub struct Node<'a>(&'a [Part]);

/// `parts` starts with one of them.
pub fn siblings(parts: &[Part]) -> impl Iterator<Item = Node<'_>> {
    let depth = parts.first().map_or(0, |it| it.depth);
    parts.chunk_by(move |_, next| next.depth > depth).map(Node)
}

impl<'a> Node<'a> {
    pub fn part(self) -> &'a Part {
        &self.0[0]
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        siblings(&self.0[1..])
    }

    fn attribute(self, name: &str) -> Option<Self> {
        self.children().find(|it| matches!(&it.part().step, Step::Attribute(own) if own == name))
    }

    fn texts(self) -> &'a [Option<String>] {
        if let Content::Texts(texts) = &self.part().content { texts } else { &[] }
    }

    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attribute("class").map_or(&[][..], Self::texts).iter().flatten().map(String::as_str)
    }

    /// The largest size of a double in it.
    pub fn scale(self) -> f64 {
        scale_of(self.0.iter().filter(|it| it.r#type == Type::Double).map(|it| match &it.content {
            Content::Doubles(numbers) => scale_of(numbers.iter().copied()),
            Content::Sketch(sketch) => sketch.scale,
            _ => 0.0,
        }))
    }

    /// As R code would pick the element with this place from 0: `["age"]` or `[2, 3]`.
    pub fn index(self, place: usize) -> String {
        let label = |names: Option<Self>, at: usize| match names.and_then(|it| it.texts().get(at)) {
            Some(Some(name)) if !name.is_empty() => format!("{name:?}"),
            _ => (at + 1).to_string(),
        };
        let Some(Content::Integers(extents)) = self.attribute("dim").map(|it| &it.part().content)
        else {
            let is_alone = self.part().length <= 1 && self.attribute("names").is_none();
            return if is_alone {
                String::new()
            } else {
                format!("[{}]", label(self.attribute("names"), place))
            };
        };
        let mut rest = place;
        let labels = extents.iter().enumerate().map(|(axis, &extent)| {
            let (extent, names) = (extent.max(1) as usize, self.attribute("dimnames"));
            let at = rest % extent;
            rest /= extent;
            label(names.and_then(|it| it.children().nth(axis)), at)
        });
        format!("[{}]", Vec::from_iter(labels).join(", "))
    }

    /// The way to a child that has this place among the children.
    pub fn way_to(self, child: Self, place: usize) -> String {
        match &child.part().step {
            Step::Named(name) if is_syntactic(name) => format!("${name}"),
            Step::Named(name) => format!("$`{name}`"),
            Step::Attribute(name) if self.part().r#type == Type::S4 => format!("@{name}"),
            Step::Attribute(name) => format!(" attr(,{name:?})"),
            _ => format!("[[{}]]", place + 1),
        }
    }

    /// "double of length 3".
    pub fn describe(self) -> String {
        let Part { r#type, length, .. } = self.part();
        let name = format!("{type:?}").to_lowercase();
        match r#type {
            Type::Null => "NULL".into(),
            Type::Language | Type::S4 | Type::Function | Type::Environment | Type::Other => name,
            _ => format!("{name} of length {length}"),
        }
    }
}

fn is_syntactic(name: &str) -> bool {
    !name.starts_with(char::is_numeric)
        && name.chars().all(|it| it.is_alphanumeric() || "._".contains(it))
}
