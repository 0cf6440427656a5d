//! Puts a first step into byte code. The first instruction moves to the end, after the step, and a
//! jump to them takes its place. The step runs only while a switch among the constants is on.

use std::ops::Range;

use crate::object::Object;
use crate::r::{self, Value};

/// The places that the step takes.
const ADDED: usize = 8;

/// The numbers that this version of R gives its operations.
struct Operations<'a> {
    load: i32,
    branch_unless: i32,
    call_special: i32,
    jump: i32,
    pop: i32,
    end: i32,
    operand_counts: &'a [i32],
}

impl Operations<'_> {
    /// The places of each instruction. The version comes before the first.
    fn instructions(&self, code: &[i32]) -> impl Iterator<Item = Range<usize>> {
        let at = |start: usize| {
            let operands = self.operand_counts.get(*code.get(start)? as usize)?;
            Some(start..start + 1 + *operands as usize)
        };
        std::iter::successors(at(1), move |last| at(last.end))
    }

    /// Returns the new code, and the places that were moved. `None` if a loop starts over at the
    /// first instruction. The switch is the constant after the step.
    fn splice(&self, old: &[i32], step: i32) -> Option<(Vec<i32>, Range<usize>)> {
        if self.instructions(old).any(|places| old[places] == [self.jump, 1]) {
            return None;
        }
        // A jump needs two places.
        let moved = 1..self.instructions(old).find(|places| places.end > 2)?.end;
        let after = (old.len() + ADDED) as i32;
        let added: [i32; ADDED] = [
            self.load,
            step + 1,
            self.branch_unless,
            step,
            after,
            self.call_special,
            step,
            self.pop,
        ];
        let mut new = [old, &added, &old[moved.clone()], &[self.jump, moved.end as i32]].concat();
        new[moved.clone()].fill(self.end);
        new[1..3].copy_from_slice(&[self.jump, old.len() as i32]);
        Some((new, moved))
    }
}

/// Gives `bare` the instructions of `code`, for R to decode. R's own way to get at them takes apart
/// the code of every promise among the constants too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_lend_instructions(code: Value, bare: Value) -> Value {
    unsafe { r::SETCAR(bare, r::CAR(code)) }
}

/// Returns the instructions and the constants of the new code, or `NULL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_splice(
    code: Object,
    instructions: Object,
    step: Object,
    switch: Object,
    operations: Object,
    operand_counts: Object,
) -> Object {
    let &[load, branch_unless, call_special, jump, pop, end] = operations.integers() else {
        return Object::null();
    };
    let operations = Operations {
        load,
        branch_unless,
        call_special,
        jump,
        pop,
        end,
        operand_counts: operand_counts.integers(),
    };
    let (old, constants) = (instructions.integers(), code.rest());
    let Some((new, moved)) = operations.splice(old, constants.length() as i32) else {
        return Object::null();
    };

    // These say which expression each instruction belongs to, for error messages.
    let is_index = |it: Object| it.inherits(c"expressionsIndex") || it.inherits(c"srcrefsIndex");
    let constant = |at: usize| match (at < constants.length()).then(|| constants.element(at)) {
        Some(index) if at + 2 >= constants.length() && is_index(index) => {
            let old = index.integers();
            let new = [old, &[old[1]; ADDED], &old[moved.clone()], &[old[1]; 2]].concat();
            Object::from_integers(&new).with_attributes_of(index)
        }
        other => other.unwrap_or(if at == constants.length() { step } else { switch }),
    };
    Object::list(2, |at| match at {
        0 => Object::from_integers(&new),
        _ => Object::list(constants.length() + 2, constant),
    })
}
