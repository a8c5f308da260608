/* A client of humroll in process. It answers each line of its input, and then lists the newest output's notes
 * on stderr. In an unpacked archive:
 *
 *     cc assets/clients/client.c -I include -L lib -Wl,-rpath,"$PWD/lib" -lhumroll_capi -o client
 *     echo '{"op": "status"}' | ./client SKETCH
 *
 * In the source, those folders are app/capi/include and, after `cargo build --release -p humroll-capi`, target/release.
 */
#define _POSIX_C_SOURCE 200809L /* For getline. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "humroll.h"

static int fail(void) {
    fprintf(stderr, "error: %s\n", humroll_last_error());
    return EXIT_FAILURE;
}

static void answer_lines(humroll_session *session) {
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        if (line[strspn(line, " \t\r\n")] == '\0') continue;
        char *reply = humroll_request(session, line);
        puts(reply);
        fflush(stdout);
        humroll_free(reply);
    }
    free(line);
}

static int list_notes(humroll_session *session) {
    if (humroll_evaluate(session) < 0) return fail();
    int64_t count = humroll_read_notes(session, NULL, NULL, 0);
    if (count < 0) {
        fputs("The sketch has no output yet.\n", stderr);
        return EXIT_SUCCESS;
    }
    humroll_note *notes = calloc((size_t)count + 1, sizeof *notes);
    if (!notes) return EXIT_FAILURE;
    humroll_read_notes(session, NULL, notes, (size_t)count);
    for (humroll_note *note = notes; note < notes + count; note++) {
        fprintf(stderr, "beat %g: MIDI %d for %g, at %g\n", note->start, (int)note->midi, note->length,
                (double)note->velocity);
    }
    free(notes);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments) {
    if (count != 2) {
        fputs("usage: client SKETCH\n", stderr);
        return 2;
    }
    humroll_session *session = humroll_open(arguments[1]);
    if (!session) return fail();
    answer_lines(session);
    int status = list_notes(session);
    humroll_close(session);
    return status;
}
