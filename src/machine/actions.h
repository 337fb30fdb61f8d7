/* A plan counts its nodes' actions, and lists the units that each action passes through. */
#ifndef MACHINE_ACTIONS_H
#define MACHINE_ACTIONS_H

#include <stdbool.h>

#include "base/schedule.h"

/* The summary breaks area and energy down by these. A plan names only those up to the register. */
typedef enum {
    UNIT_ADDER,
    UNIT_MULTIPLIER,
    UNIT_SHIFTER,
    UNIT_COMPARATOR,
    UNIT_MULTIPLEXER,
    UNIT_TABLE,
    UNIT_RANDOM,
    UNIT_REGISTER,
    UNIT_CONTROL,
    UNIT_REGISTER_FILE,
    UNIT_RAM,
    UNIT_ROUTER,
    UNIT_WIRE,
    UNIT_TRANSCEIVER,
    UNIT_CLOCK,
    COMPONENTS
} Component;

typedef enum {
    /* Each lane has the units of these, which act on a weight. */
    ACT_DIFFERENCE, /* of an input and a weight */
    ACT_PRODUCT,    /* of a weight and an input, or the square of their difference */
    ACT_BACK,       /* the product of a copy and a delta */
    ACT_STEP,       /* a change, from a difference or from a gradient */
    ACT_REDUCE,     /* joins the terms of two lanes; these units form a tree over a node's lanes */
    ACT_MOVE,       /* adds a change to a weight */
    ACT_COLLECT,    /* adds to a sum that is kept in memory */
    ACT_CHECK,      /* finds whether a new weight must be sent, or adds it to a length */
    ACT_DIVIDE,     /* one bit of a quotient */

    /* The lanes that work on one node share the units of these. */
    ACT_ACCUMULATE, /* once in each cycle of a sum */
    ACT_AIM,        /* finds a node's place and how strongly it learns */
    ACT_ROOT,       /* one bit of a square root */
    ACT_FINISH,     /* turns a sum into a distance or an output */
    ACT_DELTA,
    ACT_SELECT, /* keeps the better of two nodes; these units form a tree over all groups */
    ACTIONS,
    FIRST_NODE_ACTION = ACT_ACCUMULATE
} Action;

typedef struct {
    Component component;
    int bits;
    /* A multiplier's other factor, a shifter's or a table's address, or a multiplexer's inputs. */
    int other_bits;
    unsigned actions;   /* a bit for each action that passes through it */
    int from_stages;    /* a register is left out of lanes with fewer stages */
    double still_share; /* of its energy, that it saves because its operands are not random */
    bool is_float;
    bool is_aside;     /* it lies beside the longest path */
    bool is_shared;    /* all such multipliers are one, which is as wide as the widest */
    bool is_unguarded; /* it also switches in the passes that do not use it */
} Unit;

#define BY(action) (1u << (action))

static inline Unit adder_unit(int bits) {
    return (Unit){UNIT_ADDER, .bits = bits};
}

/* It adds only a carry, and so takes half an adder. */
static inline Unit incrementer_unit(int bits) {
    return adder_unit((bits + 1) / 2);
}

static inline Unit multiplier_unit(int bits, int other_bits) {
    return (Unit){UNIT_MULTIPLIER, bits, .other_bits = other_bits};
}

static inline Unit shifter_unit(int bits, int address_bits) {
    return (Unit){UNIT_SHIFTER, bits, .other_bits = address_bits};
}

static inline Unit comparator_unit(int bits) {
    return (Unit){UNIT_COMPARATOR, .bits = bits};
}

static inline Unit multiplexer_unit(int bits, int inputs) {
    return (Unit){UNIT_MULTIPLEXER, bits, .other_bits = inputs};
}

static inline Unit table_unit(int bits, int address_bits) {
    return (Unit){UNIT_TABLE, bits, .other_bits = address_bits};
}

static inline Unit random_source_unit(int bits) {
    return (Unit){UNIT_RANDOM, bits, .is_aside = true};
}

static inline Unit register_unit(int bits, int from_stages) {
    return (Unit){UNIT_REGISTER, bits, .from_stages = from_stages};
}

static inline Unit aside(Unit unit) {
    unit.is_aside = true;
    return unit;
}

static inline Unit shared(Unit unit) {
    unit.is_shared = true;
    return unit;
}

static inline Unit unguarded(Unit unit) {
    unit.is_unguarded = true;
    return unit;
}

/* The multiplier's first factor is this parameter, with so many bits after the point. */
Unit by_parameter(Unit multiplier, const Schedule *parameter, int fraction);

/* One of its factors has so many bits, of which some hardly switch. */
Unit by_small_value(Unit multiplier, int bits, double still_bits);

/* A plan drops a unit of no bits. */
static inline Unit only_if(bool is_needed, Unit unit) {
    unit.bits *= is_needed;
    return unit;
}

#endif
