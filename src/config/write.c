/* This writes a config as YAML. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "config/value.h"

static void write_real(FILE *out, const char *before, double real) {
    char text[REAL_TEXT_BYTES];
    fprintf(out, "%s%s", before, real_to_text(real, text));
}

static void write_path(FILE *out, const Key *key, const char *path) {
    if (!key_path_is_file(key, path)) {
        fputs(path, out);
        return;
    }
    char folder[PATH_MAX], absolute[2 * PATH_MAX];
    if (*path != '/' && !path_is_in_memory(path) && getcwd(folder, sizeof folder)) {
        snprintf(absolute, sizeof absolute, "%s/%s", folder, path);
        path = absolute;
    }
    text_write_quoted(out, path);
}

static void write_schedule(FILE *out, const Schedule *schedule) {
    if (schedule->count == 0 && schedule->over == 0) {
        write_real(out, "", schedule->to);
        return;
    }
    for (int64_t i = 0; i < schedule->count; i++) {
        fprintf(out, "%s%" PRId64, i ? ", " : "{", schedule->steps[i].at);
        write_real(out, ": ", schedule->steps[i].value);
    }
    if (schedule->count == 0) {
        write_real(out, "{from: ", schedule->from);
        write_real(out, ", to: ", schedule->to);
        if (schedule->over != RAMP_OPEN)
            fprintf(out, ", over: %" PRId64, schedule->over);
    }
    fputc('}', out);
}

static void write_texts(FILE *out, const Key *key, const TextList *list) {
    fputc('[', out);
    for (int64_t i = 0; i < list->count; i++) {
        fputs(i ? ", " : "", out);
        if (key->type == KEY_INIT)
            write_path(out, key, list->items[i]);
        else
            text_write_quoted(out, list->items[i]);
    }
    fputc(']', out);
}

static void write_integers(FILE *out, const IntegerList *list) {
    fputc('[', out);
    for (int64_t i = 0; i < list->count; i++)
        fprintf(out, "%s%" PRId64, i ? ", " : "", list->items[i]);
    fputc(']', out);
}

static void write_parts(FILE *out, const Parts *parts) {
    if (parts->numbers.count > 0)
        write_integers(out, &parts->numbers);
    else if (parts->share == 1)
        fputs("100%", out);
    else
        write_real(out, "", parts->share);
}

static void write_reals(FILE *out, const RealList *list) {
    fputc('[', out);
    for (int64_t i = 0; i < list->count; i++)
        write_real(out, i ? ", " : "", list->items[i]);
    fputc(']', out);
}

static void write_choices(FILE *out, const Key *key, const ChoiceList *list) {
    for (int i = 0; i < list->count; i++)
        fprintf(out, "%s%s", list->count == 1 ? "" : i ? ", " : "[", key->words[list->items[i]]);
    fputs(list->count > 1 ? "]" : "", out);
}

static void write_init(FILE *out, const Key *key, const Init *init) {
    if (init->kind == INIT_RANDOM)
        fputs("random", out);
    else if (init->kind == INIT_PCA)
        fputs(key->words[0], out);
    else if (init->kind == INIT_CONSTANT)
        write_real(out, "", init->constant);
    else
        write_texts(out, key, &init->paths);
}

static void write_integer(FILE *out, const Key *key, int64_t integer) {
    if (key->words && integer < 0)
        fputs(key->words[-1 - integer], out);
    else
        fprintf(out, "%" PRId64, integer);
}

static void write_value(FILE *out, const Config *config, const Key *key) {
    const void *field = value_field(config, key);
    char name[FORMAT_NAME_BYTES];
    switch (key->type) {
    case KEY_INTEGER:
        write_integer(out, key, *(const int64_t *)field);
        break;
    case KEY_REAL:
        if (key->words && *(const double *)field < 0)
            write_integer(out, key, (int64_t) * (const double *)field);
        else
            write_real(out, "", *(const double *)field);
        break;
    case KEY_REALS:
        write_reals(out, field);
        break;
    case KEY_BOOLEAN:
        fputs(*(const bool *)field ? "true" : "false", out);
        break;
    case KEY_CHOICE:
        fputs(key->words[*(const int *)field], out);
        break;
    case KEY_TEXT:
        text_write_quoted(out, *(const char *const *)field);
        break;
    case KEY_PATH:
        write_path(out, key, *(const char *const *)field);
        break;
    case KEY_FORMAT:
        fputs(format_name(*(const Format *)field, name), out);
        break;
    case KEY_SCHEDULE:
        write_schedule(out, field);
        break;
    case KEY_INTEGERS:
        write_integers(out, field);
        break;
    case KEY_PARTS:
        write_parts(out, field);
        break;
    case KEY_CHOICES:
        write_choices(out, key, field);
        break;
    case KEY_LEVELS:
    case KEY_TEXTS:
        write_texts(out, key, field);
        break;
    case KEY_INIT:
        write_init(out, key, field);
        break;
    }
}

static bool has_value(const Config *config, const Key *key) {
    return config_is_set(config, value_field(config, key)) ||
           (key->fallback && !(key->rival && config->places[key_rival(key)]));
}

/* Opens the sections that `name` does not share with the key before it. */
static void write_name(FILE *out, const char *name, const char *previous) {
    int indent = 0;
    const char *part = name;
    for (const char *dot; (dot = strchr(part, '.')); part = dot + 1, indent += 2)
        if (strncmp(name, previous, (size_t)(dot + 1 - name)) != 0)
            fprintf(out, "%*s%.*s:\n", indent, "", (int)(dot - part), part);
    fprintf(out, "%*s%s: ", indent, "", part);
}

static void write_levels(FILE *out, const Config *config) {
    for (int level = 0; level < machine_level_count(&config->machine); level++) {
        fputs("\n    - {name: ", out);
        text_write_quoted(out, machine_level_name(&config->machine, level));
        for (const LevelKey *each = level_keys; each->key.field; each++) {
            const Key *key = key_at(key_of_level(level, each->key.field));
            if (!has_value(config, key))
                continue;
            fprintf(out, ", %s: ", key->field);
            write_value(out, config, key);
        }
        fputc('}', out);
    }
}

static void write_all(FILE *out, const Config *config, const Key *key) {
    const bool lists_levels = config->machine.level_names.count > 0;
    const char *previous = "";
    for (int index = 0; (key = key_at(index)); index++) {
        if (!config_uses(config, key) || (key->level && lists_levels) || !has_value(config, key))
            continue;
        if (index < key_listed_count())
            write_name(out, key->name, previous);
        else
            fprintf(out, "%s: ", key->name);
        if (key->type == KEY_LEVELS)
            write_levels(out, config);
        else
            write_value(out, config, key);
        fputc('\n', out);
        previous = key->name;
    }
}

static void write_given(FILE *out, const Config *config, const Key *key) {
    fputs("{\n", out);
    for (int index = 0; (key = key_at(index)); index++)
        if (config->places[index] && !key->per_launch) {
            fprintf(out, "%s: ", key->name);
            write_value(out, config, key);
            fputs(",\n", out);
        }
    fputs("}\n", out);
}

static const char *capture(void (*write)(FILE *, const Config *, const Key *), const Config *config,
                           const Key *key, Arena *arena) {
    char *buffer = NULL;
    size_t bytes = 0;
    FILE *out = open_memstream(&buffer, &bytes);
    if (out)
        write(out, config, key);
    const bool is_whole = out && fclose(out) == 0 && buffer;
    const char *text = is_whole ? arena_format(arena, "%s", buffer) : NULL;
    if (!is_whole) {
        arena->exhausted = true;
        error_set("out of memory while writing the config");
    }
    free(buffer);
    return text;
}

const char *config_text(const Config *config, const Key *key, Arena *arena) {
    return has_value(config, key) ? capture(write_value, config, key, arena) : NULL;
}

const char *config_value(const Config *config, const Key *key, Arena *arena) {
    return config_uses(config, key) ? config_text(config, key, arena) : NULL;
}

Status config_given_to_yaml(const Config *config, Arena *arena, const char **yaml) {
    *yaml = capture(write_given, config, NULL, arena);
    return *yaml ? PNSIM_OK : PNSIM_FAILED;
}

Status config_to_yaml(const Config *config, Arena *arena, const char **yaml) {
    *yaml = capture(write_all, config, NULL, arena);
    return *yaml ? PNSIM_OK : PNSIM_FAILED;
}

bool config_agree(const Config *a, const Config *b, const Key *key, Arena *scratch) {
    const char *ours = config_value(a, key, scratch), *theirs = config_value(b, key, scratch);
    return ours && theirs ? strcmp(ours, theirs) == 0 : ours == theirs;
}

const Key *config_difference(const Config *a, const Config *b, Effect effect, Arena *scratch) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (key->effect <= effect && !config_agree(a, b, key, scratch))
            return key;
    return NULL;
}
