#include "bench/comm/traffic.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"

#define VARIABLE "NCCL_TESTS_ALLTOALLV_"

enum { MOST_FILE_BYTES = 256 << 20, ALIGNMENT = 16 };
static const double most_bytes = 0x1p40;

static bool read_variable(const char *name, double most, double *value, struct error *error) {
    const char *text = getenv(name);
    return !text || !*text || (text_to_number(text, value) && *value >= 0 && *value <= most) ||
           REFUSE(error, "%s must be a number from 0 to %g", name, most);
}

static bool read_row(struct arena *arena, const char *line, double scale, struct traffic *traffic,
                     struct error *error) {
    struct arena scope = {0};
    text_list words = text_split(&scope, line, " \t,;");
    traffic->dimension = traffic->dimension ? traffic->dimension : words.count;
    bool is_read = !words.count || words.count == traffic->dimension ||
                   REFUSE(error, "a row has %zu values, and the first has %zu", words.count,
                          traffic->dimension);
    FOR_EACH (word, words) {
        double bytes = 0;
        is_read = is_read &&
                  ((text_to_number(*word, &bytes) && bytes >= 0 && bytes * scale < most_bytes) ||
                   REFUSE(error, "'%.100s' is not a number of bytes under 1 TiB", *word));
        LIST_ADD(arena, traffic->matrix, bytes * scale);
    }
    arena_release(&scope);
    return is_read;
}

bool traffic_read(struct arena *arena, struct traffic *traffic, struct error *error) {
    const char *path = getenv(VARIABLE "MATRIX_FILE"), *summary = getenv(VARIABLE "PRINT_SUMMARY");
    double scale = 1;
    *traffic = (struct traffic){.spread = 1};
    if (summary && *summary && !text_equal(summary, "0"))
        return REFUSE(error, VARIABLE "PRINT_SUMMARY is not supported");
    if (!read_variable(VARIABLE "SPREAD", 1, &traffic->spread, error) ||
        !read_variable(VARIABLE "MATRIX_SCALE", most_bytes, &scale, error))
        return false;
    if (!path || !*path)
        return true;
    const char *text = file_read_text(arena, path, MOST_FILE_BYTES, error);
    if (!text)
        return false;
    text_list lines = text_split(arena, text, "\r\n");
    FOR_EACH (line, lines)
        if (!read_row(arena, *line, scale, traffic, error))
            return FAIL_WITHIN(error, "%s, row %td", path, line - lines.items + 1);
    return (traffic->dimension &&
            traffic->matrix.count == traffic->dimension * traffic->dimension) ||
           REFUSE(error, "%s is no square matrix: it has %zu columns and %zu values", path,
                  traffic->dimension, traffic->matrix.count);
}

static size_t bytes_between(const struct traffic *traffic, size_t from, size_t to, size_t ranks,
                            size_t total) {
    double bytes = (double)total;
    if (traffic->dimension) {
        bytes = traffic->matrix.items[from * traffic->dimension + to];
    } else if (ranks > 1) {
        size_t distance = (to + ranks - from) % ranks, all_distances = ranks * (ranks - 1) / 2;
        bytes = (1 - traffic->spread) * (bytes / (double)ranks) +
                traffic->spread * ((double)distance * bytes / (double)all_distances);
    }
    return (size_t)bytes / ALIGNMENT * ALIGNMENT;
}

size_t traffic_busiest(const struct traffic *traffic, size_t ranks, size_t total) {
    size_t most = 0;
    for (size_t rank = 0; rank < (traffic->dimension ? ranks : 1); rank++) { // else all are alike
        size_t sent = 0, received = 0;
        for (size_t other = 0; other < ranks; other++) {
            sent += bytes_between(traffic, rank, other, ranks, total);
            received += bytes_between(traffic, other, rank, ranks, total);
        }
        most = MAX(most, MAX(sent, received));
    }
    return most;
}

void traffic_lay_out(struct arena *arena, const struct traffic *traffic, size_t rank, size_t ranks,
                     size_t total, size_t element_bytes, struct uneven_blocks blocks[2]) {
    for (size_t side = 0; side < 2; side++) {
        int *counts = NEW_ARRAY(arena, int, ranks), *starts = NEW_ARRAY(arena, int, ranks + 1);
        for (size_t other = 0; other < ranks; other++) {
            counts[other] = (int)(bytes_between(traffic, side ? other : rank, side ? rank : other,
                                                ranks, total) /
                                  element_bytes);
            starts[other + 1] = starts[other] + counts[other];
        }
        blocks[side] = (struct uneven_blocks){counts, starts};
    }
}
