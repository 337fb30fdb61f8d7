#ifndef CONFIG_SECTIONS_FAULTS_H
#define CONFIG_SECTIONS_FAULTS_H

#include "config/key.h"

enum { FAULTS_AT_END = -1 };

typedef struct {
    Parts pns, chips, links;
    double defects_per_cm2;
    int64_t seed, at;
    bool remap;
    double lost_messages;
} FaultsConfig;

static inline bool names_any(const Parts *parts) {
    return parts->share > 0 || parts->numbers.count > 0;
}

static inline bool has_dead_parts(const FaultsConfig *faults) {
    return names_any(&faults->pns) || names_any(&faults->chips) || names_any(&faults->links) ||
           faults->defects_per_cm2 > 0;
}

#endif
