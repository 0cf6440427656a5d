//! The content of an atomic vector, read where it lies.

use valpack_outline::{Content, MOST_NUMBERS, NA_INTEGER, Sketch, as_double, digest};

use crate::object::Object;
use crate::r;

/// A longer sequence, such as `1:1e10`, costs R nothing and would cost us seconds.
const LONGEST_SEQUENCE: usize = 1 << 24;

/// R wraps a vector to change its attributes without a copy.
pub fn unwrapped(mut vector: Object) -> Object {
    while let Some((_, inner)) = vector.laziness().filter(|(kind, _)| kind.starts_with("wrap_")) {
        vector = inner;
    }
    vector
}

pub fn content(vector: Object) -> Content {
    let vector = unwrapped(vector);
    in_memory(vector).or_else(|| worked_out(vector)).unwrap_or(Content::Unseen)
}

/// The names of a list's elements, if they are at hand.
pub fn names(vector: Object) -> Option<Vec<Option<String>>> {
    let vector = unwrapped(vector);
    let texts =
        |strings: &[Object]| Vec::from_iter(strings.iter().map(|it| Some(it.text()?.into())));
    // SAFETY: its elements are objects.
    let kept = (vector.kind() == r::STRINGS).then(|| unsafe { vector.elements() })?.map(texts);
    kept.or_else(|| Some(deferred_texts(vector)?.collect()))
}

fn in_memory(vector: Object) -> Option<Content> {
    // SAFETY: each type is that of the kind's elements.
    Some(match vector.kind() {
        r::LOGICALS | r::INTEGERS => match unsafe { vector.elements::<i32>() }? {
            few if few.len() <= MOST_NUMBERS => Content::Integers(few.into()),
            many => sketch(many.len(), |at| as_double(many[at])),
        },
        r::DOUBLES => doubles(unsafe { vector.elements() }?),
        r::COMPLEXES => doubles(unsafe { vector.elements::<[f64; 2]>() }?.as_flattened()),
        r::STRINGS => {
            Content::of_texts(unsafe { vector.elements::<Object>() }?.iter().map(|it| it.text()))
        }
        _ => {
            let bytes = unsafe { vector.elements::<u8>() }?;
            Content::LongText { start: format!("{} bytes", bytes.len()), digest: digest(bytes) }
        }
    })
}

/// What a lazy vector would hold. It has to match, since another run may have expanded it.
fn worked_out(vector: Object) -> Option<Content> {
    if let Some(texts) = deferred_texts(vector) {
        return Some(Content::of_texts(texts));
    }
    let length = sequence_length(vector)?;
    let numbers = (0..length).map(|at| vector.number_at(at));
    Some(match vector.kind() {
        _ if length > MOST_NUMBERS => sketch(length, |at| vector.number_at(at)),
        r::INTEGERS => Content::Integers(numbers.map(|it| it as i32).collect()),
        _ => Content::Doubles(numbers.collect()),
    })
}

fn sequence_length(vector: Object) -> Option<usize> {
    let is_sequence = vector.laziness()?.0.starts_with("compact_");
    Some(vector.length()).filter(|&length| is_sequence && length <= LONGEST_SEQUENCE)
}

/// `as.character()` of numbers keeps those, and makes each string when it is asked for.
pub fn deferred_numbers(vector: Object) -> Option<Object> {
    let (kind, state) = unwrapped(vector).laziness()?;
    (kind == "deferred_string" && state.kind() == r::PAIRLIST).then(|| unwrapped(state.first()))
}

/// Row names, and so the names of fitted values, are mostly of this kind.
fn deferred_texts(vector: Object) -> Option<impl Iterator<Item = Option<String>>> {
    let source = deferred_numbers(vector).filter(|it| it.kind() == r::INTEGERS)?;
    // SAFETY: it holds integers.
    let length = unsafe { source.elements::<i32>() }.map(<[_]>::len).or(sequence_length(source))?;
    let integers = (0..length).map(move |at| source.number_at(at) as i32);
    Some(integers.map(|it| (it != NA_INTEGER).then(|| it.to_string())))
}

fn doubles(numbers: &[f64]) -> Content {
    if numbers.len() <= MOST_NUMBERS {
        return Content::Doubles(numbers.into());
    }
    sketch(numbers.len(), |at| numbers[at])
}

fn sketch(length: usize, number: impl Fn(usize) -> f64) -> Content {
    Content::Sketch(Sketch::of(length, number).into())
}
