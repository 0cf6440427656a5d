//! What a watched function calls as it is entered.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, OsStr, c_int};
use std::os::unix::ffi::OsStrExt;

use crate::r::{self, Value};
use crate::table::{self, Table};

/// A function with a switch has shown all there is to see after so many calls.
const ENOUGH_CALLS: u64 = 32;

struct Counter {
    table: Table,
    /// By the name's symbol, which R never frees.
    rows: BTreeMap<Value, Option<usize>>,
    switches: BTreeMap<Value, Value>,
    /// The switches that are off until the counts are next taken.
    paused: Vec<Value>,
    /// A fork's counts are taken by its parent, so nothing would turn its switches on again.
    process: u32,
    /// A pairlist of the calls `parent.frame(1)`, `parent.frame(2)` and so on.
    callers: Value,
}

thread_local! {
    static COUNTER: RefCell<Option<Counter>> = const { RefCell::new(None) };
}

fn with_counter<T>(work: impl FnOnce(&mut Counter) -> T) -> Option<T> {
    COUNTER.with_borrow_mut(|counter| counter.as_mut().map(work))
}

/// Returns whether the table could be opened.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_open(path: Value, callers: Value) -> Value {
    unsafe {
        r::R_PreserveObject(callers);
        let path = CStr::from_ptr(r::R_CHAR(r::STRING_ELT(path, 0)));
        let table = Table::open(OsStr::from_bytes(path.to_bytes()).as_ref()).ok();
        let is_open = table.is_some();
        let ((rows, switches, paused), process) = (Default::default(), std::process::id());
        COUNTER.set(table.map(|table| Counter { table, rows, switches, paused, process, callers }));
        r::Rf_ScalarLogical(is_open.into())
    }
}

/// The logical with which a function's step can be turned off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_switch(name: Value) -> Value {
    with_counter(|it| it.switches.get(&name).copied()).flatten().unwrap_or_else(|| unsafe {
        let switch = r::Rf_allocVector(r::LOGICALS, 1);
        r::R_PreserveObject(switch);
        r::INTEGER(switch).write(1);
        with_counter(|it| it.switches.insert(name, switch));
        switch
    })
}

/// For `.External2`, in the frame of the function. The argument is its name, as a symbol.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_enter(
    _: Value,
    _: Value,
    arguments: Value,
    frame: Value,
) -> Value {
    unsafe { count(r::CAR(r::CDR(arguments)), is_called_by_unit(frame)) }
}

/// For the use of something that has no frame, such as a data set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_use(name: Value, is_direct: Value) -> Value {
    unsafe { count(name, r::Rf_asLogical(is_direct) == 1) }
}

unsafe fn count(name: Value, is_direct: bool) -> Value {
    let text = || unsafe { CStr::from_ptr(r::R_CHAR(r::PRINTNAME(name))) }.to_string_lossy();
    with_counter(|Counter { table, rows, switches, paused, process, .. }| {
        let row = rows.entry(name).or_insert_with(|| table.row_of(&text()));
        if row.is_some_and(|row| table.count(row, is_direct) == ENOUGH_CALLS)
            && let Some(&switch) = switches.get(&name).filter(|_| *process == std::process::id())
        {
            unsafe { r::INTEGER(switch).write(0) };
            paused.push(switch);
        }
    });
    unsafe { r::R_NilValue }
}

/// base only passes a call on, as in `lapply()` and `print()`, so its caller decides. R locks each
/// package's namespace, and not the copy in which testthat runs tests.
unsafe fn is_called_by_unit(frame: Value) -> bool {
    unsafe {
        let mut callers = with_counter(|it| it.callers).unwrap_or(r::R_NilValue);
        while callers != r::R_NilValue {
            let top = r::Rf_topenv(r::R_NilValue, r::Rf_eval(r::CAR(callers), frame));
            if top != r::R_BaseNamespace {
                return r::R_EnvironmentIsLocked(top) == 0;
            }
            callers = r::CDR(callers);
        }
        false
    }
}

/// The calls since the last time, as three numbers each: the row, whether direct, and how many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_take() -> Value {
    with_counter(|it| {
        it.paused.drain(..).for_each(|switch| unsafe { r::INTEGER(switch).write(1) })
    });
    let as_numbers = |it: table::Calls| [it.row as f64, it.is_direct.into(), it.count as f64];
    let numbers = with_counter(|it| Vec::from_iter(it.table.take().flat_map(as_numbers)));
    let numbers = numbers.unwrap_or_default();
    unsafe {
        let doubles = r::Rf_allocVector(r::DOUBLES, numbers.len() as isize);
        numbers.iter().enumerate().for_each(|(at, &it)| r::REAL(doubles).add(at).write(it));
        doubles
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_names(rows: Value) -> Value {
    unsafe {
        let names = r::Rf_protect(r::Rf_allocVector(r::STRINGS, r::Rf_xlength(rows)));
        for at in 0..r::Rf_xlength(rows) {
            let row = r::REAL(rows).offset(at).read() as usize;
            let name = with_counter(|it| it.table.name(row)).unwrap_or_default();
            let name = r::Rf_mkCharLenCE(name.as_ptr().cast(), name.len() as c_int, r::UTF8);
            r::SET_STRING_ELT(names, at, name);
        }
        r::Rf_unprotect(1);
        names
    }
}
