//! What a record amounts to, and what another run may take from it. It touches nothing.

pub mod merge;
pub mod reuse;
