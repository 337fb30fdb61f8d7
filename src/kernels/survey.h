/* The two nearest nodes of many rows at once, by their distances in float: for metrics. */
#ifndef KERNELS_SURVEY_H
#define KERNELS_SURVEY_H

#include <stdint.h>

#include "kernels/isa.h"
#include "kernels/metric.h"

enum { SURVEY_ROWS = 32, SURVEY_NODES = 4 };

/* For a group of rows, the nearest node so far and the next. A tie keeps the earlier node. */
typedef struct {
    float distances[2][SURVEY_ROWS]; /* squared if Euclidean */
    int32_t nodes[2][SURVEY_ROWS];
} Sightings;

typedef struct {
    const float *weights; /* [count][inputs] */
    int64_t inputs;
    int32_t first, count; /* a multiple of SURVEY_NODES: fill up with infinite weights */
    Metric metric;
} SurveyNodes;

/* `rows` is [inputs][SURVEY_ROWS]. */
typedef void SurveyKernel(const float *rows, const SurveyNodes *nodes, Sightings *sightings);

typedef struct {
    SurveyKernel *run;
} SurveyKernels;

ISA_DECLARE(SurveyKernels, survey_kernels);

SurveyKernel *survey_kernel(Isa isa);

#endif
