#include "base/schedule.h"

#include <math.h>

#include "base/integer.h"

int64_t schedule_steps_reached(const Schedule *schedule, int64_t presentation) {
    int64_t low = 0, high = schedule->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (schedule->steps[middle].at <= presentation)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t schedule_broadcasts(const Schedule *schedule, int64_t presentations) {
    if (schedule->count > 0)
        return schedule_steps_reached(schedule, presentations - 1);
    return min64(presentations, schedule->from == schedule->to ? 1 : schedule->over + 1);
}

int64_t schedule_values_sent(const Schedule *schedule, bool whole, int64_t presentations) {
    const int64_t values = schedule_broadcasts(schedule, presentations);
    if (!whole || schedule->count > 0 || values == 0)
        return values;
    const double first = schedule_at(schedule, 0), last = schedule_at(schedule, presentations - 1);
    return min64(values, 1 + (int64_t)fabs(floor(last) - floor(first)));
}

double schedule_largest(const Schedule *schedule) {
    double largest = schedule->count > 0 ? -INFINITY : fmax(schedule->from, schedule->to);
    for (int64_t step = 0; step < schedule->count; step++)
        largest = fmax(largest, schedule->steps[step].value);
    return largest;
}
