#include "bench/comm/programs.h"

#include <string.h>

const struct program programs[] = {
    {"all_reduce", COLLECTIVE_ALL_REDUCE, .shows_reduction = true, BUS_THERE_AND_BACK},
    {"broadcast", COLLECTIVE_BROADCAST, .has_root = true},
    {"reduce", COLLECTIVE_REDUCE, .has_root = true, .shows_reduction = true},
    {"reduce_scatter", COLLECTIVE_REDUCE_SCATTER, .sends_blocks = true, .shows_reduction = true,
     BUS_TO_OTHERS},
    {"all_gather", COLLECTIVE_ALL_GATHER, .receives_blocks = true, .bus = BUS_TO_OTHERS},
    {"sendrecv", COLLECTIVE_EXCHANGE, .shows_reduction = true},
    {"scatter", COLLECTIVE_SCATTER, .sends_blocks = true, .has_root = true, .bus = BUS_TO_OTHERS},
    {"gather", COLLECTIVE_GATHER, .receives_blocks = true, .has_root = true, .bus = BUS_TO_OTHERS},
    {"alltoall", COLLECTIVE_ALL_TO_ALL, .sends_blocks = true, .receives_blocks = true,
     .bus = BUS_TO_OTHERS},
    {"alltoallv", COLLECTIVE_UNEVEN_ALL_TO_ALL, .sends_blocks = true, .receives_blocks = true,
     .bus = BUS_TO_OTHERS},
    {"hypercube", COLLECTIVE_ALL_GATHER, .receives_blocks = true, .is_hypercube = true},
    {0},
};

const char *const datum_names[] = {"int8",   "uint8",  "int32", "uint32", "int64",
                                   "uint64", "half",   "float", "double", "bfloat16",
                                   "f8e4m3", "f8e5m2", "all",   NULL};
const char *const reduction_names[] = {"sum", "prod", "max", "min", "avg", "mulsum", "all", NULL};

static bool has_blocks(const struct program *program) {
    return program->sends_blocks || program->receives_blocks;
}

size_t row_count_for(const struct row *row, size_t requested_bytes) {
    size_t size = datum_bytes(row->data.type), elements = requested_bytes / size;
    return has_blocks(row->program) ? elements / row->data.ranks / (16 / size) * (16 / size)
                                    : elements;
}

size_t row_bytes(const struct row *row) {
    if (program_is_uneven(row->program))
        return row->busiest_bytes;
    return row->count * (has_blocks(row->program) ? row->data.ranks : 1) *
           datum_bytes(row->data.type);
}

size_t row_sent(const struct row *row) {
    if (program_is_uneven(row->program))
        return (size_t)row->uneven[0].starts[row->data.ranks];
    return row->count * (row->program->sends_blocks ? row->data.ranks : 1);
}

size_t row_received(const struct row *row) {
    enum collective kind = row->program->kind;
    if (program_is_uneven(row->program))
        return (size_t)row->uneven[1].starts[row->data.ranks];
    if ((kind == COLLECTIVE_REDUCE || kind == COLLECTIVE_GATHER) && row->rank != row->root)
        return 0;
    return row->count * (row->program->receives_blocks ? row->data.ranks : 1);
}

static double share_of_others(const struct row *row) {
    return (double)(row->data.ranks - 1) / (double)row->data.ranks;
}

double row_algorithm_bandwidth(const struct row *row, double seconds) {
    return (double)row_bytes(row) * (row->program->is_hypercube ? share_of_others(row) : 1) /
           seconds / 1e9;
}

double row_bus_bandwidth(const struct row *row, double seconds) {
    double passes = row->program->bus == BUS_THERE_AND_BACK ? 2 : 1;
    return row_algorithm_bandwidth(row, seconds) *
           (row->program->bus == BUS_ONCE ? 1 : passes * share_of_others(row));
}

struct collective_call row_call(const struct row *row, char *send, char *receive) {
    const struct program *program = row->program;
    int ranks = (int)row->data.ranks;
    size_t own = send == receive && program->sends_blocks != program->receives_blocks
                     ? (size_t)row->rank * row->count * datum_bytes(row->data.type)
                     : 0;
    send += program->receives_blocks ? own : 0;
    receive += program->sends_blocks ? own : 0;
    return (struct collective_call){program->kind,
                                    send,
                                    receive,
                                    row->count,
                                    row->data.type,
                                    row->data.reduction,
                                    row->root,
                                    (row->rank + 1) % ranks,
                                    (row->rank + ranks - 1) % ranks,
                                    row->uneven};
}

// A hypercube gathers by swapping all that it has with a neighbour in each dimension.
bool row_perform(const struct row *row, const struct collective_backend *backend,
                 const struct collective_call *call, struct error *error) {
    if (!row->program->is_hypercube)
        return backend->call(call, error);
    size_t block = row->count * datum_bytes(row->data.type), rank = (size_t)row->rank;
    char *all = call->receive;
    memmove(all + rank * block, call->send, block);
    for (size_t span = 1; span < row->data.ranks; span *= 2) {
        size_t own = rank / span * span;
        int neighbour = (int)(rank ^ span);
        if (!backend->call(&(struct collective_call){COLLECTIVE_EXCHANGE, all + own * block,
                                                     all + (own ^ span) * block, row->count * span,
                                                     call->type, .to = neighbour, neighbour},
                           error))
            return false;
    }
    return true;
}

// The block that holds the element, and its place there.
static struct origin find_block(const struct row *row, const int *starts, size_t index) {
    size_t low = 0, high = row->data.ranks;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *((size_t)starts[middle] <= index ? &low : &high) = middle;
    }
    return (struct origin){(int)low, index - (size_t)starts[low]};
}

// A receiver does not know where its block lay at the sender, so blocks count from their own
// starts.
static size_t uneven_index(int receiver, size_t place) {
    return ((size_t)receiver << 32) + place;
}

size_t row_own_index(const struct row *row, size_t index) {
    if (!program_is_uneven(row->program))
        return index;
    struct origin block = find_block(row, row->uneven[0].starts, index);
    return uneven_index(block.rank, block.index);
}

struct origin row_origin(const struct row *row, size_t index) {
    if (program_is_uneven(row->program)) {
        struct origin block = find_block(row, row->uneven[1].starts, index);
        return (struct origin){block.rank, uneven_index(row->rank, block.index)};
    }
    const struct program *program = row->program;
    size_t start = program->sends_blocks ? (size_t)row->rank * row->count : 0;
    int ranks = (int)row->data.ranks;
    if (program->receives_blocks)
        return (struct origin){(int)(index / row->count), start + index % row->count};
    return (struct origin){program_reduces(program) ? -1
                           : program->has_root      ? row->root
                                                    : (row->rank + ranks - 1) % ranks,
                           start + index};
}
