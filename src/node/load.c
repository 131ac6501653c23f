#include "node/load.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

double host_busy_seconds(void) {
    struct arena scope = {0};
    char *text = system_text(&scope, "/proc/stat");
    double ticks = 0;
    if (text && text_starts_with(text, "cpu ")) {
        text += strlen("cpu ");
        for (int i = 0; i < 3; i++)
            ticks += strtod(text, &text);
    }
    arena_release(&scope);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

double host_foreign_load(void) {
    double before = host_busy_seconds(), started = clock_seconds();
    clock_sleep(0.2);
    double load = (host_busy_seconds() - before) / (clock_seconds() - started);
    return load > fmax(0.75, 0.02 * (double)sysconf(_SC_NPROCESSORS_ONLN)) ? load : 0;
}
