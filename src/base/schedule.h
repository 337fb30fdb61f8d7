/* A schedule gives a parameter as a function of the presentation: a constant, steps or a ramp. */
#ifndef BASE_SCHEDULE_H
#define BASE_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t at;
    double value;
} Step;

/* It is steps where `count` > 0, sorted and starting at presentation 0; else it is a ramp. */
typedef struct {
    const Step *steps;
    int64_t count;
    double from, to;
    int64_t over; /* a ramp with over == 0 is the constant `to` */
} Schedule;

static inline Schedule schedule_constant(double value) {
    return (Schedule){.from = value, .to = value};
}

/* Gives the number of steps in force at or before `presentation`. */
int64_t schedule_steps_reached(const Schedule *schedule, int64_t presentation);

static inline double schedule_at(const Schedule *schedule, int64_t presentation) {
    if (schedule->count > 0)
        return schedule->steps[schedule_steps_reached(schedule, presentation) - 1].value;
    if (presentation >= schedule->over)
        return schedule->to;
    return schedule->from +
           (schedule->to - schedule->from) * (double)presentation / (double)schedule->over;
}

/*
 * Gives how often the sequencer has sent a value in the first `presentations`: once, then per
 * change.
 */
int64_t schedule_broadcasts(const Schedule *schedule, int64_t presentations);

/* The same, but a ramp of `whole` values is sent only when its floor changes. */
int64_t schedule_values_sent(const Schedule *schedule, bool whole, int64_t presentations);

double schedule_largest(const Schedule *schedule);

#endif
