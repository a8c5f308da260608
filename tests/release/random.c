/* The one function of bcryptprimitives.dll that Rust needs. Wine 8 has no such library. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(void *bytes, SIZE_T count) {
    return RtlGenRandom(bytes, (ULONG)count);
}
