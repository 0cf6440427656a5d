//! What stands for more parts than there is room for.

use serde::{Deserialize, Serialize};

use crate::{Content, Part, Step, Sums, digest, scale_of};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fold {
    /// Digests: of the parts' names, types and lengths, and of their text.
    pub shape: u64,
    pub text: u64,
    pub sums: Sums,
}

impl Fold {
    pub fn add(&mut self, part: &Part) {
        let name = match &part.step {
            Step::Variable(name) | Step::Named(name) | Step::Attribute(name) => name.as_str(),
            Step::Visible | Step::Rest | Step::Element => "",
        };
        let facts = [part.depth.into(), part.r#type as u64, part.length, digest(name.as_bytes())];
        self.shape = facts.into_iter().fold(self.shape, chained);

        if let Some(numbers) = part.content.numbers() {
            let scale = scale_of(numbers.iter().copied());
            self.add_scale(scale);
            self.sums.add_all(numbers.into_iter(), scale);
        }
        match &part.content {
            Content::Sketch(sketch) => {
                self.add_scale(sketch.scale);
                self.sums.add_sums(&sketch.sums);
            }
            Content::Texts(texts) => {
                let digests =
                    texts.iter().map(|it| it.as_ref().map_or(0, |it| digest(it.as_bytes())));
                self.text = digests.fold(self.text, chained);
            }
            Content::LongText { digest, .. } => self.text = chained(self.text, *digest),
            _ => {}
        }
    }

    fn add_scale(&mut self, scale: f64) {
        self.sums.add_step(scale.max(f64::MIN_POSITIVE).ln());
    }
}

fn chained(so_far: u64, next: u64) -> u64 {
    digest([so_far, next].map(u64::to_le_bytes).as_flattened())
}
