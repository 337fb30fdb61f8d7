/* Traces whose cycles BookSim 2 has given: tests/network/README.md has the method. */
#include <stdlib.h>

#include "machine/rig.h"

enum { CASES = 42, FIELDS = 8 };
enum { NAME, TOPOLOGY, STATIONS, SHAPE, LATENCY, WIDTH, IDEAL, SMALL };

static bool read_row(FILE *file, char line[MESSAGE_BYTES], char **fields) {
    if (!fgets(line, MESSAGE_BYTES, file))
        return false;
    for (int index = 0; index < FIELDS; index++)
        fields[index] = strsep(&line, ",");
    return true;
}

static int32_t number_in(const char *text) {
    return (int32_t)strtol(text, NULL, 10);
}

static double cycles_of(char **network, bool has_buffers) {
    Rig rig = {0};
    const char *across = strchr(network[SHAPE], 'x');
    const bool is_closed = strstr("ring torus", network[TOPOLOGY]);
    rig_configure(&rig,
                  arena_format(&rig.arena,
                               "machine: {pns: %s, on_chip: {topology: %s, shape: [%d, %s], "
                               "latency: %s, width: %s, wires: ideal, buffer: %s, channels: %d}}",
                               network[STATIONS], network[TOPOLOGY],
                               across ? number_in(network[SHAPE]) : 1, across ? across + 1 : "1",
                               network[LATENCY], network[WIDTH], has_buffers ? "8" : "unlimited",
                               is_closed ? 4 : 2));
    assert_ok(ledger_create_for_trace(rig.config, &rig.arena, &rig.ledger));
    FILE *file = fopen(arena_format(&rig.arena, "tests/network/cases/%s.csv", network[NAME]), "r");
    char line[MESSAGE_BYTES], *row[FIELDS];
    ck_assert(file && read_row(file, line, row));
    while (read_row(file, line, row))
        assert_ok(ledger_send(
            rig.ledger, (Message){number_in(row[1]), number_in(row[2]), UNICAST, number_in(row[3])},
            (Users){0}));
    fclose(file);
    assert_ok(ledger_end_step(rig.ledger));
    const double cycles = figure(rig_summary(&rig), "cost.cycles");
    rig_free(&rig);
    return cycles;
}

/* As README.md and docs/studies/validation.md give them, without and with limited buffers. */
static const struct {
    int equal;
    double largest_percent, last_digit;
} claims[] = {{41, 2.0, 0.1}, {31, 6.25, 0.01}};

/* PNSIM_SHOW_BOOKSIM=1 prints each case. */
START_TEST(cycles_agree_with_booksim) {
    const bool has_buffers = _i;
    FILE *file = fopen("tests/network/expected.csv", "r");
    char line[MESSAGE_BYTES], *network[FIELDS];
    ck_assert(file && read_row(file, line, network));
    int cases = 0, equal = 0;
    double largest = 0;
    for (; read_row(file, line, network); cases++) {
        const double theirs = number_in(network[has_buffers ? SMALL : IDEAL]);
        const double ours = cycles_of(network, has_buffers);
        if (getenv("PNSIM_SHOW_BOOKSIM"))
            printf("%-28s %-9s %4.0f %4.0f %+6.1f%%\n", network[NAME],
                   has_buffers ? "buffers" : "unlimited", theirs, ours, 100 * (ours / theirs - 1));
        equal += ours == theirs;
        largest = fmax(largest, fabs(ours / theirs - 1));
    }
    fclose(file);
    ck_assert_int_eq(cases, CASES);
    ck_assert_int_eq(equal, claims[_i].equal);
    ck_assert_double_eq_tol(100 * largest, claims[_i].largest_percent, claims[_i].last_digit / 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, cycles_agree_with_booksim, 0, 2);
}
