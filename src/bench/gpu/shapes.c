#include "bench/gpu/shapes.h"

#include <stdint.h>

#include "base/text.h"

bool range_expand(struct arena *arena, const char *range, long least, integer_list *values,
                  struct error *error) {
    char *rest = arena_text(arena, range);
    const char *first = strsep(&rest, ":"), *last = strsep(&rest, ":");
    bool adds = rest && *rest == '+';
    long start = 0, stop = 0, step = 2;
    if (!text_to_integer(first, &start) || !text_to_integer(last ? last : first, &stop) ||
        (rest && !text_to_integer(rest + (*rest == 'x'), &step)))
        return REFUSE(error, "'%.200s' is neither a number nor start:stop[:step]", range);
    if (start < least || stop > INT32_MAX || stop < start || step < 0 || step > INT32_MAX)
        return REFUSE(error, "'%s' must rise, from at least %ld to at most %d", range, least,
                      INT32_MAX);
    for (long value = start, previous = -1; value > previous && value <= stop;) {
        if (values->count >= MOST_SHAPES)
            return REFUSE(error, "'%s' gives more than %d sizes", range, MOST_SHAPES);
        LIST_ADD(arena, *values, value);
        previous = value;
        value = adds ? value + step : value * step;
    }
    return true;
}

bool shapes_expand(struct arena *arena, const char *text, shape_list *shapes, struct error *error) {
    text_list ranges = text_split(arena, text, ",");
    integer_list sizes[3] = {0};
    if (ranges.count != COUNT_OF(sizes))
        return REFUSE(error, "'%.200s' is not of the form m,n,k; in YAML, put it in quotes", text);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (!range_expand(arena, ranges.items[i], 1, &sizes[i], error))
            return false;
    if (shapes->count + sizes[0].count * sizes[1].count * sizes[2].count > MOST_SHAPES)
        return REFUSE(error, "'%s' makes more than %d shapes in all", text, MOST_SHAPES);
    FOR_EACH (m, sizes[0])
        FOR_EACH (n, sizes[1])
            FOR_EACH (k, sizes[2])
                LIST_ADD(arena, *shapes, (struct shape){*m, *n, *k});
    return true;
}
