#ifndef CONFIG_SECTIONS_CATEGORY_H
#define CONFIG_SECTIONS_CATEGORY_H

#include "config/sections/stop.h"

typedef enum { CATEGORY_NORMALIZED, CATEGORY_BIPOLAR } CategoryInputs;
typedef enum { ADJUST_THRESHOLD, ADJUST_LENGTH } Adjust;

typedef struct {
    CategoryInputs inputs;
    Format format;
    Adjust adjust;
    double threshold;
    int64_t prototypes_per_pn;
    StopConfig stop;
} CategoryConfig;

#endif
