#include "bench/host/disk_pattern.h"

#include <string.h>

#include "device/kernels/data.h"

// The label lies within one sector, and the body is the same in every generation, so a read that
// overlaps a write still sees a right page.
struct page {
    uint64_t generation, place;
    uint64_t body[DISK_PAGE / sizeof(uint64_t) - 2];
};

void disk_pattern_make(struct disk_pattern *pattern) {
    for (size_t page = 0; page < DISK_PATTERN_PAGES; page++)
        for (size_t word = 0; word < DISK_PAGE / sizeof(uint64_t); word++)
            pattern->bodies[page][word] = random_word(page, word);
}

void disk_pattern_write(const struct disk_pattern *pattern, void *buffer, size_t bytes,
                        uint64_t offset, uint64_t generation) {
    struct page *page = buffer;
    for (uint64_t number = offset / DISK_PAGE; number < (offset + bytes) / DISK_PAGE;
         number++, page++) {
        page->generation = generation;
        page->place = random_word(generation, number);
        memcpy(page->body, pattern->bodies[number % DISK_PATTERN_PAGES], sizeof page->body);
    }
}

bool disk_pattern_holds(const struct disk_pattern *pattern, const void *buffer, size_t bytes,
                        uint64_t offset, uint64_t generation, bool labels_only) {
    const struct page *page = buffer;
    for (uint64_t number = offset / DISK_PAGE; number < (offset + bytes) / DISK_PAGE;
         number++, page++)
        if ((generation != ANY_GENERATION && page->generation != generation) ||
            page->place != random_word(page->generation, number) ||
            (!labels_only && memcmp(page->body, pattern->bodies[number % DISK_PATTERN_PAGES],
                                    sizeof page->body) != 0))
            return false;
    return true;
}
