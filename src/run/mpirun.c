#include "run/mpirun.h"

#include "base/file.h"
#include "base/text.h"

static bool is_mpich(struct arena *arena) {
    const char *path = file_find_program(arena, "mpirun");
    return path && (strstr(path, "hydra") || strstr(path, "mpich") || strstr(path, "intel"));
}

text_list mpirun_on(struct arena *arena, const text_list *hosts, long ranks_each) {
    text_list words = {0}, slots = {0};
    FOR_EACH (host, *hosts)
        LIST_ADD(arena, slots, arena_printf(arena, "%s:%ld", *host, ranks_each));
    ADD_WORDS(arena, &words, "mpirun", "-np",
              arena_printf(arena, "%ld", ranks_each * (long)hosts->count),
              is_mpich(arena) ? "-hosts" : "-host", text_join(arena, &slots, ","));
    if (!is_mpich(arena))
        ADD_WORDS(arena, &words, "--allow-run-as-root", "--oversubscribe", "--map-by",
                  arena_printf(arena, "ppr:%ld:node", ranks_each), "--bind-to", "none", "--wdir",
                  "/");
    return words;
}

text_list mpirun_command(struct arena *arena, const struct mode *mode, const text_list *hosts,
                         const char *token, const char *finder) {
    text_list words = mpirun_on(arena, hosts, mode->proc_num);
    if (!is_mpich(arena) && !mode->mca) // SuperBench's
        ADD_WORDS(arena, &words, "--mca", "pml", "ob1", "--mca", "btl", "^openib", "--mca",
                  "btl_tcp_if_exclude", "lo,docker0", "--mca", "coll_hcoll_enable", "0");
    for (size_t i = 0; !is_mpich(arena) && mode->mca && i < mode->mca->entries.count; i++)
        ADD_WORDS(arena, &words, "--mca", mode->mca->entries.items[i].key->text,
                  mode->mca->entries.items[i].value->text);
    ADD_WORDS(
        arena, &words, "sh", "-c",
        arena_printf(arena, "assay=$0; %s exec \"$assay\" rank %s", finder ? finder : "", token),
        file_own_executable(arena));
    return words;
}
