//! The MCP bundle, which Claude Desktop installs with a click.

use std::{fs, path::Path};

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    archive::copy,
    macos,
    target::{System, VERSION},
};
use crate::paths::workspace;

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
            "mcp_config": launch(system, &program),
        },
        "tools_generated": true,
        "prompts_generated": true,
        "compatibility": { "platforms": [platform] },
    });
    Ok(fs::write(bundle.join("manifest.json"), format!("{manifest:#}\n"))?)
}

/// Claude Desktop has unpacked bundles without the permission to execute.
fn launch(system: System, program: &str) -> Value {
    let program = format!("${{__dirname}}/{program}");
    if system == System::Windows {
        return json!({ "command": program, "args": ["mcp"] });
    }
    // The path is an argument, so that the shell reads none of its characters.
    json!({ "command": "/bin/sh", "args": ["-c", r#"[ -x "$0" ] || chmod u+x "$0"; exec "$0" mcp"#, program] })
}

#[cfg(all(test, unix))]
mod tests {
    use std::{os::unix::fs::PermissionsExt, process::Command};

    use super::*;

    #[test]
    fn a_program_that_was_unpacked_as_0600_starts() {
        let folder = tempfile::Builder::new().prefix("Claude's $HOME \"Extensions\"").tempdir().unwrap();
        let program = folder.path().join("humroll");
        // A process of its own writes it: a file that a forked test still has open cannot be executed.
        let write = r#"printf '#!/bin/sh\necho "$@"\n' > "$0""#;
        assert!(Command::new("sh").args(["-c", write]).arg(&program).status().unwrap().success());
        fs::set_permissions(&program, fs::Permissions::from_mode(0o600)).unwrap();

        let config = launch(System::Mac, "humroll");
        let filled =
            |word: &Value| word.as_str().unwrap().replace("${__dirname}", folder.path().to_str().unwrap());
        let arguments = config["args"].as_array().unwrap().iter().map(filled);
        let output = Command::new(filled(&config["command"])).args(arguments).output().unwrap();
        assert_eq!(output.stdout, b"mcp\n", "{output:?}");
    }
}
