//! YAML as a tree of text. Every value stays as it was typed, and knows its line.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::model::did_you_mean;

const DEEPEST: usize = 16;
/// Aliases of aliases could otherwise fill the memory.
const MOST_VALUES: usize = 1_000_000;

#[derive(Debug, Clone)]
pub struct Node {
    pub line: usize,
    pub value: Value,
}

#[derive(Debug, Clone)]
pub enum Value {
    Nothing,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// A line, and what is wrong there.
pub type Fault = (usize, String);
pub type Parsed<T> = Result<T, Fault>;

#[derive(Default)]
struct Builder {
    /// Each with its anchor, and the count of values at its start.
    open: Vec<(Node, usize, usize)>,
    anchored: HashMap<usize, (Node, usize)>,
    values: usize,
    root: Option<Node>,
}

pub fn parse(text: &str) -> Parsed<Node> {
    let mut tree = Builder::default();
    // Text that was pasted from a page has spaces that YAML does not take for such.
    let text = text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
    for event in Parser::new_from_str(&text) {
        let (event, span) =
            event.map_err(|it| (it.marker().line(), format!("this is not YAML: {}", it.info())))?;
        tree.take(event, span.start.line())?;
    }
    Ok(tree.root.unwrap_or(Node { line: 1, value: Value::Nothing }))
}

impl Builder {
    fn take(&mut self, event: Event, line: usize) -> Parsed<()> {
        let (node, anchor, start) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                if self.open.len() == DEEPEST {
                    return Err((line, format!("it is nested more than {DEEPEST} deep")));
                }
                let is_list = matches!(event, Event::SequenceStart(..));
                let value = if is_list { Value::List(Vec::new()) } else { Value::Map(Vec::new()) };
                self.open.push((Node { line, value }, anchor, self.values));
                return Ok(());
            }
            Event::SequenceEnd | Event::MappingEnd => self.open.pop().expect("it has begun"),
            Event::Scalar(text, style, anchor, _) => {
                let is_null = ["", "~", "null", "Null", "NULL"].contains(&&*text);
                let value = match style {
                    ScalarStyle::Plain if is_null => Value::Nothing,
                    _ => Value::Text(text.trim().into()),
                };
                (Node { line, value }, anchor, self.values)
            }
            Event::Alias(anchor) => {
                let known = self.anchored.get(&anchor);
                let (node, size) = known.ok_or((line, "an alias is inside its anchor".into()))?;
                self.values += size;
                (node.clone(), 0, 0)
            }
            _ => return Ok(()),
        };
        self.values += 1;
        if self.values > MOST_VALUES {
            return Err((line, format!("it has more than {MOST_VALUES} values")));
        }
        if anchor > 0 {
            self.anchored.insert(anchor, (node.clone(), self.values - start));
        }
        self.place(node)
    }

    fn place(&mut self, node: Node) -> Parsed<()> {
        // No value has line 0, so that marks a key which waits for its own.
        let awaited = Node { line: 0, value: Value::Nothing };
        match self.open.last_mut().map(|it| &mut it.0.value) {
            Some(Value::List(items)) => items.push(node),
            Some(Value::Map(pairs)) => match pairs.last_mut().filter(|it| it.1.line == 0) {
                Some((key, value)) => *value = Node { line: key.line, ..node },
                None => pairs.push((node, awaited)),
            },
            _ if node.is_nothing() => {}
            _ if self.root.is_some() => return node.fault("a second document starts here"),
            _ => self.root = Some(node),
        }
        Ok(())
    }
}

impl Node {
    pub fn fault<T>(&self, problem: impl Into<String>) -> Parsed<T> {
        Err((self.line, problem.into()))
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self.value, Value::Nothing)
    }

    pub fn text(&self) -> Parsed<String> {
        match &self.value {
            Value::Text(text) if !text.is_empty() => Ok(text.clone()),
            Value::Text(_) | Value::Nothing => self.fault("a value is missing"),
            _ => self.fault("one value is wanted here. Put text with a colon in quotes"),
        }
    }

    /// One item needs no brackets.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            Value::Nothing => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn texts(&self) -> Parsed<Vec<String>> {
        self.items().iter().map(Self::text).collect()
    }

    /// Names hold no commas, so they need no brackets either.
    pub fn names(&self) -> Parsed<Vec<Self>> {
        let Value::Text(text) = &self.value else { return Ok(self.items().into()) };
        let name = |it: &str| Self { line: self.line, value: Value::Text(it.trim().into()) };
        Ok(text.split(',').map(name).collect())
    }

    /// Names with their values, from a map, or from a list of names or maps.
    pub fn named(&self) -> Parsed<Vec<(Self, Self)>> {
        let pairs = |item: Self| match item.value {
            Value::Map(pairs) => pairs,
            _ => vec![(item.clone(), Self { value: Value::Nothing, ..item })],
        };
        Ok(self.names()?.into_iter().flat_map(pairs).collect())
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Parsed<T> {
        let text = self.text()?;
        let names = Vec::from_iter(choices.iter().map(|it| it.0));
        let found = choices.iter().find(|it| it.0.eq_ignore_ascii_case(&text));
        found.map(|it| Ok(it.1)).unwrap_or_else(|| {
            let (hint, all) = (did_you_mean(&text, names.iter().copied()), names.join(", "));
            self.fault(format!("'{text}'{hint} is none of {all}"))
        })
    }

    pub fn flag(&self) -> Parsed<bool> {
        self.choice(&[("true", true), ("false", false), ("yes", true), ("no", false)])
    }

    /// A map whose keys are all among `known`.
    pub fn fields(&self, known: &[&'static str]) -> Parsed<Fields<'_>> {
        let pairs = match &self.value {
            Value::Map(pairs) => &pairs[..],
            Value::Nothing => &[],
            _ => return self.fault(format!("keys are wanted here: {}", known.join(", "))),
        };
        let plain = |key: &str| key.to_lowercase().replace(['-', '.', ' '], "_");
        let mut fields = HashMap::new();
        for (key, value) in pairs {
            let typed = key.text()?;
            let Some(&name) = known.iter().find(|it| plain(it) == plain(&typed)) else {
                let hint = did_you_mean(&typed, known.iter().copied());
                return key.fault(format!("the key '{typed}' is unknown{hint}"));
            };
            if let Some(first) = fields.insert(name, value) {
                return key.fault(format!("'{typed}' is on line {} already", first.line));
            }
        }
        Ok(Fields(fields))
    }
}

pub struct Fields<'a>(HashMap<&'static str, &'a Node>);

impl<'a> Fields<'a> {
    /// A key without a value counts as absent.
    pub fn get<T>(&self, key: &str, read: impl FnOnce(&'a Node) -> Parsed<T>) -> Parsed<Option<T>> {
        self.0.get(key).filter(|it| !it.is_nothing()).map(|it| read(it)).transpose()
    }
}
