// An arena owns memory and other resources, and gives them all back at once.
#pragma once

#include <stdarg.h>
#include <stddef.h>

struct arena {
    struct arena_block *newest;
};

// Returns zeroed memory. Ends the process when there is none left.
void *arena_allocate(struct arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *source, size_t size)
    __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), returns_nonnull));
// NULL stays NULL.
char *arena_text(struct arena *arena, const char *text);

// Has arena_release call `release(resource)`, newest first.
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);
void arena_release(struct arena *arena);

#define NEW(arena, type) ((type *)arena_allocate(arena, 1, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// A growing array in an arena. Adding an item may move the others.
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

void *arena_grow_list(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#define LIST_ADD(arena, list, ...)                                                                 \
    do {                                                                                           \
        (list).items = arena_grow_list(arena, (list).items, (list).count, &(list).capacity,        \
                                       sizeof(*(list).items));                                     \
        (list).items[(list).count] = __VA_ARGS__;                                                  \
        (list).count++;                                                                            \
    } while (0)

// Points `item` at each item in turn.
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(&*(list).items) item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)

typedef LIST(const char *) text_list;
typedef LIST(long) integer_list;
typedef LIST(double) number_list;
typedef LIST(size_t) index_list;
