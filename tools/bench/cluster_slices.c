/*
 * cluster_slices CONFIG HOSTS: times each host's slice of an online map with this computer's cache
 * to itself. The whole map is trained first, and then each slice alone, on the same winners. The
 * linker sends the program's calls of two functions here.
 *
 * Prints the CPU seconds of the whole map, of the mean slice, and of each step's slowest slice. A
 * step lasts from one winner to the next, and its time is the least of a few trainings.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "exchange/partition.h"
#include "models/kohonen/neighbourhood.h"
#include "pnsim/pnsim.h"

enum { MOST_TIMED = 4096, STEPS = MOST_TIMED + 1, REPEATS = 3 };

static int hosts = 1, host;
static int64_t winners[MOST_TIMED];
static double step_began, steps[STEPS];

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void end_step(int64_t step) {
    const double now = cpu_seconds();
    steps[step] = steps[step] > 0 ? fmin(steps[step], now - step_began) : now - step_began;
    step_began = now;
}

__typeof__(partition_map) real_share __asm__("__real_partition_map");
__typeof__(partition_map) slice_share __asm__("__wrap_partition_map");
__typeof__(neighbourhood_move) real_move __asm__("__real_neighbourhood_move");
__typeof__(neighbourhood_move) slice_move __asm__("__wrap_neighbourhood_move");

Share slice_share(Partition partition, int64_t nodes, int64_t columns) {
    partition.ranks = hosts;
    partition.rank = host;
    return real_share(partition, nodes, columns);
}

void slice_move(Neighbourhood *neighbourhood, int64_t winner, const Setting *setting,
                int64_t presentation) {
    end_step(presentation);
    if (hosts == 1)
        winners[presentation] = winner;
    real_move(neighbourhood, winners[presentation], setting, presentation);
}

static Status train(const PnsimConfig *config) {
    Pnsim *simulation;
    TRY(pnsim_create(config, NULL, MPI_COMM_NULL, &simulation));
    step_began = cpu_seconds();
    const Status status = pnsim_step(simulation, MOST_TIMED, NULL);
    end_step(MOST_TIMED);
    pnsim_destroy(simulation);
    return status;
}

static Status time_slices(const PnsimConfig *config, double *mean, double *slowest) {
    double longest[STEPS] = {0};
    *mean = *slowest = 0;
    for (host = 0; host < hosts; host++) {
        for (int repeat = 0; repeat < REPEATS; repeat++)
            TRY(train(config));
        for (int step = 0; step < STEPS; step++) {
            *mean += steps[step] / hosts;
            longest[step] = fmax(longest[step], steps[step]);
            steps[step] = 0;
        }
    }
    for (int step = 0; step < STEPS; step++)
        *slowest += longest[step];
    return PNSIM_OK;
}

static Status measure(const PnsimConfig *config, int many) {
    double whole, mean, slowest;
    TRY(time_slices(config, &whole, &slowest));
    hosts = many;
    TRY(time_slices(config, &mean, &slowest));
    printf("%g %g %g\n", whole, mean, slowest);
    return PNSIM_OK;
}

int main(int argc, char **argv) {
    PnsimConfig *config = NULL;
    Status status = argc == 3 ? pnsim_config_create(argv[1], &config)
                              : INVALID("usage: cluster_slices CONFIG HOSTS");
    if (status == PNSIM_OK)
        status = measure(config, (int)strtol(argv[2], NULL, 10));
    if (status != PNSIM_OK)
        fprintf(stderr, "%s\n", pnsim_error());
    pnsim_config_destroy(config);
    return status != PNSIM_OK;
}
