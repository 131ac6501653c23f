#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each allocation is its own heap block, so that the sanitizers see its bounds.
struct arena_block {
    struct arena_block *older;
    void (*release)(void *);
    void *resource;
    max_align_t data[];
};

static void *require_memory(void *memory) {
    if (!memory) {
        fputs("assay: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    int too_large = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2;
    struct arena_block *block = require_memory(too_large ? NULL : calloc(1, sizeof *block + bytes));
    block->older = arena->newest;
    arena->newest = block;
    return block->data;
}

void *arena_copy(struct arena *arena, const void *source, size_t size) {
    return memcpy(arena_allocate(arena, 1, size), source, size);
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource) {
    arena_allocate(arena, 0, 0);
    arena->newest->release = release;
    arena->newest->resource = resource;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) {
    char *text = NULL;
    text = require_memory(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    arena_defer(arena, free, text);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *arena_text(struct arena *arena, const char *text) {
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

void *arena_grow_list(struct arena *arena, void *items, size_t count, size_t *capacity,
                      size_t size) {
    if (count < *capacity)
        return items;
    *capacity = count ? count * 2 : 4;
    void *larger = arena_allocate(arena, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void arena_release(struct arena *arena) {
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        if (block->release)
            block->release(block->resource);
        free(block);
    }
}
