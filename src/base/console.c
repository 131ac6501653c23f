#include "base/console.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

enum { LONGEST_LINE = 2048 };

static bool is_terminal(FILE *stream) {
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

void console_write(FILE *stream, enum colour colour, const char *text) {
    static const char *const codes[] = {"", "1", "1;31", "1;32", "1;33"};
    const char *no_colour = getenv("NO_COLOR");
    bool coloured = colour != COLOUR_NONE && !(no_colour && *no_colour) && is_terminal(stream);
    if (coloured)
        fprintf(stream, "\033[%sm", codes[colour]);
    for (; *text; text++)
        putc(iscntrl((unsigned char)*text) ? '?' : *text, stream);
    if (coloured)
        fputs("\033[0m", stream);
}

void console_clear_status(struct console *console) {
    if (console->status_shown)
        fputs("\r\033[K", stderr);
    console->status_shown = false;
    fflush(stderr);
}

void console_status(struct console *console, const char *format, ...) {
    struct winsize window = {0};
    if (console->quiet || !is_terminal(stderr))
        return;
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    char line[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, window.ws_col && window.ws_col < sizeof line ? window.ws_col : 80, format,
              arguments);
    va_end(arguments);
    fputs("\r\033[K", stderr);
    console_write(stderr, COLOUR_NONE, line);
    fflush(stderr);
    console->status_shown = true;
}

__attribute__((format(printf, 2, 0))) static void write_line(enum colour colour, const char *format,
                                                             va_list arguments) {
    char line[LONGEST_LINE];
    vsnprintf(line, sizeof line, format, arguments);
    console_write(stderr, colour, line);
    putc('\n', stderr);
}

void console_note(struct console *console, enum colour colour, const char *format, ...) {
    if (console->quiet)
        return;
    console_clear_status(console);
    va_list arguments;
    va_start(arguments, format);
    write_line(colour, format, arguments);
    va_end(arguments);
}

void console_error(struct console *console, const char *format, ...) {
    console_clear_status(console);
    console_write(stderr, COLOUR_RED, "assay: ");
    va_list arguments;
    va_start(arguments, format);
    write_line(COLOUR_NONE, format, arguments);
    va_end(arguments);
}
