//! MCP prompts: whole jobs that a producer picks from their client's menu.

use rmcp::{
    ErrorData,
    model::{GetPromptResult, Prompt, PromptArgument, PromptMessage, Role},
};
use serde_json::{Map, Value, json};

const LONGEST_ARGUMENT: usize = 4096;
const FOR_EVERY_JOB: &str = "Call a tool that is not listed through `tool_call`. Tell me of a change only if its \
    result says verified, and pass on warnings. If something is unsupported, tell me the way by hand that the \
    error gives.";

struct Job {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    arguments: &'static [Argument],
    /// An argument's name in angle brackets stands for its value.
    text: &'static str,
}

struct Argument {
    name: &'static str,
    description: &'static str,
    /// What the text says if it is left out. Without one, it is required.
    default: Option<&'static str>,
}

const JOBS: [Job; 6] = [
    Job {
        name: "make_beat",
        title: "Make a beat",
        description: "Writes a drum beat in a new pattern.",
        arguments: &[
            Argument {
                name: "genre",
                description: "Such as trap or house",
                default: Some("whatever suits the tempo"),
            },
            Argument { name: "bpm", description: "The tempo", default: Some("the project's own") },
            Argument { name: "bars", description: "Its length in bars", default: Some("4") },
        ],
        text: include_str!("prompts/make_beat.md"),
    },
    Job {
        name: "write_chord_progression",
        title: "Write a chord progression",
        description: "Writes voiced chords in a key and a mood.",
        arguments: &[
            Argument {
                name: "key",
                description: "Such as A minor",
                default: Some("that of the pattern's notes"),
            },
            Argument { name: "mood", description: "Such as dark or hopeful", default: Some("your choice") },
        ],
        text: include_str!("prompts/write_chord_progression.md"),
    },
    Job {
        name: "hum_to_melody",
        title: "Hum a melody",
        description: "Records a hum, and puts its notes in a piano roll.",
        arguments: &[],
        text: include_str!("prompts/hum_to_melody.md"),
    },
    Job {
        name: "flip_song_to_dnb",
        title: "Flip a song to drum and bass",
        description: "Makes a drum and bass pattern from an audio file.",
        arguments: &[Argument { name: "path", description: "The audio file", default: None }],
        text: include_str!("prompts/flip_song_to_dnb.md"),
    },
    Job {
        name: "mix_check",
        title: "Check my mix",
        description: "Finds clipping, leftover solos and other faults, and offers to mend them.",
        arguments: &[],
        text: include_str!("prompts/mix_check.md"),
    },
    Job {
        name: "project_overview",
        title: "Project overview",
        description: "Sums up the open project, and changes nothing.",
        arguments: &[],
        text: include_str!("prompts/project_overview.md"),
    },
];

pub(crate) fn list() -> Vec<Prompt> {
    let argument = |argument: &Argument| {
        PromptArgument::new(argument.name)
            .with_description(argument.description)
            .with_required(argument.default.is_none())
    };
    let prompt = |job: &Job| {
        let arguments = job.arguments.iter().map(argument).collect();
        Prompt::new(job.name, Some(job.description), Some(arguments)).with_title(job.title)
    };
    JOBS.iter().map(prompt).collect()
}

pub(crate) fn get(name: &str, given: &Map<String, Value>) -> Result<GetPromptResult, ErrorData> {
    let Some(job) = JOBS.iter().find(|job| job.name == name) else {
        return Err(not_among("There is no such prompt.", JOBS.iter().map(|job| job.name).collect()));
    };
    let names = Vec::from_iter(job.arguments.iter().map(|argument| argument.name));
    if given.keys().any(|key| !names.contains(&key.as_str())) {
        return Err(not_among(&format!("{name} has no such argument."), names));
    }
    // Only the template is searched, so a value that looks like a placeholder stays as it is.
    let mut text = String::new();
    for piece in job.text.split(['<', '>']) {
        match job.arguments.iter().find(|argument| argument.name == piece) {
            Some(argument) => text += &argument.value_in(given)?,
            None => text += piece,
        }
    }
    let message = PromptMessage::new_text(Role::User, format!("{text}\n{FOR_EVERY_JOB}"));
    Ok(GetPromptResult::new(vec![message]).with_description(job.description))
}

impl Argument {
    /// Clients send a field that was left blank as an empty string.
    fn value_in(&self, given: &Map<String, Value>) -> Result<String, ErrorData> {
        let value = match given.get(self.name) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.trim().to_owned(),
            Some(other) => other.to_string(),
        };
        let refusal =
            |cause: String| ErrorData::invalid_params(format!("The argument {} {cause}.", self.name), None);
        match value.chars().count() {
            0 => self.default.map(str::to_owned).ok_or_else(|| refusal("is required".to_owned())),
            1..=LONGEST_ARGUMENT => Ok(value),
            _ => Err(refusal(format!("must be at most {LONGEST_ARGUMENT} characters long"))),
        }
    }
}

fn not_among(cause: &str, valid: Vec<&str>) -> ErrorData {
    let names = if valid.is_empty() { "none".to_owned() } else { valid.join(", ") };
    ErrorData::invalid_params(format!("{cause} Use {names}."), Some(json!({ "valid": valid })))
}
