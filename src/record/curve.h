/*
 * A curve is a run's quality against its cost on one machine: one point per check, up to a bound.
 */
#ifndef RECORD_CURVE_H
#define RECORD_CURVE_H

#include "base/tensor.h"

enum { CURVE_MOST_POINTS = 100 };

/* A point has the costs so far, and then the metrics. */
enum {
    CURVE_PRESENTATIONS,
    CURVE_MESSAGES,
    CURVE_BITS,
    CURVE_CYCLES,
    CURVE_SECONDS,
    CURVE_JOULES,
    CURVE_ACCURACY,
    CURVE_BALANCED_ACCURACY,
    CURVE_RMS_ERROR,
    CURVE_QUANTIZATION_ERROR,
    CURVE_TOPOGRAPHIC_ERROR,
    CURVE_FIGURES,
    CURVE_COSTS = CURVE_ACCURACY,
};

typedef struct {
    const char *name, *unit;
    bool high_is_best, is_share; /* of a metric */
} CurveFigure;

extern const CurveFigure curve_figures[CURVE_FIGURES];

typedef struct {
    double figures[CURVE_FIGURES]; /* NAN for a metric that was not measured */
} CurvePoint;

typedef struct {
    CurvePoint *points;
    int64_t count;
} Curve;

/* Gives the number of the metric with this name, or -1. */
int curve_metric_named(const char *name);

/*
 * Gives a point that is all NAN. A target is such a point, with a value for each metric that it
 * names.
 */
CurvePoint blank_point(void);

/* Gives ">=" or "<=", which is how a good value compares with a target. */
const char *metric_sign(int metric);

bool point_meets(const CurvePoint *point, const CurvePoint *target);

/* Gives text such as "accuracy >= 0.85, rms_error <= 0.1"; check arena_status() after. */
const char *target_text(const CurvePoint *target, Arena *arena);

/* Makes room for CURVE_MOST_POINTS. */
Status curve_create(Arena *arena, Curve *curve);

/* A full curve gives up the point that says least about when a target was first met. */
void curve_add(Curve *curve, CurvePoint point);

/* Tells whether any point has the figure. */
bool curve_has(const Curve *curve, int figure);

/* Gives one figure of all points, as the dataset GROUP/NAME; check arena_status() after. */
Tensor curve_tensor(Curve *curve, const char *group, int figure, Arena *arena);

/* Lists a created curve under "curve/", to be saved or to be read back. */
void curve_list(Curve *curve, TensorList *list);

#endif
