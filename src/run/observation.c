#include "run/observation.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"

static double plus(double a, double b) {
    return a + b;
}

static double later(double a, double b) {
    (void)a;
    return b;
}

static void fold(json_object *figures, const char *key, double value,
                 double (*combine)(double, double)) {
    json_put_number(figures, key,
                    json_has(figures, key) ? combine(json_number_at(figures, key), value) : value);
}

void observation_add(struct arena *arena, struct observation *observation, json_object *sample,
                     double interval) {
    json_object **figures[] = {&observation->most, &observation->least, &observation->sums,
                               &observation->last};
    double (*const combinations[])(double, double) = {fmax, fmin, plus, later};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (!*figures[i])
            *figures[i] = json_owned(arena, json_object_new_object());
        FOR_EACH_MEMBER (key, value, sample)
            if (json_object_is_type(value, json_type_int))
                fold(*figures[i], key, json_object_get_double(value), combinations[i]);
    }
    if (clock_seconds() < observation->next_line)
        return;
    json_object_object_del(sample, "log_sequence");
    LIST_ADD(arena, observation->lines, arena_printf(arena, "%s\n", json_line(sample)));
    observation->next_line = clock_seconds() + interval - 0.1;
}

void observation_summarise(const struct observation *observation, json_object *summary) {
    const struct {
        const char *start;
        const json_object *figures;
        double (*combine)(double, double);
    } kept[] = {{"gpu_temperature:", observation->most, fmax},
                {"gpu_power:", observation->most, fmax},
                {"gpu_power_limit:", observation->least, fmin},
                {"gpu_remap_", observation->last, later},
                {"gpu_corrected_ecc:", observation->last, later},
                {"gpu_uncorrected_ecc:", observation->last, later}};
    struct arena scope = {0};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        FOR_EACH_MEMBER (key, value, kept[i].figures)
            if (text_starts_with(key, kept[i].start))
                fold(summary, arena_printf(&scope, "monitor/%s", key),
                     json_object_get_double(value), kept[i].combine);
    arena_release(&scope);
}
