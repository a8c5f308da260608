//! The MCP bundle, which Claude Desktop installs with a click.

use std::{fs, path::Path};

use anyhow::Result;
use serde_json::json;

use super::{System, VERSION, copy, macos};
use crate::workspace;

/// From the `unpacked` archive of the same system.
pub(super) fn lay_out(system: System, unpacked: &Path, bundle: &Path) -> Result<()> {
    let (program, parts): (_, &[&str]) = match system {
        System::Mac => (format!("{}/{}", macos::APP, macos::PROGRAM), &[macos::APP]),
        _ => (system.program().to_owned(), &[system.program(), "models"]),
    };
    for part in parts.iter().chain(&["LICENSE-MIT", "LICENSE-APACHE", "NOTICES.txt"]) {
        copy(&unpacked.join(part), &bundle.join(part))?;
    }
    copy(&workspace().join("assets/icon.png"), &bundle.join("icon.png"))?;
    let platform = ["linux", "win32", "darwin"][system as usize];
    let manifest = json!({
        "manifest_version": "0.3",
        "name": "humroll",
        "version": VERSION,
        "description": "Run FL Studio, with proof of every change, and turn a hum into notes in its piano roll.",
        "long_description": "Ask for humroll's window, and press Connect FL Studio there, once.",
        "author": { "name": "The humroll project" },
        "license": env!("CARGO_PKG_LICENSE"),
        "icon": "icon.png",
        "server": {
            "type": "binary",
            "entry_point": program,
            "mcp_config": { "command": format!("${{__dirname}}/{program}"), "args": ["mcp"] },
        },
        "tools_generated": true,
        "compatibility": { "platforms": [platform] },
    });
    Ok(fs::write(bundle.join("manifest.json"), format!("{manifest:#}\n"))?)
}
