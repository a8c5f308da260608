//! The SysEx carrier, for an FL that gives scripts no files.
//!
//! Each of our frames is answered by one of the script's, and the next goes only then or after a wait.
//! That paces the link, and a lost frame is repaired by sending the same one again.

use super::frame;

const TO_FL: &[u8] = b"\xf0\x7dhrol\x00";
const FROM_FL: &[u8] = b"\xf0\x7dhrol\x01";
const END: &[u8] = b"\xf7";
/// Frames of about 1,000 bytes vanish.
const PART_BYTES: usize = 880;

/// What the script says in `message`, if it is the script's. A shared port carries anything.
pub(super) fn payload(message: &[u8]) -> Option<&[u8]> {
    message.strip_prefix(FROM_FL)?.strip_suffix(END)
}

/// One request on its way, and its reply on the way back.
pub(super) struct Transfer<'a> {
    name: String,
    epoch: &'a str,
    request: Vec<u8>,
    parts_delivered: usize,
    reply: Vec<u8>,
    parts_received: usize,
    /// Whether another instance of the script has answered.
    pub(super) saw_other_epoch: bool,
}

impl<'a> Transfer<'a> {
    /// `body` is ASCII, since SysEx carries seven bits a byte.
    pub(super) fn new(body: &[u8], epoch: &'a str) -> Self {
        Self {
            name: format!("{:x}", fastrand::u64(..)),
            epoch,
            request: frame::wrap(body),
            parts_delivered: 0,
            reply: Vec::new(),
            parts_received: 0,
            saw_other_epoch: false,
        }
    }

    /// Carries the first part that the script lacks, and asks for the first that we lack.
    pub(super) fn next_frame(&self) -> Vec<u8> {
        let mut parts = self.request.chunks(PART_BYTES);
        let header =
            format!("{} {} {} {} ", self.name, self.parts_delivered, parts.len(), self.parts_received);
        [TO_FL, header.as_bytes(), parts.nth(self.parts_delivered).unwrap_or_default(), END].concat()
    }

    /// Takes in a message, and says whether it moved the transfer on.
    pub(super) fn receive(&mut self, message: &[u8]) -> bool {
        let text = payload(message).and_then(|payload| str::from_utf8(payload).ok()).unwrap_or_default();
        let [name, epoch, delivered, index, part] = text.splitn(5, ' ').collect::<Vec<_>>()[..] else {
            return false;
        };
        if name != self.name || epoch != self.epoch {
            self.saw_other_epoch |= name == self.name;
            return false;
        }
        let delivered = delivered.parse().unwrap_or(self.parts_delivered);
        let took_a_part = delivered > std::mem::replace(&mut self.parts_delivered, delivered);
        let gave_a_part = !part.is_empty() && index.parse() == Ok(self.parts_received);
        if gave_a_part {
            self.reply.extend(part.as_bytes());
            self.parts_received += 1;
        }
        // A short part is the last. If the reply is still not whole, a part was damaged.
        if gave_a_part && part.len() < PART_BYTES && self.reply().is_none() {
            self.reply = Vec::new();
            self.parts_received = 0;
        }
        took_a_part || gave_a_part
    }

    pub(super) fn reply(&self) -> Option<&[u8]> {
        frame::open(&self.reply)
    }
}

#[cfg(test)]
mod tests {
    use humroll_mangle as mangle;
    use proptest::prelude::*;

    use super::*;

    fn answer(transfer: &Transfer<'_>, epoch: &str, index: usize, part: &[u8]) -> Vec<u8> {
        [FROM_FL, format!("{} {epoch} 3 {index} ", transfer.name).as_bytes(), part, END].concat()
    }

    #[test]
    fn every_frame_is_short_and_seven_bit() {
        let frame = Transfer::new(&[b'x'; 5000], "e").next_frame();
        assert!(frame.len() < 1000 && frame[1..frame.len() - 1].is_ascii());
    }

    #[test]
    fn repeated_foreign_and_damaged_parts_do_not_spoil_a_reply() {
        let mut transfer = Transfer::new(b"{}", "e");
        let body = [b'y'; 1000];
        let whole = frame::wrap(&body);
        let (first, last) = whole.split_at(PART_BYTES);
        for (epoch, index, part) in
            [("e", 0, first), ("e", 0, first), ("other", 1, last), ("e", 1, &last[1..])]
        {
            transfer.receive(&answer(&transfer, epoch, index, part));
            assert_eq!(transfer.reply(), None);
        }
        assert!(!transfer.receive(&transfer.next_frame()) && transfer.saw_other_epoch);
        assert!(transfer.receive(&answer(&transfer, "e", 0, first)));
        assert!(transfer.receive(&answer(&transfer, "e", 1, last)));
        assert_eq!(transfer.reply(), Some(&body[..]));
    }

    const NAME: &str = "a1";

    fn body() -> Vec<u8> {
        "0, 12.5, true, ".repeat(130).into_bytes()
    }

    fn parts() -> Vec<Vec<u8>> {
        let transfer = Transfer { name: NAME.to_owned(), ..Transfer::new(b"{}", "e") };
        let whole = frame::wrap(&body());
        whole
            .chunks(PART_BYTES)
            .enumerate()
            .map(|(index, part)| answer(&transfer, "e", index, part))
            .collect()
    }

    proptest! {
            #[test]
            fn after_any_damage_the_reply_still_arrives(heard in prop::collection::vec(mangle::bytes(&parts()), 0..9)) {
    let mut transfer = Transfer { name: NAME.to_owned(), ..Transfer::new(b"{}", "e") };
    let parts = parts();
    let mut heard = heard.into_iter();
    let mut asked = 0;
                while transfer.reply().is_none() {
                    asked += 1;
                    prop_assert!(asked < 20 && transfer.next_frame().len() < 1000);
                    let wanted = parts.get(transfer.parts_received).cloned();
                    transfer.receive(&heard.next().or(wanted).unwrap_or_default());
                }
                prop_assert_eq!(transfer.reply(), Some(&body()[..]));
            }
        }
}
