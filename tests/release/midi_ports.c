/* Stands in for winmm.dll, with a synthesiser and a loopback port. What they are sent goes into midi.txt. */
#define _WINMM_
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define EXPORT __declspec(dllexport)

enum { QUERY_INTERFACE = 0x80c, QUERY_INTERFACE_SIZE };
static const WCHAR *const PORTS[] = {L"humroll synth", L"humroll"};

EXPORT UINT midiInGetNumDevs(void) { return 0; }
EXPORT UINT midiOutGetNumDevs(void) { return 2; }
EXPORT MMRESULT midiOutReset(HMIDIOUT port) { return MMSYSERR_NOERROR; }
EXPORT MMRESULT midiOutClose(HMIDIOUT port) { return MMSYSERR_NOERROR; }

EXPORT MMRESULT midiOutGetDevCapsW(UINT_PTR number, MIDIOUTCAPSW *about, UINT size) {
    wcscpy(about->szPname, PORTS[number]);
    return MMSYSERR_NOERROR;
}

EXPORT MMRESULT midiOutMessage(HMIDIOUT number, UINT query, DWORD_PTR answer, DWORD_PTR room) {
    const WCHAR *interface_name = PORTS[(UINT_PTR)number];
    if (query == QUERY_INTERFACE_SIZE) {
        *(ULONG *)answer = getenv("DRIVER_WITHOUT_INTERFACE") ? 0 : 2 * (wcslen(interface_name) + 1);
    } else if (room) {
        wcscpy((WCHAR *)answer, interface_name);
    }
    return MMSYSERR_NOERROR;
}

EXPORT MMRESULT midiOutOpen(HMIDIOUT *port, UINT number, DWORD_PTR callback, DWORD_PTR data, DWORD flags) {
    *port = (HMIDIOUT)PORTS[number];
    return MMSYSERR_NOERROR;
}

EXPORT MMRESULT midiOutShortMsg(HMIDIOUT port, DWORD message) {
    FILE *sent = fopen("midi.txt", "a");
    const BYTE *bytes = (const BYTE *)&message;
    fprintf(sent, "%02x%02x%02x to %ls\n", bytes[0], bytes[1], bytes[2], (const WCHAR *)port);
    return fclose(sent) ? MMSYSERR_ERROR : MMSYSERR_NOERROR;
}
