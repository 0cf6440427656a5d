//! The library that the worker loads into R. `inst/worker` has the other half of each entry point.
//!
//! R calls those with live values, on its own thread. An error in R may jump over their frames, so
//! they hold no borrow while R runs.

mod code;
mod object;
mod r;
mod reach;
mod results;
mod splice;
mod table;
mod vector;
mod walk;
