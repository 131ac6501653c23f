// Functions that can fail return false (or NULL) and say why in a `struct error`.
#pragma once

#include <stdbool.h>

enum error_kind {
    ERROR_FAILED,
    ERROR_REFUSED,       // the request cannot be met as it stands
    ERROR_UNSUPPORTED,   // the hardware has no such feature
    ERROR_UNAVAILABLE,   // the hardware may be fine, but something stands in the way of the test
    ERROR_NO_LIBRARY,    // an optional library is not installed
    ERROR_NODE_SOFTWARE, // no GPU of the node can work until its software is put right
    ERROR_HARDWARE,      // the hardware itself reports a fault
    ERROR_FROZEN,        // the hardware has stopped working on what it was given
    ERROR_WRONG_DATA,
};

struct error {
    enum error_kind kind;
    char message[1024];
};

void error_set(struct error *error, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Puts "<context>: " in front of the message.
void error_add_context(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline bool error_result(void) {
    return false;
}

// These evaluate to false, for `return FAIL(...)`.
#define FAIL_AS(error, kind, ...) (error_set(error, kind, __VA_ARGS__), error_result())
#define FAIL(error, ...) FAIL_AS(error, ERROR_FAILED, __VA_ARGS__)
#define REFUSE(error, ...) FAIL_AS(error, ERROR_REFUSED, __VA_ARGS__)
#define FAIL_WITHIN(error, ...) (error_add_context(error, __VA_ARGS__), error_result())
