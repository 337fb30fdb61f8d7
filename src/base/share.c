#include "base/share.h"

static int64_t count_before(Range range, int64_t period, int64_t item) {
    const int64_t laps = period ? item / period : 0;
    return laps * range.count + clamp64(item - laps * period - range.first, 0, range.count);
}

static int64_t item_at(Range range, int64_t period, int64_t local) {
    return range.first + (period ? local / range.count * period + local % range.count : local);
}

int64_t share_width(Share share, int64_t length) {
    return share.line.length ? count_before(share.line.range, share.line.period, length) : length;
}

static int64_t local_rows_before(Share share, int64_t row) {
    const int64_t before = count_before(share.range, share.period, row), length = share.line.length;
    if (length == 0)
        return before;
    return before / length * share_width(share, length) +
           count_before(share.line.range, share.line.period, before % length);
}

Range share_local_rows(Share share, Range rows) {
    const int64_t first = local_rows_before(share, rows.first);
    return (Range){first, local_rows_before(share, range_end(rows)) - first};
}

int64_t share_row(Share share, int64_t local_row) {
    const int64_t length = share.line.length, width = share_width(share, length);
    if (width > 0)
        local_row = local_row / width * length +
                    item_at(share.line.range, share.line.period, local_row % width);
    return item_at(share.range, share.period, local_row);
}

int64_t share_run(Share share, int64_t local_row) {
    const int64_t width = share_width(share, share.line.length);
    if (width == 0)
        return share.range.count - local_row % share.range.count;
    const int64_t place = local_row % width, run = share.line.range.count;
    return min64(run - place % run, width - place);
}
