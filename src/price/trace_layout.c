#include "price/trace_layout.h"

#include <inttypes.h>

#include "config/idle_keys.h"
#include "data/input.h"
#include "price/pricing.h"

static const Key *level_key(int level, const char *field) {
    return key_at(key_of_level(level, field));
}

static void write_key(const Config *config, const Key *key, Arena *scratch, FILE *file) {
    const char *value = config_value(config, key, scratch);
    if (value && !config_unmet_need(config, key))
        fprintf(file, "# %s: %s\n", config_key_name(config, key, (char[MESSAGE_BYTES]){0}), value);
}

Status trace_layout_write(const Config *config, Arena *scratch, FILE *file) {
    const MachineConfig *machine = &config->machine;
    const TextList names = machine->level_names;
    const bool is_one_chip = names.count == 0 && machine->levels[0].size == machine->pns;
    fprintf(file, "# machine.numbering: snake\n# machine.pns: %" PRId64 "\n", machine->pns);
    for (int level = 0; level < names.count; level++)
        fprintf(file, "%s\"%s\"%s", level ? ", " : "# machine.levels: [", names.items[level],
                level + 1 == names.count ? "]\n" : "");
    for (int level = 0; level < (is_one_chip ? 1 : machine_level_count(machine)); level++) {
        if (!is_one_chip)
            write_key(config, level_key(level, "size"), scratch, file);
        write_key(config, level_key(level, "topology"), scratch, file);
        write_key(config, level_key(level, "shape"), scratch, file);
        write_key(config, level_key(level, "radix"), scratch, file);
    }
    return arena_status(scratch);
}

/* A spreadsheet pads a line with separators. */
static Status read_line(const char *place, const char *line, Config *layout) {
    char name[100];
    int start = 0;
    if (sscanf(line, " # machine.%99[-_.a-zA-Z0-9]: %n", name, &start) != 1 || start == 0)
        return PNSIM_OK;
    int length = (int)strlen(line + start);
    while (length > 0 && strchr(",;\t ", line[start + length - 1]))
        length--;
    const char *key = arena_format(&layout->arena, "machine.%s", name);
    const char *value = arena_format(&layout->arena, "%.*s", length, line + start);
    TRY(arena_status(&layout->arena));
    return config_assign(layout, place, key, value);
}

Status trace_layout_read(const char *path, TextList lines, Config *layout) {
    for (int64_t line = 0; line < lines.count; line++) {
        const char *place = arena_format(&layout->arena, "%s, line %" PRId64, path, line + 1);
        TRY(arena_status(&layout->arena));
        TRY(read_line(place, lines.items[line], layout));
    }
    return PNSIM_OK;
}

static Status drop(Config *config, int key) {
    if (!config->places[key] || is_from_option(config, key))
        return PNSIM_OK;
    return config_assign(config, "the trace", key_at(key)->name, "null");
}

static bool is_changed(const Config *layout, Config *config, const Key *key) {
    return !config_agree(layout, config, key, &config->arena);
}

Status trace_layout_yield(const Config *layout, Config *config) {
    const bool has_preset = is_from_option(config, key_named("machine.preset"));
    for (int key = key_count(); has_preset && key-- > 0;)
        if (key != key_named("machine.numbering"))
            TRY(drop(config, key));
    bool is_resized = is_changed(layout, config, key_at(key_named("machine.pns")));
    for (int level = 0; level < machine_level_count(&config->machine); level++) {
        is_resized |= is_changed(layout, config, level_key(level, "size"));
        if (is_resized)
            TRY(drop(config, key_of_level(level, "shape")));
    }
    return PNSIM_OK;
}
