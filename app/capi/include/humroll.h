/* humroll's line protocol in process. docs/reference/protocol.md describes the requests.
 *
 * Text is UTF-8. A session may be used from several threads, whose calls take turns.
 * Link with humroll_capi, from an archive's lib or from `cargo build --release -p humroll-capi`.
 */
#ifndef HUMROLL_H
#define HUMROLL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct humroll_session humroll_session;

typedef struct humroll_note {
    uint64_t id;    /* Its name in the output, for `trace`. */
    double start;   /* In quarter notes from bar 1. */
    double length;  /* In quarter notes. */
    float velocity; /* 0 to 1. */
    int32_t midi;   /* 0 to 127. */
} humroll_note;

/* Opens the sketch in a folder, which is created if it is missing, or starts one from an audio or MIDI file.
 * With NULL it starts an empty one. Returns NULL if it fails. */
humroll_session *humroll_open(const char *sketch);

/* Runs one request, and returns its reply as one line without its end, to be given to humroll_free.
 * A failure is a reply too, so this never returns NULL. After `quit`, the session is still to be closed. */
char *humroll_request(humroll_session *session, const char *line);

/* Frees a reply. NULL is allowed. */
void humroll_free(char *reply);

/* Does what `evaluate` does. Returns how many nodes ran, or -1 if it fails. */
int64_t humroll_evaluate(humroll_session *session);

/* Copies at most `capacity` notes of an output, in order of their starts. Returns how many it has, which may be
 * more, or -1 if it fails. A NULL `output` is the newest. With NULL for `notes` it only counts. Slide notes,
 * which are silent, are left out. */
int64_t humroll_read_notes(humroll_session *session, const char *output, humroll_note *notes, size_t capacity);

/* Why the last humroll_open, humroll_evaluate or humroll_read_notes on this thread failed, as the JSON of a reply's
 * `error`; NULL if it did not. It lasts until the next of those calls on this thread. */
const char *humroll_last_error(void);

/* Closes the session, whose sketch is saved already. No other call on it may be running. NULL is allowed. */
void humroll_close(humroll_session *session);

#ifdef __cplusplus
}
#endif

#endif
