/* Seeded codebooks, values and pulls, for the codebook's suites. */
#ifndef TESTS_KERNELS_CODEBOOKS_H
#define TESTS_KERNELS_CODEBOOKS_H

#include "kernels/codebook.h"
#include "support/suite.h"

static inline Format format_of(const char *name) {
    Format format;
    ck_assert(format_parse(name, &format));
    return format;
}

static inline Format roll_format(Dice *dice) {
    static const char *const formats[] = {"U0.16", "Q3.12", "U0.16", "U8.0",  "Q0.7", "U0.15",
                                          "Q1.11", "U1.0",  "float", "float", "U4.20"};
    return format_of(formats[roll(dice, 0, COUNT_OF(formats) - 1)]);
}

static inline Codebook *create(CodebookShape shape, Isa isa, const Word *weights, Arena *arena) {
    Codebook *book;
    shape.isa = isa;
    assert_ok(codebook_create(&shape, arena, &book));
    codebook_put(book, (Range){0, shape.count}, weights);
    return book;
}

/* Values that crowd together or sit at the limits make ties, near-ties and overflows. */
static inline Word *roll_values(Dice *dice, Format format, int64_t count, Arena *arena) {
    const Format fixed = format.is_float ? format_of("Q3.20") : format;
    const int64_t low = format_min(fixed), high = format_max(fixed), middle = roll(dice, low, high);
    const int64_t spreads[] = {0, 1, 20, 4 * (high - low), high - low, (high - low) / 4};
    const int64_t spread = spreads[roll(dice, 0, COUNT_OF(spreads) - 1)];
    Word *values;
    assert_ok(ARENA_NEW(arena, values, count));
    for (int64_t i = 0; i < count; i++) {
        const Word value = {.raw = saturate(middle + roll(dice, -spread, spread), fixed)};
        values[i] = word_from_real(word_to_real(value, fixed), format);
    }
    return values;
}

static inline Word roll_pull(Dice *dice, Format format, bool may_overshoot) {
    const int64_t edges[] = {0, 1, 32768, 65535, 65536, 65537, 131072};
    const int64_t raw = roll(dice, 0, 1) ? edges[roll(dice, 0, may_overshoot ? 6 : 3)]
                                         : roll(dice, 0, may_overshoot ? 131072 : 65535);
    return format.is_float ? (Word){.real = (float)raw / 65536} : (Word){.raw = (int32_t)raw};
}

#endif
