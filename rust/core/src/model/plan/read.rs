//! From the tree of a plan's file to the plan.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::yaml::{Fields, Node, Parsed, Value};
use super::{Arguments, Cover, Function, NamedUnit, Plan, PlannedPackage, Requirement};
use crate::model::{Kind, Meaning, did_you_mean, is_package_name, version_numbers};

const KEYS: [&str; 19] = [
    "title",
    "r",
    "packages",
    "requirements",
    "min_share",
    "document",
    "types",
    "lib.loc",
    "sources",
    "expectations",
    "baseline",
    "writable",
    "timeout",
    "unit_timeout",
    "max_topics",
    "donttest",
    "not_cran",
    "network",
    "env",
];

pub fn plan(root: &Node, folder: &Path) -> Parsed<Plan> {
    let fields = root.fields(&KEYS)?;
    let mut plan = Plan {
        title: fields.get("title", Node::text)?,
        r: fields.get("r", version)?,
        arguments: arguments(&fields, folder)?,
        cover: fields.get("document", |it| cover(it, folder))?.unwrap_or_default(),
        ..Plan::default()
    };
    let (min_share, mut lines) = (fields.get("min_share", share)?, HashMap::new());
    for (name, value) in fields.get("packages", Node::named)?.unwrap_or_default() {
        let own = package(&name, &value)?;
        refuse_repeat(&mut lines, &own.name, &name)?;
        plan.packages.push(PlannedPackage { min_share: own.min_share.or(min_share), ..own });
    }
    if plan.packages.is_empty() {
        return root.fault("a plan needs `packages`");
    }
    let mut ids = HashMap::new();
    for item in fields.get("requirements", |it| Ok(it.items()))?.unwrap_or_default() {
        let own = requirement(item, &lines)?;
        refuse_repeat(&mut ids, &own.id, item)?;
        plan.requirements.push(own);
    }
    Ok(plan)
}

/// Each name with its line.
type Lines = HashMap<String, usize>;

fn refuse_repeat(lines: &mut Lines, name: &str, node: &Node) -> Parsed<()> {
    let first = lines.insert(name.into(), node.line);
    first.map_or(Ok(()), |first| node.fault(format!("'{name}' is on line {first} already")))
}

fn arguments(fields: &Fields, folder: &Path) -> Parsed<Arguments> {
    let path = |node: &Node| path(node, folder);
    let paths = |node: &Node| node.items().iter().map(path).collect();
    let count = |node: &Node| {
        let count = node.text()?.parse().ok().filter(|&it| it > 0);
        count.map_or_else(|| node.fault("a whole number above 0 is wanted"), Ok)
    };
    Ok(Arguments {
        types: fields.get("types", types)?,
        lib_loc: fields.get("lib.loc", paths)?,
        sources: fields.get("sources", paths)?,
        expectations: fields.get("expectations", path)?,
        baseline: fields.get("baseline", path)?,
        writable: fields.get("writable", paths)?,
        timeout: fields.get("timeout", seconds)?,
        unit_timeout: fields.get("unit_timeout", seconds)?,
        max_topics: fields.get("max_topics", count)?,
        donttest: fields.get("donttest", Node::flag)?,
        not_cran: fields.get("not_cran", Node::flag)?,
        network: fields.get("network", Node::flag)?,
        env: fields.get("env", |it| it.named()?.iter().map(variable).collect())?,
    })
}

fn cover(node: &Node, folder: &Path) -> Parsed<Cover> {
    let fields = node.fields(&["title", "number", "organisation", "logo", "must_sign"])?;
    let roles = Meaning::ROLES.map(|it| (it.as_str(), it));
    Ok(Cover {
        title: fields.get("title", Node::text)?,
        number: fields.get("number", Node::text)?,
        organisation: fields.get("organisation", Node::text)?,
        logo: fields.get("logo", |it| path(it, folder))?,
        must_sign: fields
            .get("must_sign", |it| it.names()?.iter().map(|it| it.choice(&roles)).collect())?,
    })
}

fn package(name: &Node, value: &Node) -> Parsed<PlannedPackage> {
    let mut package = PlannedPackage { name: name.text()?, ..PlannedPackage::default() };
    if !is_package_name(&package.name) {
        return name.fault(format!("'{}' is not the name of a package", package.name));
    }
    if let Value::Text(_) = value.value {
        return Ok(PlannedPackage { version: Some(version(value)?), ..package });
    }
    let fields = value.fields(&["version", "source", "commit", "types", "min_share"])?;
    package.version = fields.get("version", version)?;
    package.sources = fields.get("source", Node::texts)?.unwrap_or_default();
    package.commit = fields.get("commit", Node::text)?;
    package.types = fields.get("types", types)?;
    package.min_share = fields.get("min_share", share)?;
    Ok(package)
}

fn requirement(node: &Node, packages: &Lines) -> Parsed<Requirement> {
    let fields = node.fields(&["id", "text", "functions", "units", "evidence"])?;
    let functions = |it: &Node| it.names()?.iter().map(|it| function(it, packages)).collect();
    let units = |it: &Node| it.items().iter().map(|it| unit(it, packages)).collect();
    let evidence = |it: &Node| it.choice(&[("ran", false), ("checked", true)]);
    let Some(id) = fields.get("id", Node::text)? else {
        return node.fault("a requirement needs an `id`");
    };
    let own = Requirement {
        id,
        text: fields.get("text", Node::text)?.unwrap_or_default(),
        functions: fields.get("functions", functions)?.unwrap_or_default(),
        units: fields.get("units", units)?.unwrap_or_default(),
        is_checked: fields.get("evidence", evidence)?.unwrap_or(false),
    };
    if own.functions.is_empty() && own.units.is_empty() {
        return node.fault(format!("{} needs `functions` or `units`", own.id));
    }
    Ok(own)
}

fn function(node: &Node, packages: &Lines) -> Parsed<Function> {
    let text = node.text()?;
    let Some((package, name)) = text.split_once("::") else {
        return node.fault(format!("'{text}' needs its package, as in stats::lm"));
    };
    let name = name.strip_suffix("()").unwrap_or(name).trim_matches('`').into();
    Ok(Function { package: planned(package, node, packages)?, name, line: node.line })
}

fn unit(node: &Node, packages: &Lines) -> Parsed<NamedUnit> {
    let text = node.text()?;
    let [package, kind, name] = Vec::from_iter(text.splitn(3, '/'))[..] else {
        return node.fault(format!("'{text}' is not a unit, such as survival/examples/coxph"));
    };
    let kind = type_of(&Node { line: node.line, value: Value::Text(kind.into()) })?;
    Ok(NamedUnit { package: planned(package, node, packages)?, kind, name: name.into() })
}

fn planned(package: &str, node: &Node, packages: &Lines) -> Parsed<String> {
    if packages.contains_key(package) {
        return Ok(package.into());
    }
    let hint = did_you_mean(package, packages.keys().map(String::as_str));
    node.fault(format!("'{package}'{hint} is not among the plan's packages"))
}

fn type_of(node: &Node) -> Parsed<Kind> {
    node.choice(&Kind::ALL.map(|it| (it.as_str(), it)))
}

fn types(node: &Node) -> Parsed<Vec<Kind>> {
    let types: Vec<_> = node.names()?.iter().map(type_of).collect::<Parsed<_>>()?;
    if types.is_empty() { node.fault("at least one type is wanted") } else { Ok(types) }
}

fn version(node: &Node) -> Parsed<String> {
    let text = node.text()?;
    match version_numbers(&text) {
        Some(_) => Ok(text),
        None => node.fault(format!("'{text}' is not a version, such as 3.8-3")),
    }
}

fn share(node: &Node) -> Parsed<f64> {
    let text = node.text()?;
    let percent = text.strip_suffix('%').map(|it| it.trim().parse().map(|it: f64| it / 100.0));
    let share = percent.unwrap_or_else(|| text.parse()).ok().filter(|it| (0.0..=1.0).contains(it));
    share.map_or_else(|| node.fault(format!("'{text}' is not a share, such as 0.9 or 90%")), Ok)
}

fn seconds(node: &Node) -> Parsed<String> {
    let text = node.text()?;
    match text.to_lowercase().replace(".inf", "inf").parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Ok(seconds.to_string()),
        _ => node.fault(format!("'{text}' is not a number of seconds, or Inf")),
    }
}

/// R knows what `~` stands for.
fn path(node: &Node, folder: &Path) -> Parsed<PathBuf> {
    node.text().map(|it| if it.starts_with('~') { it.into() } else { folder.join(it) })
}

fn variable((name, value): &(Node, Node)) -> Parsed<String> {
    Ok(match &value.value {
        Value::Nothing => name.text()?,
        Value::Text(text) => format!("{}={text}", name.text()?),
        _ => return value.fault("a variable takes one value"),
    })
}
