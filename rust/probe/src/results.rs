//! Notes the results of a unit's top-level expressions.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;

use valpack_outline::{
    Capture, Circumstances, END_OF_EXPRESSION, Expression, Influence, Omission, Results, Step,
    start_of,
};

use crate::code::Names;
use crate::object::Object;
use crate::walk::{ROOM_OF_UNIT, outline};

struct Notes {
    expressions: Vec<Expression>,
    /// By its symbol, where each variable's value lay after the last expression.
    addresses: BTreeMap<Object, u64>,
    room: usize,
    /// The pipe that R prints into, unless the worker hands over what was printed.
    output: Option<File>,
}

thread_local! {
    static NOTES: Cell<Option<Notes>> = const { Cell::new(None) };
}

/// `output` is the path of the pipe, or `NULL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_begin_results(output: Object, env: Object) -> Object {
    let open = |path| File::options().write(true).open(path).ok();
    let (output, addresses) = (output.strings().pop().and_then(open), addresses(&env.variables()));
    NOTES.set(Some(Notes { expressions: Vec::new(), addresses, room: ROOM_OF_UNIT, output }));
    Object::null()
}

/// `seen` is a list of the code as text, what was printed, the warnings, the readers of the clock
/// and those of the machine's state that were called, and whether a masked variable was read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_note_result(
    code: Object,
    env: Object,
    is_visible: Object,
    value: Object,
    seen: Object,
) -> Object {
    let Some(mut notes) = NOTES.take() else { return Object::null() };
    let [text, printed, warnings, clocks, states] =
        [0, 1, 2, 3, 4].map(|it| seen.element(it).strings());
    let (names, variables) = (Names::of(code), env.variables());
    let name_of = |symbol: &Object| symbol.name().map(String::from);

    let is_assigned = |&&(symbol, value): &&(Object, Object)| {
        names.assigned.contains(&symbol) || notes.addresses.get(&symbol) != Some(&value.address())
    };
    let assigned = variables.iter().filter(is_assigned);
    let mut assigned =
        BTreeMap::from_iter(assigned.filter_map(|(it, to)| Some((name_of(it)?, *to))));
    assigned.remove(".Random.seed");
    // `(x <- f())` has one result.
    let is_shown = is_visible.is_true() && !assigned.values().any(|&it| it == value);
    let assigned = assigned.into_iter().map(|(name, value)| (Step::Variable(name), value));
    let values = is_shown.then_some((Step::Visible, value)).into_iter().chain(assigned);

    let known = names.read.iter().filter(|symbol| notes.addresses.contains_key(symbol));
    let mut reads = Vec::from_iter(known.filter_map(name_of));
    reads.sort();
    // A block that times its work has other results too.
    let influence = match names.uses_any(&states) || names.uses_any(&clocks) && !names.has_block {
        true => Influence::Machine,
        false if clocks.is_empty() => Influence::None,
        false => Influence::Clock,
    };
    notes.expressions.push(Expression {
        reads,
        influence,
        printed: printed.concat(),
        warnings: warnings.iter().map(|it| start_of(it, 500)).collect(),
        parts: outline(values.collect(), &mut notes.room),
        omission: seen.element(5).is_true().then_some(Omission::Secret),
        ..Expression::of_code(&Vec::from_iter(text.iter().map(|line| line.trim())).join(" "))
    });
    notes.addresses = addresses(&variables);
    let _ = notes.output.as_mut().map(|pipe| pipe.write_all(END_OF_EXPRESSION));
    NOTES.set(Some(notes));
    Object::null()
}

/// `roles` says what each of the `names` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn valpack_save_results(
    file: Object,
    script: Object,
    greetings: Object,
    roles: Object,
    names: Object,
) -> Object {
    let Some(Notes { expressions, output, .. }) = NOTES.take() else { return Object::null() };
    let circumstances = Circumstances {
        names: roles.strings().into_iter().zip(names.strings()).collect(),
        process: std::process::id(),
        heap: Object::null().address(),
        ..Circumstances::default()
    };
    let capture = Capture {
        results: Results { circumstances, expressions },
        script: output.map(|_| script.strings().join("\n")),
        greetings: greetings.strings(),
    };
    // Without the file, the record says that the unit has no results.
    let _ = postcard::to_vec(&capture).map(|bytes| fs::write(file.strings().concat(), bytes));
    Object::null()
}

fn addresses(variables: &[(Object, Object)]) -> BTreeMap<Object, u64> {
    variables.iter().map(|(symbol, value)| (*symbol, value.address())).collect()
}
