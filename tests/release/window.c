/* Opens a window of the class that its argument names, and prints each key that this gets. */
#include <stdio.h>
#include <windows.h>

static LRESULT CALLBACK hear(HWND window, UINT message, WPARAM key, LPARAM details) {
    if ((message == WM_KEYDOWN || message == WM_SYSKEYDOWN) && key != VK_CONTROL && key != VK_MENU) {
        printf("%s%s%c\n", GetKeyState(VK_CONTROL) < 0 ? "Ctrl+" : "", GetKeyState(VK_MENU) < 0 ? "Alt+" : "",
               (char)key);
        return 0;
    }
    return DefWindowProcA(window, message, key, details);
}

int main(int count, char **arguments) {
    WNDCLASSA class = {.lpfnWndProc = hear, .lpszClassName = arguments[count - 1]};
    setvbuf(stdout, NULL, _IONBF, 0);
    RegisterClassA(&class);
    HWND window = CreateWindowA(class.lpszClassName, class.lpszClassName, WS_OVERLAPPEDWINDOW | WS_VISIBLE, 50, 50,
                                400, 300, NULL, NULL, NULL, NULL);
    SetForegroundWindow(window);
    puts(GetForegroundWindow() == window ? "shown" : "hidden");
    for (MSG message; GetMessageA(&message, NULL, 0, 0) > 0;) {
        DispatchMessageA(&message);
    }
}
