/* Layer kernels against values worked out by other means, mostly at the ends of their ranges. */
#include "kernels/activation_lanes.h"
#include "kernels/isas.h"
#include "kernels/layer.h"
#include "support/suite.h"

enum { WIDE = 4112 };

static const Arithmetic narrow = {.format = {.is_signed = true, .whole = 3, .fraction = 12},
                                  .activation_bits = 8,
                                  .delta_bits = 8,
                                  .rate_bits = 16,
                                  .rounding = ROUND_NEAREST};
static const Arithmetic widest = {.format = {.is_signed = true, .whole = 3, .fraction = 20},
                                  .activation_bits = 16,
                                  .delta_bits = 16,
                                  .rate_bits = 16};

typedef struct {
    Arena arena;
    Arithmetic arithmetic;
    Layer layer;
    Word inputs[WIDE], deltas[WIDE];
} Bench;

/* Every input is at its top, and every delta at `delta`. */
static void set_up(Bench *bench, Arithmetic arithmetic, int isa, int64_t nodes, int64_t inputs,
                   int32_t delta) {
    *bench = (Bench){.arithmetic = arithmetic};
    assert_ok(arithmetic_prepare(&bench->arithmetic, (Isa)isa, &bench->arena));
    assert_ok(layer_create(&bench->arithmetic, (Area){{0, nodes}, {0, inputs}}, true, &bench->arena,
                           &bench->layer));
    for (int64_t input = 0; input < inputs; input++)
        bench->inputs[input] = arithmetic_bias(&arithmetic);
    for (int64_t node = 0; node < nodes; node++)
        bench->deltas[node].raw = delta;
}

START_TEST(saturated_fan_in_does_not_wrap) {
    for (int wide = 0; wide < 2; wide++) {
        Bench bench;
        set_up(&bench, wide ? widest : narrow, _i, 3, WIDE, 0);
        const int32_t most = format_max(bench.arithmetic.format);
        for (int64_t input = 0; input < WIDE; input++) {
            matrix_set(&bench.layer.weights, 0, input, (Word){.raw = most});
            matrix_set(&bench.layer.weights, 1, input, (Word){.raw = -most - 1});
            matrix_set(&bench.layer.weights, 2, input,
                       (Word){.raw = input < WIDE / 2 ? most : -most});
        }
        Word outputs[TILE] = {0};
        bench.arithmetic.kernels->forward(&bench.layer, &(Pass){bench.inputs, outputs, .rows = 1});
        ck_assert_int_eq(outputs[0].raw, wide ? 65514 : 255); /* the sigmoid of 8, -8 and 0 */
        ck_assert_int_eq(outputs[1].raw, wide ? 22 : 0);
        ck_assert_int_eq(outputs[2].raw, wide ? 32768 : 128);
        arena_free(&bench.arena);
    }
}
END_TEST

START_TEST(saturated_fan_out_does_not_wrap) {
    for (int wide = 0; wide < 2; wide++) {
        Bench bench;
        const int32_t delta = wide ? -32768 : -128, weight = wide ? -(1 << 23) : -32768;
        set_up(&bench, wide ? widest : narrow, _i, WIDE, 1, delta);
        for (int64_t node = 0; node < WIDE; node++)
            matrix_set(&bench.layer.weights, node, 0, (Word){.raw = weight});
        int64_t sums[TILE] = {0};
        bench.arithmetic.kernels->weigh(&bench.layer, bench.deltas, NULL, (Sums){sums});
        ck_assert_int_eq(sums[0], (int64_t)WIDE * delta * weight);

        Word half[TILE] = {{.raw = wide ? 32768 : 128}}, hidden[TILE];
        bench.arithmetic.kernels->hidden_deltas(&bench.arithmetic, (Range){0, 1}, half,
                                                (Sums){sums}, bench.arithmetic.format.fraction, 0,
                                                hidden);
        ck_assert_int_eq(hidden[0].raw, -delta - 1);
        arena_free(&bench.arena);
    }
}
END_TEST

START_TEST(a_long_accumulation_passes_32_bits) {
    Bench bench;
    Arithmetic arithmetic = narrow;
    arithmetic.accumulates = true;
    set_up(&bench, arithmetic, _i, 1, 1, -128);
    const Lesson lesson = {.inputs = bench.inputs, .deltas = bench.deltas, .rate = 0.25};
    for (int step = 0; step < 5000; step++)
        bench.arithmetic.kernels->learn(&bench.layer, &lesson);
    int64_t sum;
    matrix_get_rows(layer_sums(&bench.layer), (Range){0, 1}, &sum);
    ck_assert_int_eq(sum, INT64_C(5000) * -8192 * 255);
    arena_free(&bench.arena);
}
END_TEST

/* The true change is 64 * 255 / 4096 = 3.984 of a step. */
START_TEST(stochastic_rounding_is_unbiased) {
    Bench bench;
    Arithmetic arithmetic = narrow;
    arithmetic.rounding = ROUND_STOCHASTIC;
    set_up(&bench, arithmetic, _i, 64, 1000, 1);
    const Lesson lesson = {bench.inputs, bench.deltas, .rate = 0.25, .applies = true,
                           .rounding_key = 7};
    bench.arithmetic.kernels->learn(&bench.layer, &lesson);
    int64_t rounded_down = 0;
    for (int64_t node = 0; node < 64; node++)
        for (int64_t input = 0; input < 1000; input++)
            rounded_down += 4 - matrix_get(&bench.layer.weights, node, input).raw;
    ck_assert_double_eq_tol((double)rounded_down, 1000, 130); /* four standard deviations */
    arena_free(&bench.arena);
}
END_TEST

/*
 * Each step is 8 * 255 / 4096 = 0.498 of a weight's last place, which alone rounds to nothing. A
 * momentum of 1/2 doubles it; what is still on its way at the end is under three places.
 */
START_TEST(guard_bits_add_up_small_steps_of_either_sign) {
    for (int32_t delta = -1; delta <= 1; delta += 2) {
        Bench bench;
        Arithmetic arithmetic = narrow;
        arithmetic.guard_bits = 9;
        set_up(&bench, arithmetic, _i, 1, 1, delta);
        Lesson lesson = {bench.inputs, bench.deltas, 1.0 / 32, .momentum = 0.5, .applies = true};
        for (int step = 0; step < 1000; step++)
            bench.arithmetic.kernels->learn(&bench.layer, &lesson);
        ck_assert_double_eq_tol(matrix_get(&bench.layer.weights, 0, 0).raw, delta * 996, 3);

        lesson.rate = 0;
        for (int step = 0; step < 5; step++)
            bench.arithmetic.kernels->learn(&bench.layer, &lesson);
        ck_assert(!bench.arithmetic.kernels->learn(&bench.layer, &lesson));
        arena_free(&bench.arena);
    }
}
END_TEST

START_TEST(float_momentum_dies_without_denormals) {
    Bench bench;
    set_up(&bench, (Arithmetic){.format = {.is_float = true}}, _i, 1, 1, 0);
    matrix_set(&bench.layer.momentum, 0, 0, (Word){.real = 1});
    const Lesson lesson = {bench.inputs, bench.deltas, .momentum = 0.9, .applies = true};
    for (int step = 0; step < 1200; step++)
        bench.arithmetic.kernels->learn(&bench.layer, &lesson);
    ck_assert_int_eq(matrix_get(&bench.layer.momentum, 0, 0).raw, 0);
    arena_free(&bench.arena);
}
END_TEST

START_TEST(the_float_sigmoid_is_within_a_few_units_of_the_last_place) {
    double worst = 0;
    for (int step = -30000; step <= 30000; step++) {
        const float sum = (float)step / 1000;
        worst = fmax(worst, fabs(sigmoid((Reals){sum})[0] * (1 + exp(-(double)sum)) - 1));
    }
    ck_assert_double_lt(worst, 4 * 0x1p-24);
    ck_assert_float_eq(sigmoid((Reals){INFINITY})[0], 1);
    ck_assert_float_eq(sigmoid((Reals){-1e30F})[0], sigmoid((Reals){-30})[0]);
}
END_TEST

void add_tests(TCase *tests) {
    add_isa_test(tests, saturated_fan_in_does_not_wrap, ISA_PLAIN);
    add_isa_test(tests, saturated_fan_out_does_not_wrap, ISA_PLAIN);
    add_isa_test(tests, a_long_accumulation_passes_32_bits, ISA_PLAIN);
    add_isa_test(tests, stochastic_rounding_is_unbiased, ISA_PLAIN);
    add_isa_test(tests, guard_bits_add_up_small_steps_of_either_sign, ISA_PLAIN);
    add_isa_test(tests, float_momentum_dies_without_denormals, ISA_PLAIN);
    tcase_add_test(tests, the_float_sigmoid_is_within_a_few_units_of_the_last_place);
}
