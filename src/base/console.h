// Progress and messages on standard error, and colour where a terminal wants it.
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum colour { COLOUR_NONE, COLOUR_BOLD, COLOUR_RED, COLOUR_GREEN, COLOUR_YELLOW };

struct console {
    bool quiet;   // errors only
    bool verbose; // also what the workers print
    bool status_shown;
};

// Writes text that may come from a user or a device, with control characters made harmless.
void console_write(FILE *stream, enum colour colour, const char *text);
// A line that the next one replaces. A pipe gets none.
void console_status(struct console *console, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void console_note(struct console *console, enum colour colour, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void console_error(struct console *console, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void console_clear_status(struct console *console);
