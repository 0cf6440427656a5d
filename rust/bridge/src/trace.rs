//! R's side of a trace. R holds a trace by its number.
//!
//! The two functions that instrumented code calls bypass extendr, whose conversions would cost
//! several times as much as the hit.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};

use extendr_api::SEXP;
use extendr_api::prelude::*;
use valpack_core::{Error, Trace};

use crate::convert::to_r;
use crate::{Outcome, answer};

/// A trace, and where in it this process is. A fork goes on from a copy of that.
struct Open {
    trace: Trace,
    /// 0 once recording has stopped.
    test: u32,
    entry: Option<Entry>,
    /// The call `sys.nframe()`.
    count_frames: Robj,
    /// The R function that takes note of a new entry, and calls `rs_trace_enter`.
    enter: Robj,
}

/// The frame in which traced code was entered from outside.
struct Entry {
    number: c_int,
    /// Held, so that no other frame can get its address.
    frame: Robj,
    /// The call of `sys.frame()` that gives what is at that number now.
    look_up: Robj,
}

thread_local! {
    static TRACES: RefCell<Vec<Option<Open>>> = const { RefCell::new(Vec::new()) };
}

#[expect(improper_ctypes, reason = "SEXP is an opaque pointer")]
unsafe extern "C" {
    static R_NilValue: SEXP;
    fn Rf_asInteger(value: SEXP) -> c_int;
    fn Rf_ScalarInteger(value: c_int) -> SEXP;
    fn Rf_lang2(function: SEXP, argument: SEXP) -> SEXP;
    fn Rf_eval(call: SEXP, env: SEXP) -> SEXP;
    fn Rf_protect(value: SEXP) -> SEXP;
    fn Rf_unprotect(count: c_int);
    fn Rf_nthcdr(list: SEXP, n: c_int) -> SEXP;
    fn CAR(list: SEXP) -> SEXP;
    fn R_MakeExternalPtrFn(function: *const c_void, tag: SEXP, keep: SEXP) -> SEXP;
}

fn with_trace<T>(number: i32, work: impl FnOnce(&mut Open) -> T) -> Option<T> {
    TRACES.with_borrow_mut(|traces| traces.get_mut(number as usize)?.as_mut().map(work))
}

/// R numbers sites from 1. Anything out of range is ignored.
fn site_index(site: c_int) -> usize {
    (site as usize).wrapping_sub(1)
}

unsafe extern "C" fn count(trace: SEXP, site: SEXP) -> SEXP {
    // SAFETY: `.Call` passes live R values, on R's own thread.
    let ([trace, site], null) = unsafe { ([trace, site].map(|it| Rf_asInteger(it)), R_NilValue) };
    with_trace(trace, |open| open.trace.count(site_index(site)));
    null
}

/// For `.External2`. The arguments are the trace, the site, and how many frames to leave out.
unsafe extern "C" fn record(_call: SEXP, _function: SEXP, arguments: SEXP, env: SEXP) -> SEXP {
    // SAFETY: R passes live values on its own thread. An error in R may jump over this frame,
    // which holds no borrow and nothing to drop while R runs, and R then unwinds what it protects.
    unsafe {
        let [trace, site, extra] = [1, 2, 3].map(|at| Rf_asInteger(CAR(Rf_nthcdr(arguments, at))));
        let state = with_trace(trace, |open| {
            let (number, frame, look_up) = match &open.entry {
                Some(entry) => (Some(entry.number), entry.frame.get(), entry.look_up.get()),
                None => (None, R_NilValue, R_NilValue),
            };
            (number, [open.count_frames.get(), open.enter.get(), frame, look_up])
        });
        let Some((number, values)) = state else { return R_NilValue };
        // Any evaluation may run a finalizer, which can replace the entry or close the trace.
        let [count_frames, enter, frame, look_up] = values.map(|value| Rf_protect(value));
        let frames = Rf_asInteger(Rf_eval(count_frames, env)) - extra;
        let depth = match number {
            Some(number) if number <= frames && Rf_eval(look_up, env) == frame => {
                frames - number + 1
            }
            _ => {
                Rf_eval(Rf_protect(Rf_lang2(enter, Rf_ScalarInteger(frames))), env);
                Rf_unprotect(1);
                1
            }
        };
        Rf_unprotect(values.len() as c_int);
        with_trace(trace, |open| open.trace.record(site_index(site), open.test, depth as u32));
        R_NilValue
    }
}

/// It holds the function itself, which spares R the search for it.
fn base_call(name: &str, argument: Option<i32>) -> Robj {
    let function = base_env().local(Symbol::from_string(name)).and_then(|it| it.eval());
    Language::from_values(function.into_iter().chain(argument.map(Robj::from)).collect::<Vec<_>>())
        .into()
}

/// What `.Call` takes in place of a function's name.
fn native_symbol(function: *const c_void) -> Robj {
    let tag = Symbol::from_string("native symbol");
    // SAFETY: the tag is a live symbol, and `from_sexp` protects the new pointer at once.
    unsafe { Robj::from_sexp(R_MakeExternalPtrFn(function, tag.get(), R_NilValue)) }
}

/// Code is instrumented with the number before its sites are counted.
#[extendr]
fn rs_trace_reserve() -> List {
    answer(|| {
        let number = TRACES.with_borrow_mut(|traces| {
            traces.push(None);
            traces.len() as i32 - 1
        });
        let (count, record) = (native_symbol(count as _), native_symbol(record as _));
        Ok(list!(number = number, count = count, record = record).into())
    })
}

#[extendr]
fn rs_trace_open(number: i32, sites: i32, max_hits: i32, enter: Robj) -> List {
    answer(|| {
        let trace = Trace::new(sites as usize, max_hits as usize)?;
        let count_frames = base_call("sys.nframe", None);
        let open = Open { trace, test: 0, entry: None, count_frames, enter };
        TRACES.with_borrow_mut(|traces| traces[number as usize] = Some(open));
        Ok(().into())
    })
}

#[extendr]
fn rs_trace_close(number: i32) {
    TRACES.with_borrow_mut(|traces| traces.get_mut(number as usize).map(Option::take));
}

/// Returns the number of the test that the next hits belong to.
#[extendr]
fn rs_trace_enter(number: i32, entry: i32, frame: Robj, begins_test: bool) -> i32 {
    let entry = Entry { number: entry, frame, look_up: base_call("sys.frame", Some(entry)) };
    let enter = |open: &mut Open| {
        open.entry = Some(entry);
        if begins_test {
            open.test = open.trace.begin_test().unwrap_or(0);
        }
        open.test as i32
    };
    with_trace(number, enter).unwrap_or(0)
}

/// Hands over the counts and, if wanted, a matrix of each site's hits. The trace starts afresh.
#[extendr]
fn rs_trace_take(number: i32, with_hits: bool) -> List {
    // Allocating may run a finalizer with instrumented code, which must find the list unborrowed.
    let swap =
        |open| TRACES.with_borrow_mut(|all| std::mem::replace(&mut all[number as usize], open));
    answer(|| {
        let open = swap(None).ok_or(Error::Internal("the trace is closed.".into()))?;
        let counts = Doubles::from_values(open.trace.totals().map(|count| count as f64));
        let hits = if with_hits { matrices(&open.trace)? } else { List::new(0) };
        let is_cut_short = open.trace.is_cut_short();
        open.trace.clear();
        swap(Some(Open { entry: None, ..open }));
        Ok(list!(counts = counts, hits = hits, is_cut_short = is_cut_short).into())
    })
}

/// They are filled in place and named here, since R would copy them to do either.
fn matrices(trace: &Trace) -> Outcome<List> {
    let mut rows = vec![0; trace.totals().len()];
    trace.hits().for_each(|hit| rows[hit.site] += 1);
    let names = to_r(&((), ["test", "depth", "i"]))?;
    let mut matrices = Vec::from_iter(rows.iter().map(|&rows| RMatrix::<i32>::new(rows, 3)));
    let mut free = Vec::from_iter(matrices.iter_mut().zip(&rows).map(|(matrix, &rows)| {
        let (tests, rest) = matrix.data_mut().split_at_mut(rows);
        let (depths, orders) = rest.split_at_mut(rows);
        tests.iter_mut().zip(depths).zip(orders)
    }));
    for hit in trace.hits() {
        if let Some(((test, depth), order)) = free[hit.site].next() {
            (*test, *depth, *order) = (hit.test as i32, hit.depth as i32, hit.order as i32);
        }
    }
    for matrix in &mut matrices {
        matrix.set_attrib("dimnames", &names).map_err(|it| Error::Internal(it.to_string()))?;
    }
    Ok(List::from_values(matrices))
}

extendr_module! {
    mod trace;
    fn rs_trace_reserve;
    fn rs_trace_open;
    fn rs_trace_close;
    fn rs_trace_enter;
    fn rs_trace_take;
}
