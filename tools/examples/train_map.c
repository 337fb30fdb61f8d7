/* Trains a chain of nodes on points of a circle held in memory, on any number of ranks. */
#include <math.h>
#include <stdlib.h>

#include <pnsim/pnsim.h>

enum { ROWS = 360 };

static void check(PnsimStatus status) {
    if (status != PNSIM_OK) {
        fprintf(stderr, "%s\n", pnsim_error());
        exit((int)status);
    }
}

int main(void) {
    int rank;
    check(pnsim_join_tasks(&rank));
    static double points[ROWS][2];
    for (int row = 0; row < ROWS; row++) {
        points[row][0] = cos(row * acos(-1) / 180);
        points[row][1] = sin(row * acos(-1) / 180);
    }

    PnsimConfig *config;
    check(pnsim_config_create(NULL, &config));
    check(pnsim_config_set(config, "kohonen.map=[12]", NULL));
    check(pnsim_config_set(config, "machine={pns: 12, pns_per_chip: 4}", NULL));
    check(pnsim_config_set(config, "presentations=10000", NULL));

    Pnsim *simulation;
    const PnsimRows rows = {.rows = ROWS, .inputs = 2, .values = &points[0][0]};
    check(pnsim_create(config, &rows, pnsim_world(), &simulation));
    while (!pnsim_is_over(simulation)) {
        PnsimSummary *summary;
        double first_node[2];
        check(pnsim_step(simulation, 2500, NULL));
        check(pnsim_summary(simulation, true, &summary));
        check(pnsim_read(simulation, "weights/map", 0, 1, first_node));
        if (rank == 0)
            printf("%.0f cycles: error %.4f, node 0 at raw %.0f, %.0f\n",
                   pnsim_summary_number(summary, "cost.cycles"),
                   pnsim_summary_number(summary, "metrics.quantization_error"), first_node[0],
                   first_node[1]);
        pnsim_summary_destroy(summary);
    }
    pnsim_destroy(simulation);
    pnsim_config_destroy(config);
    pnsim_end_mpi();
    return EXIT_SUCCESS;
}
