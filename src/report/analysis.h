// The files of `result diagnosis` and `result summary`.
#pragma once

#include "judge/diagnosis.h"
#include "judge/series.h"

struct analysis_file {
    struct arena *arena;
    const char *path, *format;
    long digits;
    text_list *warnings;
};

bool write_diagnosis(const struct analysis_file *file, const struct diagnosis *diagnosis,
                     bool all_nodes, struct error *error);
bool write_summary(const struct analysis_file *file, const struct fleet *fleet,
                   const summary_rows *rows, struct error *error);
