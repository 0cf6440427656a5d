//! What was found when a library was held against a plan, a lockfile or a bundle.

use serde::Deserialize;

use super::{Status, rows};

rows! {
    #[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
    pub struct Check {
        pub package: String,
        pub check: String,
        pub expected: String,
        pub found: String,
        pub status: Status,
    }
}

impl Check {
    pub fn new(package: &str, check: &str, [expected, found]: [&str; 2], holds: bool) -> Self {
        let status = if holds { Status::Pass } else { Status::Fail };
        let [package, check, expected, found] = [package, check, expected, found].map(String::from);
        Self { package, check, expected, found, status }
    }

    pub fn holds(&self) -> bool {
        self.status == Status::Pass
    }

    pub fn sentence(&self) -> String {
        format!("Expected {}, and found {}.", self.expected, self.found.trim_end_matches('.'))
    }
}
