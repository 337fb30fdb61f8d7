/*
 * The best weak scaling that the simulated cluster allows a map. In each step a rank only reads a
 * quarter of its slice, about as much as a presentation touches, and joins in one reduction.
 * Prints the seconds.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLICE_BYTES = 16384 * 128 * 2, PARTS = 4, PART_BYTES = SLICE_BYTES / PARTS, STEPS = 200 };

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    char *slice = malloc(SLICE_BYTES);
    if (!slice)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    memset(slice, 1, SLICE_BYTES);
    int rank, found = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    const double began = MPI_Wtime();
    for (size_t step = 0; step < STEPS; step++) {
        found = memchr(slice + step % PARTS * PART_BYTES, found, PART_BYTES) != NULL;
        MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%g\n", MPI_Wtime() - began);
    free(slice);
    return MPI_Finalize();
}
