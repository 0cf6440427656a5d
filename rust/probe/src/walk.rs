//! Makes the outline of a value, within the room that its unit has left.

use valpack_outline::{Content, Fold, NA_INTEGER, Part, Step, Type, start_of};

use crate::object::Object;
use crate::{code, r, vector};

/// In bytes, before compression.
pub const ROOM_OF_UNIT: usize = 1 << 20;
const ROOM_OF_VALUE: usize = 256 << 10;
const SIZE_OF_PART: usize = 24;

/// A list can hold itself twice at each of many levels, in very little memory.
const MOST_VISITS: usize = 10_000_000;
const DEEPEST: u16 = 200;

/// These say where code was read from.
const UNKEPT_ATTRIBUTES: [&str; 3] = ["srcfile", "srcref", "wholeSrcref"];

/// Returns the parts of all the values, and takes their size from `room`.
pub fn outline(values: Vec<(Step, Object)>, room: &mut usize) -> Vec<Part> {
    let (mut walk, mut values) = (Walk::default(), values.into_iter().peekable());
    while let Some((step, value)) = values.next_if(|_| *room > 0) {
        (walk.room, walk.size) = (ROOM_OF_VALUE.min(*room), 0);
        walk.visit(0, step, value);
        *room = room.saturating_sub(walk.size);
    }
    if values.peek().is_some() {
        walk.fold(0, Step::Rest, Type::List, 0, |walk| {
            values.for_each(|(step, value)| walk.visit(1, step, value));
        });
    }
    walk.parts
}

#[derive(Default)]
struct Walk {
    parts: Vec<Part>,
    /// For the present value.
    room: usize,
    size: usize,
    visits: usize,
    /// While it is there, it takes the parts.
    fold: Option<Fold>,
}

impl Walk {
    fn visit(&mut self, depth: u16, step: Step, value: Object) {
        self.visits += 1;
        let r#type = type_of(value);
        let has_length = !matches!(r#type, Type::Language | Type::Function | Type::Environment);
        let length = if has_length { value.length() as u64 } else { 0 };
        let is_too_wide = r#type == Type::List && length as usize * SIZE_OF_PART > self.room;
        if self.fold.is_none() && (self.size > self.room || is_too_wide) {
            return self
                .fold(depth, step.clone(), r#type, length, |it| it.visit(depth, step, value));
        }

        let is_beyond = depth >= DEEPEST || self.visits > MOST_VISITS;
        let content = if is_beyond { Content::Unseen } else { content_of(value, r#type) };
        let is_unseen = content == Content::Unseen;
        self.add(Part { depth, step, r#type, length, content });
        if is_beyond
            || matches!(r#type, Type::Null | Type::Function | Type::Environment | Type::Other)
        {
            return;
        }
        let mut attributes = Vec::from_iter(value.attributes().cells().filter_map(kept_attribute));
        attributes.sort();
        if r#type == Type::List && !is_unseen {
            let names = attributes.extract_if(.., |(name, _)| name == "names").next();
            self.visit_elements(depth + 1, value, names.and_then(|(_, it)| vector::names(it)));
        } else if let Some(numbers) = vector::deferred_numbers(value).filter(|_| is_unseen) {
            self.visit(depth + 1, Step::Element, numbers);
        }
        for (name, attribute) in attributes {
            self.visit(depth + 1, Step::Attribute(name), attribute);
        }
    }

    fn visit_elements(&mut self, depth: u16, list: Object, names: Option<Vec<Option<String>>>) {
        let step = |name: Option<&str>| match name {
            None | Some("") => Step::Element,
            Some(name) => Step::Named(start_of(name, 200)),
        };
        if list.kind() == r::PAIRLIST {
            return list
                .cells()
                .for_each(|(name, it)| self.visit(depth, step(name.as_deref()), it));
        }
        let (list, names) = (vector::unwrapped(list), names.unwrap_or_default());
        for at in 0..list.length() {
            self.visit(depth, step(names.get(at).and_then(Option::as_deref)), list.element(at));
        }
    }

    fn fold(
        &mut self,
        depth: u16,
        step: Step,
        r#type: Type,
        length: u64,
        visit: impl FnOnce(&mut Self),
    ) {
        self.fold = Some(Fold::default());
        visit(self);
        let content = Content::Fold(self.fold.take().unwrap_or_default().into());
        self.add(Part { depth, step, r#type, length, content });
    }

    fn add(&mut self, part: Part) {
        if let Some(fold) = &mut self.fold {
            return fold.add(&part);
        }
        self.size += SIZE_OF_PART + part.content.size();
        self.parts.push(part);
    }
}

fn type_of(value: Object) -> Type {
    match value.kind() {
        r::NULL => Type::Null,
        r::LOGICALS => Type::Logical,
        r::INTEGERS => Type::Integer,
        r::DOUBLES => Type::Double,
        r::COMPLEXES => Type::Complex,
        r::STRINGS => Type::Character,
        r::BYTES => Type::Raw,
        r::LIST | r::EXPRESSIONS | r::PAIRLIST => Type::List,
        r::SYMBOL | r::CALL => Type::Language,
        r::S4 => Type::S4,
        r::CLOSURE | r::SPECIAL | r::BUILTIN => Type::Function,
        r::ENVIRONMENT => Type::Environment,
        _ => Type::Other,
    }
}

fn content_of(value: Object, r#type: Type) -> Content {
    use Type::*;
    match r#type {
        Logical | Integer | Double | Complex | Character | Raw => vector::content(value),
        Language => Content::of_texts([Some(code::as_text(value))].into_iter()),
        List if vector::unwrapped(value).is_lazy() => Content::Unseen,
        Null | List | S4 | Function | Environment | Other => Content::Nothing,
    }
}

fn kept_attribute((name, value): (Option<impl AsRef<str>>, Object)) -> Option<(String, Object)> {
    let name = name.as_ref()?.as_ref();
    // R has two short forms of the row names 1 to n.
    let counts_rows = name == "row.names" && matches!(value.integers(), [NA_INTEGER, _]);
    (!counts_rows && !UNKEPT_ATTRIBUTES.contains(&name)).then(|| (name.into(), value))
}
