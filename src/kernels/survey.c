#include "kernels/survey.h"

#include <math.h>

static void sight(Sightings *sightings, int row, float distance, int32_t node) {
    for (int place = 0; place < 2; place++)
        if (distance < sightings->distances[place][row]) {
            sightings->distances[1][row] = sightings->distances[place][row];
            sightings->nodes[1][row] = sightings->nodes[place][row];
            sightings->distances[place][row] = distance;
            sightings->nodes[place][row] = node;
            return;
        }
}

static void survey_plain(const float *rows, const SurveyNodes *nodes, Sightings *sightings) {
    for (int row = 0; row < SURVEY_ROWS; row++)
        for (int32_t node = 0; node < nodes->count; node++) {
            const float *weights = nodes->weights + node * nodes->inputs;
            float distance = 0;
            for (int64_t i = 0; i < nodes->inputs; i++) {
                const float gap = fabsf(rows[i * SURVEY_ROWS + row] - weights[i]);
                if (nodes->metric == METRIC_CHESSBOARD)
                    distance = gap > distance || isnan(gap) ? gap : distance;
                else
                    distance += nodes->metric == METRIC_EUCLIDEAN ? gap * gap : gap;
            }
            sight(sightings, row, distance, nodes->first + node);
        }
}

SurveyKernel *survey_kernel(Isa isa) {
    return isa == ISA_PLAIN ? survey_plain : ISA_PICK(survey_kernels, isa)->run;
}
