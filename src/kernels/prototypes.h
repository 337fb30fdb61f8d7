/*
 * A growing set of prototypes is compared with a block of rows at a time, so that each weight is
 * loaded once for many rows. Rows and weights are bipolar, or unit vectors rounded to the format.
 * Rounding at most doubles a length, so no sum exceeds 2^(2F+2) at any fan-in: 32-bit lanes are
 * exact for the narrow formats, and a double holds every sum and threshold of any format.
 */
#ifndef KERNELS_PROTOTYPES_H
#define KERNELS_PROTOTYPES_H

#include "base/arena.h"
#include "base/format.h"
#include "kernels/isa.h"

enum { BLOCK_ROWS = 64, DOT_MULTIPLE = 32 };

/* A packing says how values lie in 32-bit cells. */
typedef enum {
    PACK_PLAIN, /* a Word each, for the plain loops */
    PACK_FLOAT,
    PACK_PAIRS,          /* values that fit int16_t */
    PACK_UNSIGNED_PAIRS, /* values that need uint16_t */
    PACK_BYTES,
    PACK_UNSIGNED_BYTES,
    PACK_BITS, /* set for -1 */
} Packing;

typedef struct {
    int64_t inputs;
    Format format;
    bool bipolar;
} PrototypeShape;

typedef struct {
    PrototypeShape shape;
    const struct PrototypeKernel *kernel;
    Packing packing;
    int64_t cells; /* of one row or prototype */
    int64_t capacity;

    uint32_t *weights;  /* [tile][cell][lane], each cell being a row's xor `flip` */
    uint32_t flip;      /* offsets the weights, for multipliers of mixed sign */
    double *thresholds; /* raw; change them with prototypes_set_threshold */
    Word *bars;         /* the thresholds as a lane compares them, never too high */
    bool *is_lost;      /* no scan hears of these */

    uint32_t *block; /* [BLOCK_ROWS][stride] */
    int64_t stride;
    uint32_t offsets[BLOCK_ROWS][2]; /* what undoes `flip` in a row's sums */
} Prototypes;

typedef void Fired(void *context, int row, int64_t prototype, double sum);

/*
 * `fired` hears of every sum that exceeds its prototype's threshold, and may raise that threshold.
 * One prototype's rows come in order; different prototypes come in no order.
 */
typedef struct {
    Range prototypes, rows;
    Fired *fired;
    void *context;
} Scan;

/* The set starts without room for any prototype. */
Status prototypes_create(PrototypeShape shape, Isa isa, Arena *arena, Prototypes *set);
Status prototypes_reserve(Prototypes *set, int64_t capacity, Arena *arena);

/* Gives about the memory of the block and this many prototypes. */
double prototypes_bytes(PrototypeShape shape, Isa isa, int64_t capacity);

/* Makes `inputs` a row of the block. */
void prototypes_load_row(Prototypes *set, int row, const Word *inputs);
uint64_t prototypes_hash_row(const Prototypes *set, int row);

/* Makes a row of the block a prototype's weights, and asks whether it is. */
void prototypes_copy_row(Prototypes *set, int64_t prototype, int row);
bool prototypes_equal_row(const Prototypes *set, int64_t prototype, int row);

void prototypes_get_weights(const Prototypes *set, int64_t prototype, Word *weights);
void prototypes_set_threshold(Prototypes *set, int64_t prototype, double threshold);

void prototypes_scan(const Prototypes *set, const Scan *scan);

/* Whatever the thresholds, `fired` hears of every sum that exceeds its row's earlier ones. */
void prototypes_scan_nearest(const Prototypes *set, const Scan *scan);

/* ---- Each instruction set provides these. ---- */

/*
 * This holds each row's greatest sum so far, and its bar. They stand in for the prototypes'
 * thresholds.
 */
typedef struct {
    double sums[BLOCK_ROWS];
    Word bars[BLOCK_ROWS];
} Records;

typedef struct PrototypeKernel {
    int64_t lanes; /* prototypes in a tile */
    bool multiplies_bytes;
    void (*load_row)(Prototypes *set, int row, const Word *inputs);
    void (*scan)(const Prototypes *set, const Scan *scan, Records *records); /* or NULL */
    /* For the sieve, so the plain kernel has none. The length is a multiple of DOT_MULTIPLE. */
    int32_t (*dot)(const int16_t *a, const int16_t *b, int64_t length);
} PrototypeKernel;

extern const PrototypeKernel prototype_kernel_plain;
ISA_DECLARE(PrototypeKernel, prototype_kernel);

static inline bool within(Range range, int64_t item) {
    return item >= range.first && item < range_end(range);
}

/* A bipolar lane counts the bits that agree, padding included: the sum is twice that, less this. */
static inline int64_t prototypes_bit_offset(const Prototypes *set) {
    return 64 * set->cells - set->shape.inputs;
}

/*
 * Gives what a lane's value must exceed for the sum to exceed `threshold`: see vector/prototypes.c.
 */
static inline double lane_bar(const Prototypes *set, double threshold) {
    if (set->packing == PACK_BITS)
        return floor((threshold + (double)prototypes_bit_offset(set)) / 2);
    if (set->packing == PACK_UNSIGNED_PAIRS)
        return floor((threshold - 1) / 2) + INT32_MIN / 2.0;
    return threshold;
}

/* Gives a threshold as a lane compares it. */
static inline Word prototypes_bar(const Prototypes *set, double threshold) {
    if (set->packing == PACK_FLOAT)
        return (Word){.real = (float)threshold};
    return (Word){.raw = (int32_t)fmax(INT32_MIN, fmin(lane_bar(set, threshold), INT32_MAX))};
}

/* Tells the scan of a sum, if it is high enough. */
static inline void prototypes_report(const Prototypes *set, const Scan *scan, Records *records,
                                     int row, int64_t prototype, double sum) {
    if (!(sum > (records ? records->sums[row] : set->thresholds[prototype])) ||
        set->is_lost[prototype])
        return;
    if (records) {
        records->sums[row] = sum;
        records->bars[row] = prototypes_bar(set, sum);
    }
    scan->fired(scan->context, row, prototype, sum);
}

static inline uint32_t *prototypes_row(const Prototypes *set, int64_t row) {
    return set->block + row * set->stride;
}

#endif
