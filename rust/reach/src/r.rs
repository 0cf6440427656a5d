//! The few parts of R's C interface that this library needs. extendr would cost more than a call.

use std::ffi::{c_char, c_int, c_uint, c_void};

pub type Value = *mut c_void;

pub const DOUBLES: c_uint = 14;
pub const STRINGS: c_uint = 16;
pub const UTF8: c_int = 1;

unsafe extern "C" {
    pub static R_NilValue: Value;
    pub static R_BaseNamespace: Value;

    pub fn CAR(cell: Value) -> Value;
    pub fn CDR(cell: Value) -> Value;
    pub fn SETCAR(cell: Value, value: Value) -> Value;
    pub fn PRINTNAME(symbol: Value) -> Value;
    pub fn REAL(doubles: Value) -> *mut f64;
    pub fn R_CHAR(string: Value) -> *const c_char;
    pub fn R_EnvironmentIsLocked(env: Value) -> c_int;
    pub fn R_PreserveObject(value: Value);
    pub fn Rf_ScalarLogical(flag: c_int) -> Value;
    pub fn Rf_allocVector(kind: c_uint, length: isize) -> Value;
    pub fn Rf_asLogical(value: Value) -> c_int;
    pub fn Rf_eval(code: Value, env: Value) -> Value;
    pub fn Rf_mkCharLenCE(bytes: *const c_char, length: c_int, encoding: c_int) -> Value;
    pub fn Rf_protect(value: Value) -> Value;
    pub fn Rf_topenv(stop_at: Value, env: Value) -> Value;
    pub fn Rf_unprotect(count: c_int);
    pub fn Rf_xlength(value: Value) -> isize;
    pub fn SET_STRING_ELT(strings: Value, at: isize, string: Value);
    pub fn STRING_ELT(strings: Value, at: isize) -> Value;
}
