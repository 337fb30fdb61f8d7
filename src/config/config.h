/* A config holds the settings of one simulation, typed, with the place that each came from. */
#ifndef CONFIG_CONFIG_H
#define CONFIG_CONFIG_H

#include "base/arena.h"
#include "config/sections/backprop.h"
#include "config/sections/category.h"
#include "config/sections/data.h"
#include "config/sections/faults.h"
#include "config/sections/kohonen.h"
#include "config/sections/machine.h"
#include "kernels/isa.h"

typedef enum { MODEL_KOHONEN, MODEL_BACKPROP, MODEL_CATEGORY } ModelChoice;
typedef enum { TRANSPORT_AUTO, TRANSPORT_FAITHFUL, TRANSPORT_COLLECTIVE } TransportChoice;

typedef struct {
    double checkpoint_seconds;
    int64_t trace_every, evaluate_every, snapshot_every, sample_rows;
    IntegerList snapshots;
    bool winners;
} RecordConfig;

typedef struct {
    TransportChoice transport;
    Isa isa;
} HostConfig;

typedef struct PnsimConfig {
    ModelChoice model;
    int64_t seed, presentations;
    DataConfig data;
    KohonenConfig kohonen;
    BackpropConfig backprop;
    CategoryConfig category;
    MachineConfig machine;
    FaultsConfig faults;
    RecordConfig record;
    HostConfig host;

    const char **places; /* per key: "file:line", "--set", or NULL while unset */
    TextList files;      /* that it was read from */
    Arena arena;

    /* A design's machine draws these from the keys, if any part dies. A copy has neither. */
    struct Faults *drawn_faults;
    const struct Living *living; /* NULL unless nodes are placed on the living PNs alone */
} Config;

/* Every key starts at its default. */
Status config_create(Config **config);
Status config_copy(const Config *original, Config **copy);
void config_destroy(Config *config);

/* Reads the text that the result file at `path` holds. Messages name that file. */
Status config_create_stored(const char *path, const char *yaml, Config **config);

/* Adds to `files`. */
Status config_note_file(Config *config, const char *path);

/* Gives a key, by its number, the value and the place that it has in `other`; but not one whose
 * rival is set. */
Status config_take(Config *config, const Config *other, int index);

/* Later values replace earlier ones. */
Status config_read_file(Config *config, const char *path);
Status config_read_text(Config *config, const char *name, const char *text);
Status config_assign(Config *config, const char *place, const char *key, const char *yaml);

/* This is key_named, but it also knows the levels by name, as in machine.levels.board.latency. */
Status config_find_key(const Config *config, const char *name, int *index);

/* Lays the machine preset beneath the values, once all are in, and checks that they agree. */
Status config_complete(Config *config);

/* Makes ramps without `over` last the whole run, once `presentations` is known. */
void config_close_ramps(Config *config);

/* Below, `field` is the address of a key's field, such as &config->kohonen.rate. */

/* Says whether the key has been given a value, or derived one. Defaults do not count. */
bool config_is_set(const Config *config, const void *field);
bool config_is_derived(const Config *config, const void *field);

/* Gives an unset key a value that follows from the data or from other keys. */
#define CONFIG_DERIVE(config, field, ...)           \
    do {                                            \
        if (config_claim(config, &(config)->field)) \
            (config)->field = (__VA_ARGS__);        \
    } while (0)
bool config_claim(Config *config, const void *field);

/* Refuses a value, as "file:line: key: cause". */
#define CONFIG_INVALID(config, field, ...) (config_blame(config, field, __VA_ARGS__), PNSIM_INVALID)
void config_blame(const Config *config, const void *field, const char *format, ...) PRINTF_LIKE(3);

/* Returns a key's name, with its level's name in it where machine.levels gives one. */
const char *config_key_name(const Config *config, const Key *key, char name[MESSAGE_BYTES]);

/* Returns the word that a choice is set to. */
const char *config_word(const Config *config, const void *field);

/* Returns a key's value as YAML, or NULL where it has none or belongs to another model. */
const char *config_value(const Config *config, const Key *key, Arena *arena);

/* Does the same, whichever model the key belongs to. */
const char *config_text(const Config *config, const Key *key, Arena *arena);

/* Writes the keys that are set and that hold for every launch, as YAML. */
Status config_given_to_yaml(const Config *config, Arena *arena, const char **yaml);

/* Writes the whole config as YAML that reads back the same from any folder. */
Status config_to_yaml(const Config *config, Arena *arena, const char **yaml);

/* Returns the model's key for its number of replicas, or a plain 1 for a category network. */
static inline const int64_t *config_replicas(const Config *config) {
    static const int64_t one = 1;
    return config->model == MODEL_BACKPROP  ? &config->backprop.replicas
           : config->model == MODEL_KOHONEN ? &config->kohonen.replicas
                                            : &one;
}

/* Only a map searches, and only back propagation has a choice of all-reduce. */
static inline const ChoiceList *config_searches(const Config *config) {
    return &config->kohonen.winner;
}

static inline AllReduce config_all_reduce(const Config *config) {
    return config->model == MODEL_BACKPROP ? config->backprop.all_reduce : ALL_REDUCE_RING;
}

/* Counts the PNs that hold one copy of the network. */
static inline int64_t config_replica_pns(const Config *config) {
    return config->machine.pns / *config_replicas(config);
}

/* Says whether a key bears on this config's model, or is of a level that its machine has. */
bool config_uses(const Config *config, const Key *key);

/* Says whether a key's value is the path of a file, or a list of such. */
bool config_names_files(const Config *config, const Key *key);

/* Says whether two configs give a key the same value, as config_value has it. */
bool config_agree(const Config *a, const Config *b, const Key *key, Arena *scratch);

/* Returns the first key that differs and whose effect is at least as deep as `effect`, or NULL. */
const Key *config_difference(const Config *a, const Config *b, Effect effect, Arena *scratch);

#endif
