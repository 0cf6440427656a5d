//! Compares the outlines of two values.

use valpack_outline::{Content, Fold, Sketch, Step, Type, sampled_places, scale_of};

use super::comparer::{
    Comparer, Scales, difference, is_rounding_error, of_numbers, relative_change, written,
};
use super::tree::Node;
use crate::model::{ChangeKind, Excuse, NOT_KEPT, paired};

/// A change in one of these attributes is one of structure.
const SHAPING: [&str; 6] = ["class", "dim", "dimnames", "levels", "names", "row.names"];

const TIME_CLASSES: [&str; 4] = ["Date", "POSIXt", "difftime", "proc_time"];

/// About a millisecond. Moments count from 1970, so the usual tolerance would be half a minute.
const TOLERANCE_OF_MOMENTS: f64 = 5e-13;

/// The noise in a sketch's sums may be so many times what its sample leads one to expect.
const NOISE_MARGIN: f64 = 10.0;

pub fn is_time(node: Node) -> bool {
    node.classes().any(|class| TIME_CLASSES.contains(&class))
}

impl Comparer<'_> {
    /// `whole` is the scale of the value that these are parts of.
    pub fn values(&mut self, pair: [Option<Node>; 2], place: &str, whole: f64) {
        let [Some(old), Some(new)] = pair else {
            let shown = pair.map(|it| it.map_or("absent".into(), Node::describe));
            return self.note(None, difference(ChangeKind::Structure, place.into(), shown));
        };
        if old == new {
            return;
        }
        let mut own = Comparer::new(self.rules);
        if new.classes().any(|class| class == "POSIXct") {
            own.rules.tolerance = own.rules.tolerance.min(TOLERANCE_OF_MOMENTS);
        }
        own.nodes([old, new], place, whole);
        if self.rules.has_read_clock && is_time(old) && is_time(new) {
            own.excuse_all(Excuse::Clock);
        }
        if let (Step::Attribute(name), Some(found)) = (&new.part().step, &mut own.gravest)
            && SHAPING.contains(&name.as_str())
        {
            (found.kind, found.change) = (ChangeKind::Structure, None);
        }
        self.take_in(own);
    }

    fn nodes(&mut self, pair: [Node; 2], place: &str, whole: f64) {
        let [old, new] = pair.map(Node::part);
        let reshaped = || difference(ChangeKind::Structure, place.into(), pair.map(Node::describe));
        if (old.r#type, old.length) != (new.r#type, new.length) {
            self.note(None, reshaped());
            let is_number = |it| matches!(it, Type::Integer | Type::Double);
            let are_lists = old.r#type == Type::List && new.r#type == Type::List;
            if !(are_lists
                || old.length == new.length && is_number(old.r#type) && is_number(new.r#type))
            {
                return;
            }
        }
        match (&old.content, &new.content) {
            (Content::Fold(was), Content::Fold(is)) => return self.folds([was, is], place),
            (Content::Unseen, Content::Unseen) => {}
            (Content::Fold(_) | Content::Unseen, _) | (_, Content::Fold(_) | Content::Unseen) => {
                return self.note(Some(Excuse::NotKept), reshaped());
            }
            _ => self.contents(pair, place, whole),
        }

        // An element may be named for a file, or by `tempfile()`.
        let [old_steps, new_steps] = pair.map(|node| node.children().map(|it| &it.part().step));
        let has_same_steps = old_steps.eq(new_steps);
        let key = |child: Node| match &child.part().step {
            Step::Named(name) if !has_same_steps => {
                Step::Named(self.rules.noise.without_circumstances(name))
            }
            step => step.clone(),
        };
        let [was, is] = pair.map(|node| {
            Vec::from_iter(node.children().enumerate().map(|(at, it)| (at, it, key(it))))
        });
        let children = paired(&was, &is, |(.., key)| key);
        let in_both = children.iter().filter_map(|it| it.new.and(it.old));
        if !in_both.filter(|it| !matches!(it.2, Step::Attribute(_))).is_sorted_by_key(|it| it.0) {
            self.note(
                None,
                difference(ChangeKind::Structure, place.into(), ["in one order", "in another"]),
            );
        }
        let mut names = children
            .iter()
            .filter_map(|it| Some([it.old?, it.new?].map(|it| pair[1].way_to(it.1, 0))));
        if !has_same_steps && let Some(names) = names.find(|[old, new]| old != new) {
            self.note(
                Some(Excuse::Circumstance),
                difference(ChangeKind::Structure, place.into(), names),
            );
        }
        let mut inner = Comparer::new(self.rules);
        for child in children {
            let place = format!("{place}{}", pair[1].way_to(child.latest.1, child.latest.0));
            inner.values([child.old, child.new].map(|it| Some(it?.1)), &place, whole);
        }
        // The name of a new element says more than the length of its list.
        inner.take_in(std::mem::replace(self, Comparer::new(self.rules)));
        *self = inner;
    }

    fn contents(&mut self, pair: [Node; 2], place: &str, whole: f64) {
        let per_element = if pair[1].part().r#type == Type::Complex { 2 } else { 1 };
        let place_of = |at: usize| format!("{place}{}", pair[1].index(at / per_element));
        let shown = |numbers| match written(numbers) {
            texts if pair[1].part().r#type != Type::Logical => texts,
            texts => texts.map(|it| it.replace('1', "TRUE").replace('0', "FALSE")),
        };
        let [old, new] = pair.map(|it| &it.part().content);
        match (old, new, old.numbers().zip(new.numbers())) {
            (.., Some((old, new))) => {
                let scales = Scales { own: scale_of(old.iter().chain(&new).copied()), whole };
                for (at, numbers) in old.into_iter().zip(new).map(<[_; 2]>::from).enumerate() {
                    self.numbers(numbers, scales, || (place_of(at), shown(numbers)));
                }
            }
            (Content::Sketch(old), Content::Sketch(new), _) => {
                self.sketches([old, new], place, &place_of, whole)
            }
            (Content::Texts(old), Content::Texts(new), _) => {
                for (at, texts) in old.iter().zip(new).map(<[_; 2]>::from).enumerate() {
                    match texts.map(Option::as_deref) {
                        [Some(old), Some(new)] => self.texts([old, new], &|_| place_of(at)),
                        [None, None] => {}
                        texts => self.note(
                            None,
                            difference(
                                ChangeKind::Text,
                                place_of(at),
                                texts.map(|it| it.unwrap_or("<NA>")),
                            ),
                        ),
                    }
                }
            }
            _ if old == new => {}
            _ => self.note(
                None,
                difference(ChangeKind::Text, place.into(), [old, new].map(start_of_text)),
            ),
        }
    }

    fn sketches(
        &mut self,
        pair: [&Sketch; 2],
        place: &str,
        place_of: &dyn Fn(usize) -> String,
        whole: f64,
    ) {
        let [old, new] = pair;
        let (scales, count) =
            (Scales { own: old.scale.max(new.scale), whole }, new.sums.count as usize);
        let samples = || old.sample.iter().zip(&new.sample).map(|(&old, &new)| [old, new]);
        let mut is_found = false;
        for (at, numbers) in sampled_places(count).zip(samples()) {
            is_found |= self.numbers(numbers, scales, || (place_of(at), written(numbers)));
        }
        let largest = [old.scale, new.scale];
        is_found |=
            self.numbers(largest, scales, || (format!("{place}, its largest"), written(largest)));

        let shift = old.sums.shift_to(&new.sums);
        let noise = samples().map(|it| relative_change(it, scales.own)).fold(0.0, f64::max);
        let least = self.rules.tolerance.max(NOISE_MARGIN * noise * (count as f64).sqrt());
        if is_found
            || shift.change <= if shift.place.is_some() { self.rules.tolerance } else { least }
        {
            return;
        }
        let place = shift
            .place
            .map_or_else(|| format!("{place}, some of {count}"), |at| place_of(at as usize));
        let excuse = is_rounding_error(scales.own, whole).then_some(Excuse::Rounding);
        self.note(excuse, of_numbers(place, [NOT_KEPT; 2], shift.change));
    }

    fn folds(&mut self, [old, new]: [&Fold; 2], place: &str) {
        let (place, shown) = (format!("{place}, somewhere"), [NOT_KEPT; 2]);
        let change = old.sums.shift_to(&new.sums).change;
        if old.shape != new.shape {
            self.note(None, difference(ChangeKind::Structure, place, shown));
        } else if change > self.rules.tolerance {
            self.note(None, of_numbers(place, shown, change));
        } else if old.text != new.text {
            self.note(None, difference(ChangeKind::Text, place, shown));
        }
    }
}

fn start_of_text(content: &Content) -> String {
    match content {
        Content::LongText { start, digest } => format!("[digest {:06x}] {start}", digest >> 40),
        Content::Texts(texts) => {
            Vec::from_iter(texts.iter().map(|it| it.as_deref().unwrap_or("NA"))).join(", ")
        }
        _ => String::new(),
    }
}
