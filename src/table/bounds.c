#include "table/bounds.h"

#include <fnmatch.h>
#include <string.h>

static const char *const PROBLEM = "timed by a lower bound";

bool row_is_bound(const VariantTable *table, int64_t row) {
    const char *timing = table_column_text(variant_table_find(table, "cost.timing"), row);
    return timing && strcmp(timing, "bound") == 0;
}

Status bounds_bar(VariantTable *table) {
    const TableColumn *problems = variant_table_find(table, "problem");
    bool has_simulated = false;
    for (int64_t row = 0; row < table->rows && !has_simulated; row++)
        has_simulated = table_column_text(variant_table_find(table, "cost.timing"), row) &&
                        !row_is_bound(table, row) && !table_column_text(problems, row);
    for (int64_t row = 0; has_simulated && row < table->rows; row++)
        if (row_is_bound(table, row) && !table_column_text(problems, row))
            TRY(variant_table_put_problem(
                table, row, PROBLEM,
                "to simulate it, raise machine.packet_hops, with machine.timing: packet"));
    return PNSIM_OK;
}

/* Leakage makes a design's energy depend on its time. That of its links does not. */
static bool depends_on_time(const TableColumn *column) {
    static const char *const patterns[] = {
        "*cycles",          "*seconds",     "*_per_second",   "*watts",
        "*utilisation",     "*cost.joules", "*static_joules", "*per_presentation.joules",
        "*phases.*.joules", "*time_share",  "*busy_share",    "*deepest_queue",
        "*energy_delay",    "speedup",      "efficiency"};
    for (int i = 0; !table_column_key(column) && i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], column->path, 0) == 0)
            return true;
    return false;
}

bool bound_leaves_open(const VariantTable *table, const TableColumn *column, int64_t row) {
    const char *problem = table_column_text(variant_table_find(table, "problem"), row);
    return problem && column && row_is_bound(table, row) && depends_on_time(column);
}
