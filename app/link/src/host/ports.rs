//! Finding a MIDI port by its name, and what to tell the user when that fails.

use std::fmt::Display;

use humroll_error::{Error, ErrorCode, Result};

/// The port that humroll creates. Windows cannot, so there the user gives a loopback port this name.
pub(crate) const OWN_PORT: &str = "humroll";

pub(super) const SYSEX: u8 = 0xF0;

/// The place of `wanted` among the ports' `names`. A port that gives none is passed over.
pub(super) fn number_of(wanted: &str, names: impl Iterator<Item = Option<String>>) -> Result<usize> {
    let names: Vec<_> = names.collect();
    let number = names.iter().position(|name| name.as_ref().is_some_and(|name| is_named(name, wanted)));
    number.ok_or_else(|| missing(wanted, names.into_iter().flatten().collect(), cfg!(windows)))
}

/// The failure of a `port` that is open, and on which FL does not answer.
pub(crate) fn silent(port: &str, on_windows: bool) -> Error {
    let mut message = format!(
        "FL Studio does not answer on the MIDI port \"{port}\". Close any dialog in FL. In its Options > MIDI \
         settings, enable that input, set its Controller type to humroll, and give the input and the output the \
         same port number."
    );
    if on_windows {
        message += " A loopMIDI port can be listed and yet carry nothing: if all that is so, restart the Windows \
                    MIDI Service, and then FL.";
    }
    Error::new(ErrorCode::NoAnswer, message).with("port", port)
}

fn missing(wanted: &str, names: Vec<String>, on_windows: bool) -> Error {
    let create = if on_windows {
        "Add it in loopMIDI (if it stays hidden, restart the Windows MIDI Service), or choose"
    } else {
        "Choose"
    };
    let seen = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    let message = format!(
        "There is no MIDI port named \"{wanted}\". {create} a loopback port with `humroll fl install \
         --port NAME`. Ports found: {seen}."
    );
    Error::new(ErrorCode::NoPort, message).with("ports", names)
}

/// A near match could be somebody's synthesiser, so only ALSA's "client:port 14:0" is looked through.
pub(crate) fn is_named(listed: &str, wanted: &str) -> bool {
    let alsa_port =
        listed.rsplit_once(' ').and_then(|(names, _)| names.split_once(':')).map(|(_, port)| port);
    listed.eq_ignore_ascii_case(wanted) || alsa_port == Some(wanted)
}

pub(super) fn unavailable(cause: impl Display) -> Error {
    let remedy = "Check that the system's MIDI service, or loopMIDI, is running.";
    Error::new(ErrorCode::NoPort, format!("The MIDI port to FL Studio is not available ({cause}). {remedy}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_that_windows_hides_gets_its_remedy_and_the_built_in_loopback_is_offered() {
        let message = missing("humroll", vec!["Default App Loopback (A)".to_owned()], true).message;
        for hint in ["restart the Windows MIDI Service", "--port NAME", "Default App Loopback (A)"] {
            assert!(message.contains(hint), "{message}");
        }
    }

    #[test]
    fn on_windows_a_silent_port_gets_the_same_remedy() {
        let advises =
            |on_windows| silent("humroll", on_windows).message.contains("restart the Windows MIDI Service");
        assert_eq!([true, false].map(advises), [true, false]);
    }

    #[test]
    fn a_port_without_a_name_hides_no_other() {
        let names = || [Some("Synth".to_owned()), None, Some("humroll".to_owned())].into_iter();
        assert_eq!(number_of("humroll", names()), Ok(2));
        assert!(number_of("other", names()).unwrap_err().message.ends_with("Ports found: Synth, humroll."));
    }

    #[test]
    fn only_the_chosen_port_matches() {
        assert!(is_named("Humroll", "humroll"));
        assert!(is_named("Midi Through:Midi Through Port-0 14:0", "Midi Through Port-0"));
        assert!(!is_named("humroll synth", "humroll"));
        assert!(!is_named("Default App Loopback (B)", "Default App Loopback"));
    }
}
