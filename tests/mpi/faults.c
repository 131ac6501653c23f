// Preloaded into real MPI ranks. FAULT lists words "<kind>:<rank>".
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_fault(const char *kind) {
    char own[32];
    int rank = 0;
    const char *fault = getenv("FAULT");
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(own, sizeof own, "%s:%d", kind, rank);
    return fault && strstr(fault, own);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm) {
    if (has_fault("stop"))
        raise(SIGSTOP);
    if (has_fault("slow"))
        usleep(200000);
    if (has_fault("kill"))
        raise(SIGKILL);
    if (has_fault("absent"))
        memset(sendbuf == MPI_IN_PLACE ? recvbuf : (void *)sendbuf, 0,
               sizeof(float) * (size_t)count);
    int code = PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
    if (has_fault("flip"))
        ((char *)recvbuf)[100] ^= 1;
    while (has_fault("stall"))
        pause();
    return code;
}

int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf,
                 int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    if (has_fault("flip"))
        ((char *)(sendbuf == MPI_IN_PLACE ? recvbuf : (void *)sendbuf))[0] ^= 1;
    return PMPI_Alltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
}

int MPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[],
                  MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[],
                  MPI_Datatype recvtype, MPI_Comm comm) {
    if (has_fault("flip"))
        ((char *)sendbuf)[0] ^= 1;
    return PMPI_Alltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls,
                          recvtype, comm);
}
