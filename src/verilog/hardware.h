/* What each model adds to a Verilog export. Its design is not made here, but in tools/verilog. */
#ifndef VERILOG_HARDWARE_H
#define VERILOG_HARDWARE_H

#include <stdio.h>

#include "run/simulation.h"

/* A stored run, set up again on its own machine, before its first presentation. */
typedef struct {
    Simulation *simulation;
    const Config *config;   /* with every key derived */
    const Summary *summary; /* has the groups `machine` and `levels` */
    int64_t presentations;  /* that the run made */
} HardwareRun;

typedef struct {
    const ModelKind *model;
    const char *folder; /* holds its bench.v and its modules */
    /* Refuses, by its key, whatever the design lacks. */
    Status (*check)(const HardwareRun *run);
    /* The lines of parameters.vh, after PRESENTATIONS, PNS, LANES and STAGES. */
    Status (*write_parameters)(const HardwareRun *run, FILE *file);
    /* The lines of stimulus.hex for one presentation, which shows this one of `rows`. */
    void (*write_presentation)(const HardwareRun *run, int64_t presentation, const Rows *rows,
                               int64_t row, FILE *file);
} HardwareKind;

extern const HardwareKind map_hardware, backprop_hardware;

void write_parameter(FILE *file, const char *name, int64_t value, const char *meaning);

/* One line of a file for $readmemh, in two's complement. */
void write_word(FILE *file, int64_t value, int bits);

/* Refuses the value of a key, unless the design has it. `instead` says what the design has. */
Status hardware_needs(const Config *config, const void *field, bool has_it, const char *instead);

#endif
