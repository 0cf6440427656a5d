//! One of R's objects. Nothing here dispatches a method, forces a promise or expands a vector.

use std::borrow::Cow;
use std::ffi::{CStr, c_uint};

use crate::r;

/// It comes from R, and is alive until the entry point returns. That is what makes the calls below
/// sound. R itself checks the type in those that need one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Object(r::Value);

impl Object {
    pub fn null() -> Self {
        Self(unsafe { r::R_NilValue })
    }

    pub fn from_integers(integers: &[i32]) -> Self {
        unsafe {
            let vector = r::Rf_allocVector(r::INTEGERS, integers.len() as isize);
            r::INTEGER(vector).copy_from(integers.as_ptr(), integers.len());
            Self(vector)
        }
    }

    pub fn list(length: usize, element: impl Fn(usize) -> Self) -> Self {
        Self(unsafe { r::Rf_allocVector(r::LIST, length as isize) }).protected(|list| {
            for at in 0..length {
                unsafe { r::SET_VECTOR_ELT(list.0, at as isize, element(at).0) };
            }
            list
        })
    }

    pub fn with_attributes_of(self, other: Self) -> Self {
        self.protected(|_| unsafe { r::DUPLICATE_ATTRIB(self.0, other.0) });
        self
    }

    fn protected<T>(self, work: impl FnOnce(Self) -> T) -> T {
        unsafe { r::Rf_protect(self.0) };
        let outcome = work(self);
        unsafe { r::Rf_unprotect(1) };
        outcome
    }

    pub fn address(self) -> u64 {
        self.0.addr() as u64
    }

    pub fn kind(self) -> c_uint {
        unsafe { r::TYPEOF(self.0) }
    }

    pub fn length(self) -> usize {
        unsafe { r::Rf_xlength(self.0) as usize }
    }

    pub fn inherits(self, class: &CStr) -> bool {
        unsafe { r::Rf_inherits(self.0, class.as_ptr()) != 0 }
    }

    pub fn is_true(self) -> bool {
        unsafe { r::Rf_asLogical(self.0) == 1 }
    }

    pub fn element(self, at: usize) -> Self {
        Self(unsafe { r::VECTOR_ELT(self.0, at as isize) })
    }

    pub fn first(self) -> Self {
        Self(unsafe { r::CAR(self.0) })
    }

    pub fn rest(self) -> Self {
        Self(unsafe { r::CDR(self.0) })
    }

    /// The names and values in a pairlist or a call.
    pub fn cells(self) -> impl Iterator<Item = (Option<Cow<'static, str>>, Self)> {
        let is_cell = |it: &Self| matches!(it.kind(), r::PAIRLIST | r::CALL);
        std::iter::successors(Some(self).filter(is_cell), move |it| Some(it.rest()).filter(is_cell))
            .map(|cell| (Self(unsafe { r::TAG(cell.0) }).name(), cell.first()))
    }

    pub fn attributes(self) -> Self {
        Self(unsafe { r::ATTRIB(self.0) })
    }

    /// For a symbol.
    pub fn name(self) -> Option<Cow<'static, str>> {
        (self.kind() == r::SYMBOL).then(|| Self(unsafe { r::PRINTNAME(self.0) }).text())?
    }

    /// For an element of a character vector. `None` is `NA`.
    pub fn text(self) -> Option<Cow<'static, str>> {
        let bytes = unsafe { CStr::from_ptr(r::R_CHAR(self.0)) }.to_bytes();
        match unsafe { r::Rf_getCharCE(self.0) } {
            _ if self.0 == unsafe { r::R_NaString } => None,
            r::LATIN1 => Some(bytes.iter().copied().map(char::from).collect()),
            _ => Some(String::from_utf8_lossy(bytes)),
        }
    }

    /// The elements, if they are in memory.
    ///
    /// # Safety
    /// `T` is the type of an element of this vector.
    pub unsafe fn elements<T>(self) -> Option<&'static [T]> {
        if self.length() == 0 {
            return Some(&[]);
        }
        let start = unsafe { r::DATAPTR_OR_NULL(self.0) };
        (!start.is_null())
            .then(|| unsafe { std::slice::from_raw_parts(start.cast(), self.length()) })
    }

    /// For an argument that the worker has made.
    pub fn integers(self) -> &'static [i32] {
        (self.kind() == r::INTEGERS).then(|| unsafe { self.elements() }).flatten().unwrap_or(&[])
    }

    /// For an argument that the worker has made.
    pub fn strings(self) -> Vec<String> {
        let count = if self.kind() == r::STRINGS { self.length() } else { 0 };
        let string = |at| Self(unsafe { r::STRING_ELT(self.0, at as isize) }).text();
        (0..count).filter_map(string).map(Cow::into_owned).collect()
    }

    /// For a vector of one of R's own lazy kinds: the name of that, and the vector's state.
    pub fn laziness(self) -> Option<(Cow<'static, str>, Self)> {
        let class = self.is_lazy().then(|| Self(unsafe { r::ALTREP_CLASS(self.0) }))?;
        let mut names = class.attributes().cells().map(|(_, symbol)| symbol.name());
        let (name, package) = (names.next()??, names.next()??);
        (package == "base").then(|| (name, Self(unsafe { r::R_altrep_data1(self.0) })))
    }

    pub fn is_lazy(self) -> bool {
        unsafe { r::ALTREP(self.0) != 0 }
    }

    /// For a compact sequence, which works the number out.
    pub fn number_at(self, at: usize) -> f64 {
        match self.kind() {
            r::INTEGERS => unsafe { r::INTEGER_ELT(self.0, at as isize) }.into(),
            _ => unsafe { r::REAL_ELT(self.0, at as isize) },
        }
    }

    /// The symbols and values in an environment, but for promises and active bindings.
    pub fn variables(self) -> Vec<(Self, Self)> {
        Self(unsafe { r::R_lsInternal3(self.0, 1, 0) }).protected(|names| {
            let variable = |at: usize| unsafe {
                let symbol = r::Rf_installTrChar(r::STRING_ELT(names.0, at as isize));
                let is_plain = r::R_BindingIsActive(symbol, self.0) == 0;
                let value = is_plain.then(|| Self(r::Rf_findVarInFrame(self.0, symbol)))?;
                (value.kind() != r::PROMISE).then_some((Self(symbol), value))
            };
            (0..names.length()).filter_map(variable).collect()
        })
    }
}
