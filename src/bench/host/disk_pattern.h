// What is written to a disk. Each page says where and by which job it was written, so that one in
// the wrong place or left from an earlier job is wrong data.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DISK_PAGE = 4096, DISK_PATTERN_PAGES = 32, ANY_GENERATION = 0 };

// Random bodies for the pages, made once: hashing every byte would be slower than a fast disk.
struct disk_pattern {
    uint64_t bodies[DISK_PATTERN_PAGES][DISK_PAGE / sizeof(uint64_t)];
};

void disk_pattern_make(struct disk_pattern *pattern);
void disk_pattern_write(const struct disk_pattern *pattern, void *buffer, size_t bytes,
                        uint64_t offset, uint64_t generation);
// With `labels_only`, the bodies are not compared.
bool disk_pattern_holds(const struct disk_pattern *pattern, const void *buffer, size_t bytes,
                        uint64_t offset, uint64_t generation, bool labels_only);
