//! A parallel map that leaves no thread behind in the user's R, which may fork later.

use std::sync::atomic::{AtomicUsize, Ordering};

use nix::sys::signal::SigSet;

/// R's signal handlers must only ever run on R's own thread. Threads that this one starts inherit
/// the mask.
pub fn leave_signals_to_r() {
    let _ = SigSet::all().thread_block();
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn map<T: Sync, U: Send>(items: &[T], jobs: usize, work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let next = AtomicUsize::new(0);
    let share = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Vec::from_iter(indexes.map_while(|index| Some((index, work(items.get(index)?)))))
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let help = move || {
            leave_signals_to_r();
            share()
        };
        // This thread works too, so a limit on processes only makes it slower.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, help).ok();
        let threads = Vec::from_iter((1..jobs.min(items.len())).map_while(spawn));
        let shares = [Ok(share())].into_iter().chain(threads.into_iter().map(|it| it.join()));
        shares
            .flat_map(|share| share.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
