//! The few parts of R's C interface that this library needs. extendr would cost more than a call.

use std::ffi::{c_char, c_int, c_uint, c_void};

pub type Value = *mut c_void;

pub const NULL: c_uint = 0;
pub const SYMBOL: c_uint = 1;
pub const PAIRLIST: c_uint = 2;
pub const CLOSURE: c_uint = 3;
pub const ENVIRONMENT: c_uint = 4;
pub const PROMISE: c_uint = 5;
pub const CALL: c_uint = 6;
pub const SPECIAL: c_uint = 7;
pub const BUILTIN: c_uint = 8;
pub const LOGICALS: c_uint = 10;
pub const INTEGERS: c_uint = 13;
pub const DOUBLES: c_uint = 14;
pub const COMPLEXES: c_uint = 15;
pub const STRINGS: c_uint = 16;
pub const LIST: c_uint = 19;
pub const EXPRESSIONS: c_uint = 20;
pub const BYTES: c_uint = 24;
pub const S4: c_uint = 25;

pub const UTF8: c_int = 1;
pub const LATIN1: c_int = 2;

unsafe extern "C" {
    pub static R_NilValue: Value;
    pub static R_BaseNamespace: Value;
    pub static R_NaString: Value;

    pub fn ALTREP(value: Value) -> c_int;
    pub fn ALTREP_CLASS(value: Value) -> Value;
    pub fn ATTRIB(value: Value) -> Value;
    pub fn DATAPTR_OR_NULL(vector: Value) -> *const c_void;
    pub fn DUPLICATE_ATTRIB(to: Value, from: Value);
    pub fn INTEGER(integers: Value) -> *mut i32;
    pub fn INTEGER_ELT(integers: Value, at: isize) -> i32;
    pub fn REAL_ELT(doubles: Value, at: isize) -> f64;
    pub fn R_BindingIsActive(symbol: Value, env: Value) -> c_int;
    pub fn R_altrep_data1(value: Value) -> Value;
    pub fn R_lsInternal3(env: Value, all: c_int, sorted: c_int) -> Value;
    pub fn Rf_findVarInFrame(env: Value, symbol: Value) -> Value;
    pub fn Rf_getCharCE(string: Value) -> c_int;
    pub fn Rf_inherits(value: Value, class: *const c_char) -> c_int;
    pub fn Rf_installTrChar(string: Value) -> Value;
    pub fn SET_VECTOR_ELT(list: Value, at: isize, element: Value) -> Value;
    pub fn TAG(cell: Value) -> Value;
    pub fn TYPEOF(value: Value) -> c_uint;
    pub fn VECTOR_ELT(list: Value, at: isize) -> Value;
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
