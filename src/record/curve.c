#include "record/curve.h"

#include <string.h>

#include "base/text.h"

const CurveFigure curve_figures[CURVE_FIGURES] = {
    [CURVE_PRESENTATIONS] = {"presentations", .unit = "presentations"},
    [CURVE_MESSAGES] = {"messages", .unit = "messages"},
    [CURVE_BITS] = {"bits", .unit = "bits"},
    [CURVE_CYCLES] = {"cycles", .unit = "cycles"},
    [CURVE_SECONDS] = {"seconds", .unit = "s"},
    [CURVE_JOULES] = {"joules", .unit = "J"},
    [CURVE_ACCURACY] = {"accuracy", .unit = "1", .high_is_best = true, .is_share = true},
    [CURVE_BALANCED_ACCURACY] = {"balanced_accuracy", .unit = "1", .high_is_best = true,
                                 .is_share = true},
    [CURVE_RMS_ERROR] = {"rms_error", .unit = "1"},
    [CURVE_QUANTIZATION_ERROR] = {"quantization_error", .unit = "data units"},
    [CURVE_TOPOGRAPHIC_ERROR] = {"topographic_error", .unit = "1", .is_share = true},
};

int curve_metric_named(const char *name) {
    for (int metric = CURVE_COSTS; metric < CURVE_FIGURES; metric++)
        if (strcmp(curve_figures[metric].name, name) == 0)
            return metric;
    return -1;
}

CurvePoint blank_point(void) {
    CurvePoint point;
    for (int figure = 0; figure < CURVE_FIGURES; figure++)
        point.figures[figure] = NAN;
    return point;
}

const char *metric_sign(int metric) {
    return curve_figures[metric].high_is_best ? ">=" : "<=";
}

/* A NAN meets nothing. */
static bool metric_meets(int metric, double value, double target) {
    return curve_figures[metric].high_is_best ? value >= target : value <= target;
}

bool point_meets(const CurvePoint *point, const CurvePoint *target) {
    for (int metric = CURVE_COSTS; metric < CURVE_FIGURES; metric++)
        if (!isnan(target->figures[metric]) &&
            !metric_meets(metric, point->figures[metric], target->figures[metric]))
            return false;
    return true;
}

const char *target_text(const CurvePoint *target, Arena *arena) {
    const char *text = "";
    char number[REAL_TEXT_BYTES];
    for (int metric = CURVE_COSTS; text && metric < CURVE_FIGURES; metric++)
        if (!isnan(target->figures[metric]))
            text = arena_format(arena, "%s%s%s %s %s", text, *text ? ", " : "",
                                curve_figures[metric].name, metric_sign(metric),
                                real_to_text(target->figures[metric], number));
    return text ? text : "";
}

Status curve_create(Arena *arena, Curve *curve) {
    *curve = (Curve){0};
    TRY(ARENA_NEW(arena, curve->points, CURVE_MOST_POINTS + 1));
    for (int64_t at = 0; at < CURVE_MOST_POINTS; at++)
        curve->points[at] = blank_point();
    return PNSIM_OK;
}

/* Whether the point beats `best` in some metric, which it then takes over. */
static bool sets_record(const CurvePoint *point, CurvePoint *best) {
    bool is_record = false;
    for (int metric = CURVE_COSTS; metric < CURVE_FIGURES; metric++) {
        const double value = point->figures[metric];
        if (isnan(value) || metric_meets(metric, best->figures[metric], value))
            continue;
        best->figures[metric] = value;
        is_record = true;
    }
    return is_record;
}

/*
 * Only a record can be the first to meet a target, so the others go first. Among equals, it is the
 * one whose neighbours have the closest ratio of presentations. Both ends stay.
 */
static int64_t least_needed(const Curve *curve) {
    const CurvePoint *points = curve->points;
    CurvePoint best = points[0];
    int64_t choice = 1;
    double least = INFINITY;
    for (int64_t at = 1; at < curve->count - 1; at++) {
        const double gap = 1 - points[at - 1].figures[CURVE_PRESENTATIONS] /
                                   points[at + 1].figures[CURVE_PRESENTATIONS];
        const double need = sets_record(&points[at], &best) + gap;
        if (need < least) {
            least = need;
            choice = at;
        }
    }
    return choice;
}

void curve_add(Curve *curve, CurvePoint point) {
    curve->points[curve->count++] = point;
    if (curve->count <= CURVE_MOST_POINTS)
        return;
    const int64_t gone = least_needed(curve);
    curve->count--;
    memmove(&curve->points[gone], &curve->points[gone + 1],
            (size_t)(curve->count - gone) * sizeof point);
}

bool curve_has(const Curve *curve, int figure) {
    for (int64_t at = 0; at < curve->count; at++)
        if (!isnan(curve->points[at].figures[figure]))
            return true;
    return false;
}

static void get_figure(const Tensor *tensor, Range rows, void *values) {
    const Curve *curve = tensor->owner;
    for (int64_t i = 0; i < rows.count; i++)
        ((double *)values)[i] = curve->points[rows.first + i].figures[tensor->index];
}

static void put_figure(const Tensor *tensor, Range rows, const void *values) {
    const Curve *curve = tensor->owner;
    for (int64_t i = 0; i < rows.count; i++)
        curve->points[rows.first + i].figures[tensor->index] = ((const double *)values)[i];
}

static Status resize(Tensor *tensor, int64_t rows) {
    if (rows > CURVE_MOST_POINTS)
        return INVALID("/%s has more than %d points", tensor->path, CURVE_MOST_POINTS);
    tensor->rows = ((Curve *)tensor->owner)->count = rows;
    return PNSIM_OK;
}

Tensor curve_tensor(Curve *curve, const char *group, int figure, Arena *arena) {
    return (Tensor){.path = arena_format(arena, "%s/%s", group, curve_figures[figure].name),
                    .unit = curve_figures[figure].unit,
                    .element = ELEMENT_DOUBLE,
                    .rows = curve->count,
                    .get = get_figure,
                    .put = put_figure,
                    .owner = curve,
                    .index = figure};
}

/* An empty curve may be about to read any figure. */
void curve_list(Curve *curve, TensorList *list) {
    for (int figure = 0; figure < CURVE_FIGURES; figure++) {
        if (curve->count > 0 && !curve_has(curve, figure))
            continue;
        Tensor tensor = curve_tensor(curve, "curve", figure, list->arena);
        tensor.resize = resize;
        tensor.found = arena_alloc(list->arena, 1, sizeof *tensor.found);
        tensor_add(list, tensor);
    }
}
