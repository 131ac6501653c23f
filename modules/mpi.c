// The collective interface on MPI and host buffers. MPIs differ in their binary interface, so this
// is built with each one's mpicc.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "device/collective.h"

static MPI_Comm group, roll;
static MPI_Op own_operation;
static struct collective_world place;
static int rank, ranks; // within the group
static const struct collective_call *current;
static void *scaled;
static size_t scaled_bytes;

static bool succeeded(int code, struct error *error) {
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    if (code != MPI_SUCCESS) {
        MPI_Error_string(code, text, &length);
        error->kind = ERROR_FAILED;
        snprintf(error->message, sizeof error->message, "%.*s", length, text);
    }
    return code == MPI_SUCCESS;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature
static void combine(void *in, void *in_out, int *count, MPI_Datatype *type) {
    (void)type;
    enum datum datum = current->type;
    for (uint64_t i = 0; i < (uint64_t)*count; i++)
        datum_store(datum, in_out, i,
                    datum_combine(datum, current->reduction, datum_load(datum, in, i),
                                  datum_load(datum, in_out, i)));
}

static bool open_world(struct collective_world *world, struct error *error) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int threads = 0, length = 0;
    MPI_Comm host;
    if (!succeeded(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threads), error))
        return false;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place.ranks);
    MPI_Get_library_version(version, &length);
    snprintf(place.library, sizeof place.library, "%.*s", (int)strcspn(version, ",\n"), version);
    roll = MPI_COMM_NULL;
    if (!succeeded(
            MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host),
            error) ||
        (threads == MPI_THREAD_MULTIPLE && !succeeded(MPI_Comm_dup(MPI_COMM_WORLD, &roll), error)))
        return false;
    MPI_Comm_size(host, &place.ranks_on_host);
    MPI_Comm_free(&host);
    *world = place;
    return succeeded(MPI_Op_create(combine, true, &own_operation), error);
}

static bool join_group(int colour, struct error *error) {
    return succeeded(MPI_Comm_split(MPI_COMM_WORLD, colour, place.rank, &group), error) &&
           succeeded(MPI_Comm_rank(group, &rank), error) &&
           succeeded(MPI_Comm_size(group, &ranks), error);
}

static MPI_Datatype type_of(enum datum type) {
    unsigned bytes = datum_bytes(type);
    return type == DATUM_FLOAT    ? MPI_FLOAT
           : type == DATUM_DOUBLE ? MPI_DOUBLE
           : bytes == 8           ? MPI_INT64_T
           : bytes == 4           ? MPI_INT32_T
           : bytes == 2           ? MPI_INT16_T
                                  : MPI_INT8_T;
}

// MPI has no narrow floats, and its own operations are trusted only on the types that all use.
static MPI_Op operation_of(const struct collective_call *call) {
    if (datum_bytes(call->type) < 4 || !datum_sign(call->type))
        return own_operation;
    return call->reduction == REDUCE_PRODUCT ? MPI_PROD
           : call->reduction == REDUCE_MAX   ? MPI_MAX
           : call->reduction == REDUCE_MIN   ? MPI_MIN
                                             : MPI_SUM;
}

static void *scratch(size_t bytes) {
    if (bytes >= scaled_bytes) {
        free(scaled);
        scaled_bytes = bytes + 1;
        scaled = malloc(scaled_bytes);
    }
    return scaled;
}

static void *doubled(const struct collective_call *call, size_t count, bool in_place) {
    void *result = in_place ? call->send : scratch(count * datum_bytes(call->type));
    for (size_t i = 0; result && i < count; i++) {
        uint64_t code = datum_load(call->type, call->send, i);
        datum_store(call->type, result, i, datum_combine(call->type, REDUCE_SUM, code, code));
    }
    return result;
}

static int reduce(const struct collective_call *call) {
    bool scatters = call->kind == COLLECTIVE_REDUCE_SCATTER,
         receives = call->kind != COLLECTIVE_REDUCE || rank == call->root;
    size_t bytes = call->count * datum_bytes(call->type);
    int count = (int)call->count, code = MPI_SUCCESS;
    bool in_place =
        receives && (char *)call->send + (scatters ? (size_t)rank * bytes : 0) == call->receive;
    void *send = call->reduction == REDUCE_SCALED_SUM && rank % 2
                     ? doubled(call, call->count * (size_t)(scatters ? ranks : 1), in_place)
                     : call->send;
    if (!send)
        return MPI_ERR_NO_MEM;

    const void *from = in_place ? MPI_IN_PLACE : send;
    void *to = in_place ? send : call->receive;
    current = call;
    if (scatters)
        code = MPI_Reduce_scatter_block(from, to, count, type_of(call->type), operation_of(call),
                                        group);
    else if (call->kind == COLLECTIVE_REDUCE)
        code =
            MPI_Reduce(from, to, count, type_of(call->type), operation_of(call), call->root, group);
    else
        code = MPI_Allreduce(from, to, count, type_of(call->type), operation_of(call), group);
    if (to != call->receive) // MPI leaves a rank's block at the start
        memcpy(call->receive, to, bytes);
    for (size_t i = 0; receives && call->reduction == REDUCE_AVERAGE && i < call->count; i++)
        datum_store(
            call->type, call->receive, i,
            datum_divide(call->type, datum_load(call->type, call->receive, i), (uint64_t)ranks));
    return code;
}

static int perform(const struct collective_call *call) {
    char *send = call->send, *receive = call->receive;
    size_t bytes = call->count * datum_bytes(call->type), own = (size_t)rank * bytes;
    int count = (int)call->count, root = call->root;
    MPI_Datatype type = type_of(call->type);
    switch (call->kind) {
    case COLLECTIVE_BROADCAST:
        if (rank == root && send != receive)
            memcpy(receive, send, bytes);
        return MPI_Bcast(receive, count, type, root, group);
    case COLLECTIVE_ALL_GATHER:
        return MPI_Allgather(send == receive + own ? MPI_IN_PLACE : send, count, type, receive,
                             count, type, group);
    case COLLECTIVE_GATHER:
        return MPI_Gather(rank == root && send == receive + own ? MPI_IN_PLACE : send, count, type,
                          receive, count, type, root, group);
    case COLLECTIVE_SCATTER:
        return MPI_Scatter(send, count, type,
                           rank == root && receive == send + own ? MPI_IN_PLACE : receive, count,
                           type, root, group);
    case COLLECTIVE_ALL_TO_ALL:
        return MPI_Alltoall(send == receive ? MPI_IN_PLACE : send, count, type, receive, count,
                            type, group);
    case COLLECTIVE_UNEVEN_ALL_TO_ALL:
        return MPI_Alltoallv(send, call->uneven[0].counts, call->uneven[0].starts, type, receive,
                             call->uneven[1].counts, call->uneven[1].starts, type, group);
    case COLLECTIVE_EXCHANGE:
        return send == receive ? MPI_Sendrecv_replace(send, count, type, call->to, 0, call->from, 0,
                                                      group, MPI_STATUS_IGNORE)
                               : MPI_Sendrecv(send, count, type, call->to, 0, receive, count, type,
                                              call->from, 0, group, MPI_STATUS_IGNORE);
    default:
        return reduce(call);
    }
}

static bool make_call(const struct collective_call *call, struct error *error) {
    return succeeded(perform(call), error);
}

static bool share(const void *own, void *all, size_t bytes, struct error *error) {
    return succeeded(
        MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD), error);
}

static bool barrier(struct error *error) {
    return succeeded(MPI_Barrier(MPI_COMM_WORLD), error);
}

enum { TAG_QUESTION, TAG_ANSWER };

// It never waits, as the other rank may have stopped.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Request_free
static void post(const void *data, size_t bytes, int to, int tag) {
    MPI_Request request;
    if (MPI_Isend(data, (int)bytes, MPI_BYTE, to, tag, roll, &request) == MPI_SUCCESS)
        MPI_Request_free(&request);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

// The sender, or -1 if nothing has come.
static int take(void *data, size_t bytes, int tag) {
    MPI_Status status;
    int has_come = 0;
    if (roll != MPI_COMM_NULL)
        MPI_Iprobe(MPI_ANY_SOURCE, tag, roll, &has_come, &status);
    if (!has_come)
        return -1;
    MPI_Recv(data, (int)bytes, MPI_BYTE, status.MPI_SOURCE, tag, roll, MPI_STATUS_IGNORE);
    return status.MPI_SOURCE;
}

static bool answer_roll(struct roll_answer own) {
    enum { KEPT = 256 }; // until they have gone out
    static struct roll_answer sent[KEPT];
    static size_t turn;
    bool was_asked = false;
    for (int asker; (asker = take(NULL, 0, TAG_QUESTION)) >= 0; was_asked = true) {
        sent[++turn % KEPT] = own;
        post(&sent[turn % KEPT], sizeof own, asker, TAG_ANSWER);
    }
    return was_asked;
}

static bool call_roll(struct roll_answer *answers, double seconds) {
    struct roll_answer answer;
    if (roll == MPI_COMM_NULL)
        return false;
    while (take(&answer, sizeof answer, TAG_ANSWER) >= 0)
        continue; // late for an earlier roll
    for (int other = 0; other < place.ranks; other++)
        post(NULL, 0, other, TAG_QUESTION);
    for (double end = clock_seconds() + seconds; clock_seconds() < end;) {
        answer_roll(answers[place.rank]);
        int from = take(&answer, sizeof answer, TAG_ANSWER);
        if (from >= 0)
            answers[from] = answer;
        else
            clock_sleep(0.001);
    }
    return true;
}

static void close_world(void) {
    free(scaled);
    MPI_Finalize();
}

const struct collective_backend assay_mpi = {
    COLLECTIVE_INTERFACE, open_world, join_group, make_call, share, barrier,
    answer_roll,          call_roll,  close_world};
