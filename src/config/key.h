/* One table of keys drives parsing, checking, `pnsim keys` and provenance. */
#ifndef CONFIG_KEY_H
#define CONFIG_KEY_H

#include <stddef.h>
#include <string.h>

#include "base/format.h"
#include "base/schedule.h"
#include "base/status.h"
#include "base/text.h"

typedef struct {
    const int64_t *items;
    int64_t count;
} IntegerList;

typedef struct {
    const double *items;
    int64_t count;
} RealList;

/* These are a share of some parts, or those with these numbers. */
typedef struct {
    double share;
    IntegerList numbers;
} Parts;

enum { MOST_LEVELS = 16 };

/* It holds one choice, or one for each level. */
typedef struct {
    int count, items[MOST_LEVELS];
} ChoiceList;

typedef enum { INIT_RANDOM, INIT_PCA, INIT_CONSTANT, INIT_FILES } InitKind;

typedef struct {
    InitKind kind;
    double constant;
    TextList paths;
} Init;

/* Each type names the C type of its field. */
typedef enum {
    KEY_INTEGER,  /* int64_t; the i-th of `words` is stored as -1 - i */
    KEY_REAL,     /* double; likewise */
    KEY_BOOLEAN,  /* bool */
    KEY_CHOICE,   /* an enum in the order of `words` */
    KEY_CHOICES,  /* ChoiceList */
    KEY_TEXT,     /* const char * */
    KEY_PATH,     /* const char *, joined to its config's folder unless it is one of `words` */
    KEY_FORMAT,   /* Format */
    KEY_SCHEDULE, /* Schedule */
    KEY_INTEGERS, /* IntegerList */
    KEY_REALS,    /* RealList */
    KEY_PARTS,    /* Parts */
    KEY_TEXTS,    /* TextList */
    KEY_INIT,     /* Init; `words` holds pca if the model offers it */
    KEY_LEVELS,   /* TextList, of the names; the rest of each level has keys of its own */
} KeyType;

/* An effect is the most that a key can change. */
typedef enum { CHANGES_LEARNING, CHANGES_PRICE, CHANGES_HOST } Effect;

/* A need is what other keys must say for a key to have any effect. needs.c tests each. */
typedef enum {
    NEED_NOTHING,
    NEED_GENERATED_SOURCE,
    NEED_ANY_DIMS,
    NEED_EPOCHS,
    NEED_DATA_FILE,
    NEED_VALIDATION_SHARE,
    NEED_CHECKS,
    NEED_MAP,
    NEED_SHIFT_RULE,
    NEED_RADIUS_RULE,
    NEED_ONLINE_RADIUS_RULE,
    NEED_BATCH_TRAINING,
    NEED_SHORTLIST,
    NEED_EUCLIDEAN_METRIC,
    NEED_GRID_SEARCH,
    NEED_THRESHOLD_RULE,
    NEED_REPLICAS,
    NEED_ANY_REPLICAS,
    NEED_SIGN_GRADIENT,
    NEED_THRESHOLD_GRADIENT,
    NEED_TOP_K_GRADIENT,
    NEED_GROUPS_OF_ROWS,
    NEED_RANDOM_INIT,
    NEED_NORMALIZED_INPUTS,
    NEED_FIXED_POINT,
    NEED_FLOAT,
    NEED_ROOT_FORM,
    NEED_PACKET_TIMING,
    NEED_TRACE,
    NEED_MEMORY_BY_SIZE,
    NEED_SLOW_CELLS,
    NEED_MESH,
    NEED_FAT_TREE,
    NEED_LIMITED_WIDTH,
    NEED_LIMITED_BUFFER,
    NEED_SEVERAL_CHIPS,
    NEED_DEAD_PARTS,
    NEED_FAULTS,
    NEED_WEIGHT_MESSAGES,
} Need;

typedef struct {
    const char *name;
    size_t offset; /* of its field in Config */
    KeyType type;
    Effect effect;
    const char *fallback; /* the default, as YAML */
    const char *derived;  /* in words, what happens while it is unset; the manual prefers this */
    double least, most;   /* of each number in the value, inclusive */
    const char *const *words;
    bool is_measured;  /* its default is that of the built-in technology file */
    bool live;         /* may change in the middle of a run */
    bool per_launch;   /* may change when a run resumes */
    bool is_target;    /* a quality at which the run stops; its last name is a metric's */
    bool takes_share;  /* a number may be a percentage; a path, a share of the training rows */
    const char *rival; /* a key that says the same in other units, and that this one replaces */
    int level;         /* the place in machine.levels that it belongs to, from 1; or 0 */
    const char *field; /* its name within that level */
    Need need;
    const char *meaning;
} Key;

typedef struct {
    Key key;
    const char *off_chip; /* the default above the first level, where it differs */
} LevelKey;

/* A key is named after its field, so the two cannot drift apart. */
#define KEY(field, key_type, key_effect) \
    .name = #field, .offset = offsetof(Config, field), .type = (key_type), .effect = (key_effect)
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define MOST_PRESENTATIONS 1e15

enum { RAMP_OPEN = -1 }; /* a ramp's `over`, until the number of presentations is known */

/* Each section of the table has a file, and ends with a NULL name. */
extern const Key run_keys[], data_keys[], kohonen_keys[], backprop_keys[], category_keys[],
    machine_keys[], fault_keys[], host_keys[];

extern const LevelKey level_keys[];

extern const char *const rounding_words[];

/* Keys are numbered in the order of the manual. Past the last, this returns NULL. */
const Key *key_at(int index);
int key_count(void);

/* Those that the manual lists come first. It gives the keys of only two levels. */
int key_listed_count(void);

/* Returns the key's number, or -1. */
int key_named(const char *name);

/* Returns the number of a level's key, or -1. Levels are counted from 0. */
int key_of_level(int level, const char *field);

int key_rival(const Key *key);

/* Says whether the key lies in `section`, such as "machine.on_chip". */
bool key_within(const Key *key, const char *section);

/* Says whether the value of a path key names a file, and not one of its words or a share. */
bool key_path_is_file(const Key *key, const char *path);

/* Reads "0.1" or "10%". */
bool text_to_share(const char *text, double *share);

/* Says in words what a key accepts, such as "a whole number from 1 to 16". */
const char *key_accepts(const Key *key, char text[MESSAGE_BYTES]);

/* Such a path names no file, but rows that a program provides. */
static inline bool path_is_in_memory(const char *path) {
    return strncmp(path, "memory:", strlen("memory:")) == 0;
}

#endif
