#ifndef CONFIG_SECTIONS_KOHONEN_H
#define CONFIG_SECTIONS_KOHONEN_H

#include "base/format.h"
#include "config/sections/machine.h"
#include "config/sections/stop.h"

typedef enum { LATTICE_RECTANGULAR, LATTICE_HEXAGONAL } LatticeKind;
typedef enum { FORM_SQUARED, FORM_ROOT, FORM_DOT } DistanceForm;
typedef enum { RULE_SHIFT, RULE_BUBBLE, RULE_GAUSSIAN } MapRule;
typedef enum { TRAINING_ONLINE, TRAINING_BATCH } Training;

enum { EXACT_DISTANCES = -1 }; /* kohonen.distance_bits */
enum { NO_SHORTLIST = -1, MOST_KEPT_BLOCKS = 256 };

typedef struct {
    IntegerList map;
    LatticeKind lattice;
    bool wrap;
    Metric grid_distance;
    Format format;
    Rounding rounding;
    Metric metric;
    DistanceForm distance_form;
    MapRule rule;
    Schedule alpha, beta, stretch, rate, radius;
    Init init;
    ChoiceList winner; /* of SearchKind */
    int64_t distance_bits, delay;
    Training training;
    int64_t batch, replicas;
    struct {
        int64_t block, keep;
    } shortlist;
    StopConfig stop;
} KohonenConfig;

static inline bool has_shortlist(const KohonenConfig *map) {
    return map->shortlist.block != NO_SHORTLIST;
}

#endif
