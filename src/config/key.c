#include "config/key.h"

#include <string.h>

#include "base/embedded.h"
#include "config/sections/machine.h"

enum { MOST_KEYS = 512, MOST_LEVEL_KEYS = 20, MOST_MEASURED = 48, NAME_BYTES = 48 };

/* The sections lie end to end, since a sweep looks keys up thousands of times per second. */
static const Key *table[MOST_KEYS];
static int table_length, listed_length;

/* tools/characterize writes each key on a line of its own. */
static const Key *with_measured_default(const Key *given) {
    static Key keys[MOST_MEASURED];
    static char values[MOST_MEASURED][REAL_TEXT_BYTES];
    static int count;
    char start[NAME_BYTES];
    const int length = snprintf(start, sizeof start, "\n%s: ", given->name);
    const char *value =
        strstr((const char *)embedded_find("nangate45.yaml")->bytes, start) + length;
    snprintf(values[count], REAL_TEXT_BYTES, "%.*s", (int)strcspn(value, "\n"), value);
    keys[count] = *given;
    keys[count].fallback = values[count];
    return &keys[count++];
}

static void add_section(const Key *key) {
    for (; key->name; key++)
        table[table_length++] = key->is_measured ? with_measured_default(key) : key;
}

/* The first two levels have the names of the short form, which gives no size for the second. */
static void add_level(int level, bool in_short_form) {
    static Key keys[MOST_LEVELS][MOST_LEVEL_KEYS];
    static char names[MOST_LEVELS][MOST_LEVEL_KEYS][NAME_BYTES];
    for (int index = 0; level_keys[index].key.field; index++) {
        const bool is_size = index == 0;
        if (in_short_form != (level == 0 || (level == 1 && !is_size)))
            continue;
        Key *key = &keys[level][index];
        char *name = names[level][index];
        *key = level_keys[index].key;
        if (!in_short_form)
            snprintf(name, NAME_BYTES, "machine.levels.%d.%s", level + 1, key->field);
        else
            snprintf(name, NAME_BYTES, "machine.%s_chip.%s", level ? "off" : "on", key->field);
        key->name = in_short_form && is_size ? "machine.pns_per_chip" : name;
        key->level = level + 1;
        key->offset += level * sizeof(LevelConfig);
        if (level > 0 && level_keys[index].off_chip)
            key->fallback = level_keys[index].off_chip;
        table[table_length++] = key;
    }
}

__attribute__((constructor)) static void join_sections(void) {
    const Key *const first[] = {run_keys,      data_keys,     kohonen_keys,
                                backprop_keys, category_keys, machine_keys};
    for (int section = 0; section < COUNT_OF(first); section++)
        add_section(first[section]);
    add_level(0, true);
    add_level(1, true);
    add_section(fault_keys);
    add_section(host_keys);
    listed_length = table_length;
    for (int level = 1; level < MOST_LEVELS; level++)
        add_level(level, false);
}

const Key *key_at(int index) {
    return index >= 0 && index < table_length ? table[index] : NULL;
}

int key_count(void) {
    return table_length;
}

int key_listed_count(void) {
    return listed_length;
}

int key_named(const char *name) {
    const Key *key;
    for (int index = 0; (key = key_at(index)); index++)
        if (strcmp(key->name, name) == 0)
            return index;
    return -1;
}

int key_of_level(int level, const char *field) {
    for (int index = 0; index < table_length; index++)
        if (table[index]->level == level + 1 && strcmp(table[index]->field, field) == 0)
            return index;
    return -1;
}

int key_rival(const Key *key) {
    return key->level ? key_of_level(key->level - 1, key->rival) : key_named(key->rival);
}

bool key_within(const Key *key, const char *section) {
    const size_t length = strlen(section);
    return strncmp(key->name, section, length) == 0 && key->name[length] == '.';
}

/* Moving the exponent gives 85.1% the very value of 0.851, which a division need not. */
bool text_to_share(const char *text, double *share) {
    char number[2 * REAL_TEXT_BYTES];
    const int length = (int)strlen(text);
    if (!text_ends_with(text, "%") || length > REAL_TEXT_BYTES)
        return text_to_real(text, share);
    snprintf(number, sizeof number, "%.*se-2", length - 1, text);
    return text_to_real(number, share);
}

bool key_path_is_file(const Key *key, const char *path) {
    for (const char *const *word = key->words; word && *word; word++)
        if (strcmp(*word, path) == 0)
            return false;
    return !key->takes_share || !text_to_share(path, &(double){0});
}

const char *key_accepts(const Key *key, char text[MESSAGE_BYTES]) {
    static const struct {
        const char *noun;
        bool has_range;
    } types[] = {
        [KEY_INTEGER] = {"a whole number", true},
        [KEY_REAL] = {"a number", true},
        [KEY_BOOLEAN] = {"true or false", false},
        [KEY_CHOICE] = {"", false},
        [KEY_CHOICES] = {"", false},
        [KEY_LEVELS] = {"a list of levels", false},
        [KEY_TEXT] = {"a name", false},
        [KEY_PATH] = {"a path", false},
        [KEY_FORMAT] = {"Qm.n or Um.n of up to 24 bits, or float", false},
        [KEY_SCHEDULE] = {"a schedule of numbers", true},
        [KEY_INTEGERS] = {"a list of whole numbers", true},
        [KEY_REALS] = {"a list of numbers", true},
        [KEY_PARTS] = {"a share from 0 to 100%, or a list of numbers such as [3, 17]", false},
        [KEY_TEXTS] = {"a list of names", false},
        [KEY_INIT] = {"random, a number, a path or a list of paths", false},
    };
    int length = snprintf(text, MESSAGE_BYTES, "%s", types[key->type].noun);
    if (types[key->type].has_range)
        length += snprintf(text + length, MESSAGE_BYTES - length, " from %g to %g", key->least,
                           key->most);
    if (key->takes_share && key->type == KEY_PATH)
        length += snprintf(text + length, MESSAGE_BYTES - length, ", or a share between 0 and 1");
    for (const char *const *word = key->words; word && *word; word++)
        length += snprintf(text + length, MESSAGE_BYTES - length, "%s%s",
                           length == 0 ? ""
                           : word[1]   ? ", "
                                       : " or ",
                           *word);
    return text;
}
