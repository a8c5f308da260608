//! A request a text message, for web pages whose origin is let in.

use std::{
    io::{self, Read, Write},
    net::{IpAddr, TcpStream},
};

use humroll_error::{Error, ErrorCode};
use tungstenite::{
    Message, WebSocket,
    handshake::server::{Callback, ErrorResponse, Request, Response},
    http::{StatusCode, Uri, header},
    protocol::WebSocketConfig,
};

use super::{Deadline, LineProtocol, TimedWriter};
use crate::{
    conversation::{Conversation, LONGEST_REQUEST},
    lines::refusal,
};

/// The connection, with the line that showed it to be HTTP put back.
struct Rewound<'a, R>(R, TimedWriter<'a>);

impl<R: Read> Read for Rewound<'_, R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes)
    }
}

impl<R> Write for Rewound<'_, R> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Any HTTP request but an upgrade is closed without an answer.
pub(super) fn serve(
    protocol: &LineProtocol,
    first_line: &[u8],
    rest: io::BufReader<&TcpStream>,
    deadline: Option<Deadline>,
) -> io::Result<()> {
    let output = TimedWriter(rest.get_ref());
    let stream = Rewound(first_line.chain(&b"\n"[..]).chain(rest), output);
    let config = WebSocketConfig::default()
        .max_message_size(Some(LONGEST_REQUEST))
        .max_frame_size(Some(LONGEST_REQUEST));
    let accepted =
        tungstenite::accept_hdr_with_config(stream, Origins(&protocol.options.origins), Some(config));
    let Ok(mut socket) = accepted else { return Ok(()) };
    let last_words = match converse(protocol, &mut socket, deadline) {
        Ok(refused) => refused,
        Err(tungstenite::Error::Capacity(_)) => Some(refusal(None, Conversation::too_long())),
        Err(tungstenite::Error::Utf8(_)) => Some(refusal(
            None,
            Error::new(ErrorCode::BadRequest, "The request is not UTF-8. Send it in that encoding."),
        )),
        Err(lost) => return Err(io::Error::other(lost)),
    };
    let said = last_words.into_iter().try_for_each(|reply| socket.send(reply.into()));
    said.and_then(|()| socket.close(None)).map_err(io::Error::other)
}

/// Returns after `quit`, or with the refusal of the first request.
fn converse(
    protocol: &LineProtocol,
    socket: &mut WebSocket<impl Read + Write>,
    deadline: Option<Deadline>,
) -> tungstenite::Result<Option<String>> {
    let mut request = next_request(socket)?;
    let mut connection = match protocol.admit(&request, "WebSocket", deadline) {
        Ok(connection) => connection,
        Err(reply) => return Ok(Some(reply)),
    };
    loop {
        socket.send(connection.answer(&request).into())?;
        if connection.is_over() {
            return Ok(None);
        }
        request = next_request(socket)?;
    }
}

fn next_request(socket: &mut WebSocket<impl Read + Write>) -> tungstenite::Result<tungstenite::Bytes> {
    loop {
        if let message @ (Message::Text(_) | Message::Binary(_)) = socket.read()? {
            return Ok(message.into_data());
        }
    }
}

/// Lets in programs, which send no origin; pages served from this computer; and those listed.
struct Origins<'a>(&'a [String]);

impl Origins<'_> {
    fn admits(&self, origin: &str) -> bool {
        let is_here = |host: &str| {
            host == "localhost"
                || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        };
        let is_local =
            |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some_and(is_here);
        let is_listed = |listed: &String| listed.trim_end_matches('/').eq_ignore_ascii_case(origin);
        origin.parse().is_ok_and(is_local) || self.0.iter().any(is_listed)
    }
}

impl Callback for Origins<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let mut origins = request.headers().get_all(header::ORIGIN).iter();
        if origins.all(|origin| origin.to_str().is_ok_and(|origin| self.admits(origin))) {
            return Ok(response);
        }
        let remedy =
            "This page's origin is not let in. Serve it from localhost, or name it with --allow-origin.\n";
        let mut refusal = ErrorResponse::new(Some(remedy.to_owned()));
        *refusal.status_mut() = StatusCode::FORBIDDEN;
        Err(refusal)
    }
}
