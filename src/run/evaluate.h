/* These make the metrics and the summary of a simulation. */
#ifndef RUN_EVALUATE_H
#define RUN_EVALUATE_H

#include "run/simulation.h"

/* Adds the metrics on the training rows, and under `validation` and `test` those on such rows. */
Status simulation_evaluate(Simulation *simulation, Summary *metrics);

typedef enum {
    DETAIL_WHOLE,
    DETAIL_QUICK,      /* without a pass over the data */
    DETAIL_CHECKPOINT, /* also still "interrupted", and snapshots stay in the journal */
} Detail;

/* Gives a summary, or NULL on failure. */
Status simulation_summarise(Simulation *simulation, Detail detail, Summary **summary);

/* Lists the confusion matrix behind each accuracy of the latest summary. This is not collective. */
void simulation_list_confusions(const Simulation *simulation, const Summary *summary,
                                TensorList *list);

#endif
