//! Every message starts with its length and CRC-32, because a reader can see half of a write.

pub(crate) fn wrap(body: &[u8]) -> Vec<u8> {
    [header(body).as_bytes(), body].concat()
}

/// The body of a whole frame. Anything else means "not yet", and is no error.
pub fn open(frame: &[u8]) -> Option<&[u8]> {
    let (seen, body) = frame.split_at(frame.iter().position(|&byte| byte == b'\n')? + 1);
    (seen == header(body).as_bytes()).then_some(body)
}

fn header(body: &[u8]) -> String {
    format!("{} {:08x}\n", body.len(), crc32fast::hash(body))
}

#[cfg(test)]
mod tests {
    use humroll_mangle as mangle;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_whole_unchanged_frame_opens() {
        let frame = wrap(b"123456789");
        assert_eq!(frame, b"9 cbf43926\n123456789");
        assert_eq!(open(&frame), Some(&b"123456789"[..]));
        for at in 0..frame.len() {
            let mut damaged = frame.clone();
            damaged[at] ^= 1;
            assert_eq!((open(&frame[..at]), open(&damaged)), (None, None));
        }
    }

    const BODY: &[u8] = b"{\"results\": [1,\n2]}";

    proptest! {
        #[test]
        fn any_damage_shuts_a_frame(frame in mangle::bytes(&[wrap(BODY)])) {
            prop_assert!(open(&frame).is_none_or(|body| body == BODY));
        }
    }
}
