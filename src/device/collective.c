#include "device/collective.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

// The inner launcher first: mpirun may start its daemons with srun.
static const struct launcher_variables {
    const char *rank, *ranks;
} launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                 {"PMI_RANK", "PMI_SIZE"},
                 {"RANK", "WORLD_SIZE"},
                 {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

static const struct launcher_variables *find_launcher(long *rank, long *ranks) {
    for (const struct launcher_variables *each = launchers; each < launchers + COUNT_OF(launchers);
         each++) {
        const char *own = getenv(each->rank), *all = getenv(each->ranks);
        if (own && all && text_to_integer(own, rank) && text_to_integer(all, ranks))
            return each;
    }
    return NULL;
}

long collective_launched_rank(void) {
    long rank = 0, ranks = 0;
    return find_launcher(&rank, &ranks) ? rank : 0;
}

bool collective_check_world(const struct collective_world *world, struct error *error) {
    long rank = 0, ranks = 0;
    const struct launcher_variables *launcher = find_launcher(&rank, &ranks);
    return !launcher || ranks == world->ranks ||
           REFUSE(error,
                  "%s says that there are %ld ranks, but %s sees %d; start it with that library's "
                  "mpirun, or with srun --mpi=pmix",
                  launcher->ranks, ranks, world->library, world->ranks);
}

const struct collective_backend *collective_load_mpi(struct error *error) {
    struct arena scope = {0};
    const char *folder = dirname(arena_text(&scope, file_own_executable(&scope))),
               *open_mpi = arena_printf(&scope, "%s/libassay-openmpi.so", folder);
    bool is_open_mpi =
        getenv("OMPI_COMM_WORLD_SIZE") || (!getenv("PMI_SIZE") && access(open_mpi, F_OK) == 0);
    const char *path =
        is_open_mpi ? open_mpi : arena_printf(&scope, "%s/libassay-mpich.so", folder);
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL); // MPI's own plugins need its symbols
    const struct collective_backend *backend = module ? dlsym(module, "assay_mpi") : NULL;
    if (!backend || backend->interface != COLLECTIVE_INTERFACE) {
        FAIL_AS(error, ERROR_NO_LIBRARY,
                "cannot load the MPI module, which `make` builds where it finds mpicc: %s",
                backend ? "it is of another version" : dlerror());
        backend = NULL;
    }
    arena_release(&scope);
    return backend;
}
