//! The licence notices of all that an archive holds.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    fs,
    process::Command,
};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{MetadataCommand, Package};

use crate::paths::workspace;

/// Where Debian keeps the notices of the C runtime that MinGW links in.
const MINGW_NOTICES: &str = "/usr/share/doc/mingw-w64-common/copyright";

const DRUM_DATA_CREDIT: &str = "The weights were trained on altered recordings of the Amateur Vocal Percussion \
    dataset, by A. Delgado, S. McDonald, N. Xu and M. Sandler (2019).\n\
    It is licensed under CC BY 4.0: https://creativecommons.org/licenses/by/4.0/";

pub(super) fn of_everything(cross: Option<&str>, fetched: &[(&str, String)]) -> Result<String> {
    let mut page = "humroll contains the Rust standard library (MIT OR Apache-2.0, by the Rust Project \
                    Developers), and these crates.\nThe source of each is published under its name and version, in \
                    Rust's package registry.\n\n"
        .to_owned();
    let mut texts = BTreeMap::<String, BTreeSet<String>>::new();
    for package in linked_crates(cross)? {
        let licence =
            package.license.as_deref().with_context(|| format!("{} states no licence", package.name))?;
        let authors =
            if package.authors.is_empty() { "its authors".to_owned() } else { package.authors.join(", ") };
        writeln!(page, "{} {}: {licence}, by {authors}", package.name, package.version)?;
        for text in notices_in(&package) {
            texts.entry(text).or_default().insert(package.name.to_string());
        }
    }
    let mut sections =
        Vec::from_iter(fetched.iter().map(|(title, text)| ((*title).to_owned(), text.clone())));
    sections.push(("The drum engine's training data".to_owned(), DRUM_DATA_CREDIT.to_owned()));
    if cross.is_some() {
        sections.push((
            "The MinGW-w64 runtime".to_owned(),
            fs::read_to_string(MINGW_NOTICES).context(MINGW_NOTICES)?,
        ));
    }
    sections.extend(texts.into_iter().map(|(text, names)| (Vec::from_iter(names).join(", "), text)));
    for (title, text) in sections {
        write!(page, "\n\n======== {title}\n\n{}\n", text.trim())?;
    }
    Ok(page)
}

/// `cargo metadata` alone would also list those that only the tests' features bring in.
fn linked_crates(cross: Option<&str>) -> Result<Vec<Package>> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(
        "tree --locked -p humroll -p humroll-capi --edges normal,no-proc-macro --prefix none".split(' '),
    );
    let tree =
        tree.args(cross.map(|target| format!("--target={target}"))).current_dir(workspace()).output()?;
    ensure!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
    let tree = String::from_utf8(tree.stdout)?;
    let linked = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)")));
    let mut packages = MetadataCommand::new().current_dir(workspace()).exec()?.packages;
    packages.retain(|package| linked.contains(format!("{} v{}", package.name, package.version).as_str()));
    Ok(packages)
}

/// Also those of the fonts and the C code that it embeds.
fn notices_in(package: &Package) -> Vec<String> {
    let is_notice = |entry: &walkdir::DirEntry| {
        let path = entry
            .path()
            .components()
            .rev()
            .take(2)
            .map(|part| part.as_os_str().to_string_lossy().to_lowercase());
        let [name, folder] = &Vec::from_iter(path)[..] else { return false };
        let is_named_so = ["licen", "copying", "copyright", "notice"].iter().any(|word| name.contains(word));
        !name.ends_with(".rs")
            && (is_named_so || folder == "licenses" || (folder == "fonts" && name.ends_with(".txt")))
    };
    let files =
        walkdir::WalkDir::new(package.manifest_path.with_file_name("")).max_depth(3).into_iter().flatten();
    files.filter(is_notice).filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}
