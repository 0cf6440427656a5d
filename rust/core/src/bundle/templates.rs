//! The files that are made from templates: JUnit XML for CI systems, and the page of changes.

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Value, context};

use super::internal;
use crate::error::Result;
use crate::model::Tables;
use crate::qualify::plain;

pub fn junit(tables: &Tables) -> Result<String> {
    let batches = tables.details.chunk_by(|a, b| (a.package, a.r#type) == (b.package, b.r#type));
    let batches = Vec::from_iter(tables.summary.iter().zip(batches));
    render(include_str!("templates/junit.xml"), context! { batches => Serde(batches) })
}

pub fn render(template: &str, values: Value) -> Result<String> {
    let mut templates = Environment::new();
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    templates.add_filter("plain", plain);
    templates.add_filter("short", |change: Option<f64>| match change {
        Some(change) if (0.01..1000.0).contains(&change) => format!("{change:.2}"),
        other => other.map(|change| format!("{change:.1e}")).unwrap_or_default(),
    });
    templates.render_str(template, values).map_err(internal)
}
