//! The least of an MCP client.

use std::{
    io::{BufRead, BufReader, Write},
    process::{ChildStdin, ChildStdout, Command, Stdio},
    thread,
};

use serde_json::{Value, json};

use super::{
    desktop::{ChildGuard, Desktop},
    wait_for,
};

pub(crate) struct Agent {
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    server: ChildGuard,
}

impl Agent {
    pub(crate) fn start(desktop: &Desktop, command: &mut Command) -> Self {
        let mut server = desktop.start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (requests, replies) = server.pipes();
        let mut agent = Self { requests, replies: BufReader::new(replies), server };
        let client = json!({ "name": "Tester", "version": "1" });
        agent.send(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        agent.next();
        writeln!(agent.requests, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
            .unwrap();
        agent
    }

    pub(crate) fn id(&self) -> u32 {
        self.server.id()
    }

    /// Closes the server's input, and waits for the end of its output.
    pub(crate) fn close_input(self) {
        let Self { requests, replies, server: _server } = self;
        drop(requests);
        let reader = thread::spawn(|| replies.lines().count());
        wait_for("the end of the server's output", || reader.is_finished().then_some(()));
    }

    fn send(&mut self, method: &str, params: Value) {
        writeln!(
            self.requests,
            "{}",
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
        )
        .unwrap();
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&(&mut self.replies).lines().next().unwrap().unwrap()).unwrap()
    }

    pub(crate) fn begin(&mut self, tool: &str, arguments: Value) {
        self.send(
            "tools/call",
            json!({ "name": tool, "arguments": arguments, "_meta": { "progressToken": 1 } }),
        );
    }

    /// The stages that the call reports, up to the one that has `words`.
    pub(crate) fn follow_until(&mut self, words: &str) -> Vec<String> {
        let mut stages = Vec::<String>::new();
        while !stages.last().is_some_and(|stage| stage.contains(words)) {
            let message = self.next();
            stages.push(
                message["params"]["message"].as_str().unwrap_or_else(|| panic!("{message}")).to_owned(),
            );
        }
        stages
    }

    pub(crate) fn result(&mut self) -> Value {
        let mut messages = std::iter::repeat_with(|| self.next());
        messages.find(|message| message["id"] == 1).unwrap()["result"]["structuredContent"].take()
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.begin(tool, arguments);
        self.result()
    }
}
