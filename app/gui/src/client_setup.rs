//! What each MCP client has to be told, to find humroll.

use humroll_session::Endpoint;
use serde_json::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClientSetup {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    VsCode,
    Http,
}

impl ClientSetup {
    pub(crate) const ALL: [Self; 5] =
        [Self::ClaudeDesktop, Self::ClaudeCode, Self::Cursor, Self::VsCode, Self::Http];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "Claude Desktop",
            Self::ClaudeCode => "Claude Code",
            Self::Cursor => "Cursor",
            Self::VsCode => "VS Code",
            Self::Http => "Other (HTTP)",
        }
    }

    pub(crate) fn destination(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => {
                "Paste it into claude_desktop_config.json (Settings > Developer > Edit Config)."
            }
            Self::ClaudeCode => "Paste it into .mcp.json, in your project's folder.",
            Self::Cursor => "Paste it into .cursor/mcp.json, in your home folder.",
            Self::VsCode => "Paste it into .vscode/mcp.json, in your workspace.",
            Self::Http => {
                "Paste it into the MCP settings of your assistant. It holds a password, so keep it out of shared files."
            }
        }
    }

    pub(crate) fn url(endpoint: &Endpoint) -> String {
        format!("http://127.0.0.1:{}/mcp", endpoint.port)
    }

    /// On stdio, a client needs no token and also works while the window is closed.
    pub(crate) fn text(self, endpoint: Option<&Endpoint>) -> Option<String> {
        let program =
            std::env::current_exe().map_or("humroll".into(), |path| path.to_string_lossy().into_owned());
        let mut server = json!({ "command": program, "args": ["mcp"] });
        match self {
            Self::ClaudeCode | Self::VsCode => server["type"] = "stdio".into(),
            Self::ClaudeDesktop | Self::Cursor => {}
            Self::Http => {
                let headers = json!({ "Authorization": format!("Bearer {}", endpoint?.token) });
                server = json!({ "type": "http", "url": Self::url(endpoint?), "headers": headers });
            }
        }
        let key = if self == Self::VsCode { "servers" } else { "mcpServers" };
        Some(format!("{:#}", json!({ key: { "humroll": server } })))
    }
}
