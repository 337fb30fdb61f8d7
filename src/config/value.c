#include "config/value.h"

#include <string.h>
#include <strings.h>

#include "config/read.h"

typedef struct {
    const Key *key;
    Document *document;
    Arena *arena;
} Reading;

static Status refuse(const Reading *reading, const yaml_node_t *node, const char *expected) {
    const char *text = node_text(node), *name = reading->key->name;
    if (text && *text)
        return DOCUMENT_INVALID(reading->document, node, "%s: expected %s, not '%.80s'", name,
                                expected, text);
    return DOCUMENT_INVALID(reading->document, node, "%s: expected %s, not %s", name, expected,
                            text                               ? "an empty value"
                            : node->type == YAML_SEQUENCE_NODE ? "a list"
                                                               : "a mapping");
}

static Status mismatch(const Reading *reading, const yaml_node_t *node) {
    char accepted[MESSAGE_BYTES];
    return refuse(reading, node, key_accepts(reading->key, accepted));
}

static int word_index(const char *const *words, const yaml_node_t *node) {
    for (int index = 0; words && words[index] && node_text(node); index++)
        if (strcasecmp(words[index], node_text(node)) == 0)
            return index;
    return -1;
}

/* 1 or 0 for any of YAML 1.1's spellings of true and false, or -1. */
static int truth_of(const yaml_node_t *node) {
    const int word = word_index(WORDS("false", "true", "no", "yes", "off", "on"), node);
    return word < 0 ? -1 : word % 2;
}

static bool number_within(const yaml_node_t *node, double least, double most, double *number) {
    return node_text(node) && text_to_real(node_text(node), number) && *number >= least &&
           *number <= most;
}

static Status read_real(const Reading *reading, const yaml_node_t *node, double *real) {
    const int word = word_index(reading->key->words, node);
    *real = -1 - word;
    if ((reading->key->is_target || reading->key->takes_share) && node_text(node) &&
        text_to_share(node_text(node), real) && *real >= reading->key->least &&
        *real <= reading->key->most)
        return PNSIM_OK;
    return word >= 0 || number_within(node, reading->key->least, reading->key->most, real)
               ? PNSIM_OK
               : mismatch(reading, node);
}

static Status read_integer(const Reading *reading, const yaml_node_t *node, int64_t *integer) {
    double real;
    TRY(read_real(reading, node, &real));
    *integer = (int64_t)real;
    return real == floor(real) ? PNSIM_OK : mismatch(reading, node);
}

static Status read_choice(const Reading *reading, const yaml_node_t *node, int *choice) {
    const char *const *words = reading->key->words;
    const int truth = truth_of(node);
    *choice = word_index(words, node);
    for (int index = 0; truth >= 0 && words[index]; index++)
        if (strcmp(words[index], truth ? "true" : "false") == 0)
            *choice = index;
    return *choice >= 0 ? PNSIM_OK : mismatch(reading, node);
}

static Status read_choices(const Reading *reading, const yaml_node_t *node, ChoiceList *list) {
    if (node_item_count(node) < 1 || node_item_count(node) > MOST_LEVELS)
        return mismatch(reading, node);
    for (list->count = 0; list->count < node_item_count(node); list->count++)
        TRY(read_choice(reading, document_item(reading->document, node, list->count),
                        &list->items[list->count]));
    return PNSIM_OK;
}

static Status read_text(const Reading *reading, const yaml_node_t *node, const char **text) {
    if (!node_text(node) || !*node_text(node))
        return mismatch(reading, node);
    *text = arena_format(reading->arena, "%s", node_text(node));
    return arena_status(reading->arena);
}

static Status read_path(const Reading *reading, const yaml_node_t *node, const char **path) {
    TRY(read_text(reading, node, path));
    const int word = word_index(reading->key->words, node);
    const char *file = reading->document->name, *slash = strrchr(file, '/');
    double share;
    const bool is_share = reading->key->takes_share && text_to_share(*path, &share);
    if (is_share && !(share > 0 && share < 1))
        return mismatch(reading, node);
    if (is_share)
        *path = arena_format(reading->arena, "%s", real_to_text(share, (char[REAL_TEXT_BYTES]){0}));
    else if (word >= 0)
        *path = reading->key->words[word];
    else if (**path != '/' && !path_is_in_memory(*path) && reading->document->has_lines && slash)
        *path = arena_format(reading->arena, "%.*s/%s", (int)(slash - file), file, *path);
    return arena_status(reading->arena);
}

static Status read_integers(const Reading *reading, const yaml_node_t *node, IntegerList *list) {
    int64_t *items;
    TRY(ARENA_NEW(reading->arena, items, node_item_count(node)));
    *list = (IntegerList){items, node_item_count(node)};
    for (int64_t i = 0; i < list->count; i++)
        TRY(read_integer(reading, document_item(reading->document, node, i), &items[i]));
    return PNSIM_OK;
}

/* A bare 1 could mean one part, the part with that number, or all of them. */
static Status read_parts(const Reading *reading, const yaml_node_t *node, Parts *parts) {
    const char *text = node_text(node);
    *parts = (Parts){0};
    if (node->type == YAML_SEQUENCE_NODE)
        return read_integers(reading, node, &parts->numbers);
    const bool is_share = text && text_to_share(text, &parts->share) && parts->share >= 0 &&
                          (parts->share < 1 || (parts->share == 1 && text_ends_with(text, "%")));
    return is_share ? PNSIM_OK : mismatch(reading, node);
}

static Status read_reals(const Reading *reading, const yaml_node_t *node, RealList *list) {
    double *items;
    TRY(ARENA_NEW(reading->arena, items, node_item_count(node)));
    *list = (RealList){items, node_item_count(node)};
    for (int64_t i = 0; i < list->count; i++)
        TRY(read_real(reading, document_item(reading->document, node, i), &items[i]));
    return PNSIM_OK;
}

static Status read_texts(const Reading *reading, const yaml_node_t *node, TextList *list) {
    list->count = node_item_count(node);
    TRY(ARENA_NEW(reading->arena, list->items, list->count));
    for (int64_t i = 0; i < list->count; i++)
        TRY((reading->key->type == KEY_INIT ? read_path : read_text)(
            reading, document_item(reading->document, node, i), &list->items[i]));
    return PNSIM_OK;
}

static Status read_init(const Reading *reading, const yaml_node_t *node, Init *init) {
    *init = (Init){.kind = INIT_RANDOM};
    if (word_index(WORDS("random"), node) == 0)
        return PNSIM_OK;
    init->kind = INIT_PCA;
    if (word_index(reading->key->words, node) == 0)
        return PNSIM_OK;
    init->kind = INIT_CONSTANT;
    if (number_within(node, -INFINITY, INFINITY, &init->constant))
        return PNSIM_OK;
    init->kind = INIT_FILES;
    return node_item_count(node) > 0 ? read_texts(reading, node, &init->paths)
                                     : mismatch(reading, node);
}

static Status read_presentation(const Reading *reading, const yaml_node_t *node, int64_t *at) {
    double number;
    if (!number_within(node, 0, MOST_PRESENTATIONS, &number) || number != floor(number))
        return refuse(reading, node,
                      "a presentation, as in {0: 0.5, 1000: 0.1}, or a ramp, as in "
                      "{from: 0.5, to: 0.1, over: 1000}");
    *at = (int64_t)number;
    return PNSIM_OK;
}

static const char *const ramp_words[] = {"from", "to", "over", NULL};

static Status read_ramp(const Reading *reading, const yaml_node_t *node, Schedule *ramp) {
    const yaml_node_t *parts[3] = {0};
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = document_node(reading->document, pair->key);
        const int part = word_index(ramp_words, name);
        if (part < 0 || parts[part])
            return refuse(reading, name, "from, to and over, once each");
        parts[part] = document_node(reading->document, pair->value);
    }
    if (!parts[0] || !parts[1])
        return DOCUMENT_INVALID(reading->document, node, "%s: a ramp needs both from and to",
                                reading->key->name);
    *ramp = (Schedule){.over = RAMP_OPEN};
    TRY(read_real(reading, parts[0], &ramp->from));
    TRY(read_real(reading, parts[1], &ramp->to));
    return parts[2] ? read_presentation(reading, parts[2], &ramp->over) : PNSIM_OK;
}

static int compare_steps(const void *a, const void *b) {
    const int64_t left = ((const Step *)a)->at, right = ((const Step *)b)->at;
    return (left > right) - (left < right);
}

static Status read_steps(const Reading *reading, const yaml_node_t *node, Schedule *schedule) {
    const yaml_node_pair_t *pairs = node->data.mapping.pairs.start;
    const int64_t count = node->data.mapping.pairs.top - pairs;
    Step *steps;
    TRY(ARENA_NEW(reading->arena, steps, count));
    for (int64_t i = 0; i < count; i++) {
        TRY(read_presentation(reading, document_node(reading->document, pairs[i].key),
                              &steps[i].at));
        TRY(read_real(reading, document_node(reading->document, pairs[i].value), &steps[i].value));
    }
    qsort(steps, (size_t)count, sizeof *steps, compare_steps);
    if (count == 0 || steps[0].at != 0)
        return DOCUMENT_INVALID(reading->document, node, "%s: steps must include presentation 0",
                                reading->key->name);
    for (int64_t i = 1; i < count; i++)
        if (steps[i].at == steps[i - 1].at)
            return DOCUMENT_INVALID(reading->document, node, "%s: presentation %lld is repeated",
                                    reading->key->name, (long long)steps[i].at);
    *schedule = (Schedule){.steps = steps, .count = count};
    return PNSIM_OK;
}

static Status read_schedule(const Reading *reading, const yaml_node_t *node, Schedule *schedule) {
    if (node->type != YAML_MAPPING_NODE) {
        double value = 0;
        TRY(read_real(reading, node, &value));
        *schedule = schedule_constant(value);
        return PNSIM_OK;
    }
    const yaml_node_pair_t *first = node->data.mapping.pairs.start;
    const bool is_ramp = first < node->data.mapping.pairs.top &&
                         word_index(ramp_words, document_node(reading->document, first->key)) >= 0;
    return (is_ramp ? read_ramp : read_steps)(reading, node, schedule);
}

static Status read_field(const Reading *reading, const yaml_node_t *node, void *field) {
    const Key *key = reading->key;
    switch (key->type) {
    case KEY_INTEGER:
        return read_integer(reading, node, field);
    case KEY_REAL:
        return read_real(reading, node, field);
    case KEY_BOOLEAN:
        *(bool *)field = truth_of(node) == 1;
        return truth_of(node) >= 0 ? PNSIM_OK : mismatch(reading, node);
    case KEY_CHOICE:
        return read_choice(reading, node, field);
    case KEY_CHOICES:
        return read_choices(reading, node, field);
    case KEY_LEVELS:
        return levels_read_names(reading->document, node, reading->arena, field);
    case KEY_TEXT:
        return read_text(reading, node, field);
    case KEY_PATH:
        return read_path(reading, node, field);
    case KEY_FORMAT:
        return node_text(node) && format_parse(node_text(node), field) ? PNSIM_OK
                                                                       : mismatch(reading, node);
    case KEY_SCHEDULE:
        return read_schedule(reading, node, field);
    case KEY_INTEGERS:
        return read_integers(reading, node, field);
    case KEY_PARTS:
        return read_parts(reading, node, field);
    case KEY_REALS:
        return read_reals(reading, node, field);
    case KEY_TEXTS:
        return read_texts(reading, node, field);
    default:
        return read_init(reading, node, field);
    }
}

static const size_t field_bytes[] = {
    [KEY_INTEGER] = sizeof(int64_t),
    [KEY_REAL] = sizeof(double),
    [KEY_BOOLEAN] = sizeof(bool),
    [KEY_CHOICE] = sizeof(int),
    [KEY_TEXT] = sizeof(char *),
    [KEY_PATH] = sizeof(char *),
    [KEY_FORMAT] = sizeof(Format),
    [KEY_SCHEDULE] = sizeof(Schedule),
    [KEY_INTEGERS] = sizeof(IntegerList),
    [KEY_TEXTS] = sizeof(TextList),
    [KEY_INIT] = sizeof(Init),
    [KEY_REALS] = sizeof(RealList),
    [KEY_PARTS] = sizeof(Parts),
    [KEY_CHOICES] = sizeof(ChoiceList),
    [KEY_LEVELS] = sizeof(TextList),
};

/* Through a draft, so that a refused value leaves the key as it was. */
Status value_read(Config *config, const Key *key, Document *document, const yaml_node_t *node) {
    union {
        Schedule schedule;
        Init init;
        ChoiceList choices;
    } draft = {.choices = {0}};
    void *field = &draft;
    TRY(read_field(&(Reading){key, document, &config->arena}, node, field));
    memcpy(value_field(config, key), field, field_bytes[key->type]);
    return PNSIM_OK;
}

Status value_reset(Config *config, const Key *key) {
    memset(value_field(config, key), 0, field_bytes[key->type]);
    if (!key->fallback)
        return PNSIM_OK;
    Document document;
    TRY(document_parse(&document, "default", false, key->fallback, strlen(key->fallback)));
    const Status status = value_read(config, key, &document, document_root(&document));
    document_close(&document);
    return status;
}

static void adopt_texts(Arena *arena, TextList *list) {
    list->items = arena_copy(arena, list->items, list->count, sizeof *list->items);
    for (int64_t i = 0; list->items && i < list->count; i++)
        list->items[i] = arena_format(arena, "%s", list->items[i]);
}

void value_adopt(Config *config, const Key *key) {
    Arena *arena = &config->arena;
    void *field = value_field(config, key);
    if ((key->type == KEY_TEXT || key->type == KEY_PATH) && *(const char **)field) {
        *(const char **)field = arena_format(arena, "%s", *(const char **)field);
    } else if (key->type == KEY_SCHEDULE) {
        Schedule *schedule = field;
        schedule->steps = arena_copy(arena, schedule->steps, schedule->count, sizeof(Step));
    } else if (key->type == KEY_INTEGERS || key->type == KEY_PARTS) {
        IntegerList *list = key->type == KEY_PARTS ? &((Parts *)field)->numbers : field;
        if (list->items)
            list->items = arena_copy(arena, list->items, list->count, sizeof *list->items);
    } else if (key->type == KEY_REALS) {
        RealList *list = field;
        list->items = arena_copy(arena, list->items, list->count, sizeof *list->items);
    } else if (key->type == KEY_TEXTS || key->type == KEY_LEVELS) {
        adopt_texts(arena, field);
    } else if (key->type == KEY_INIT) {
        adopt_texts(arena, &((Init *)field)->paths);
    }
}
