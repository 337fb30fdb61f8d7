#include "data/roles.h"

#include <string.h>

#include "data/number.h"
#include "data/text_column.h"

typedef enum { ROLE_INPUT, ROLE_TEXT, ROLE_TARGET, ROLE_LABEL, ROLE_IGNORED } Role;

typedef struct {
    RawTable *table;
    const char **names; /* the source's, the training file's, or NULL */
    Dictionary exact, folded;
    int64_t *folded_columns;
    Role *roles;
    int64_t *targets;
    Arena arena;
} Chooser;

static ColumnKind kind_of(const Heading *heading, int64_t column) {
    return heading->kinds ? heading->kinds[column] : COLUMN_NUMBERS;
}

/* CSV output puts an apostrophe before a name that a spreadsheet would take for a formula. */
static Span unguarded(Span name) {
    return name.length > 1 && *name.text == '\'' ? (Span){name.text + 1, name.length - 1} : name;
}

bool name_matches(Span cell, const char *name) {
    return span_is(cell, name) || span_is(unguarded(cell), name);
}

/* A heading's names are distinct, so the exact dictionary numbers them as columns. */
static Status index_names(Chooser *chooser) {
    const int64_t count = chooser->names ? chooser->table->heading.count : 0;
    TRY(ARENA_NEW(&chooser->arena, chooser->folded_columns, count));
    for (int64_t column = 0; column < count; column++) {
        const Span name = span_of(chooser->names[column]);
        int32_t number;
        TRY(dictionary_add(&chooser->exact, name, &chooser->arena, &number));
        TRY(dictionary_add(&chooser->folded, unguarded(name), &chooser->arena, &number));
        chooser->folded_columns[number] = column;
    }
    return PNSIM_OK;
}

static int64_t column_named(const Chooser *chooser, const char *name) {
    const int32_t exact = dictionary_find(&chooser->exact, span_of(name));
    const int32_t folded = dictionary_find(&chooser->folded, span_of(name));
    return exact >= 0 ? exact : folded >= 0 ? chooser->folded_columns[folded] : NO_COLUMN;
}

static Status refuse_name(const Chooser *chooser, const char *name, const char *wanted_by) {
    const RawTable *table = chooser->table;
    if (!chooser->names || span_to_count(span_of(name)) >= 0)
        return INVALID("%s: has no column \"%s\" for %s; its columns are numbered 1 to %ld",
                       table->request.name, name, wanted_by, table->heading.count);
    const char *nearest = NULL;
    for (int64_t column = 0; column < table->heading.count; column++)
        nearest = text_nearer(name, nearest, chooser->names[column]);
    return INVALID("%s: has no column \"%s\" for %s; the nearest is \"%s\"", table->request.name,
                   name, wanted_by, nearest);
}

/* ---- By the config's keys ---- */

static void give_role(Chooser *chooser, int64_t column, Role role) {
    chooser->roles[column] = role;
    if (role == ROLE_LABEL)
        chooser->table->label_column = column;
    if (role == ROLE_TARGET)
        chooser->targets[chooser->table->targets++] = column;
}

/* Files after the training file may lack a column; their count of inputs is checked instead. */
static Status claim(Chooser *chooser, TextList names, Role role, const char *key) {
    const RawTable *table = chooser->table;
    for (int64_t i = 0; i < names.count; i++) {
        int64_t column = column_named(chooser, names.items[i]);
        if (column == NO_COLUMN)
            column = span_to_count(span_of(names.items[i])) - 1;
        if (column < 0 || column >= table->heading.count) {
            if (!table->request.trained)
                return refuse_name(chooser, names.items[i], key);
        } else if (chooser->roles[column] != ROLE_INPUT) {
            return TABLE_INVALID(
                table, 0, column,
                "is named twice in data.label, data.targets, data.text and data.ignore");
        } else {
            give_role(chooser, column, role);
        }
    }
    return PNSIM_OK;
}

static void claim_by_format(Chooser *chooser) {
    RawTable *table = chooser->table;
    const Heading *heading = &table->heading;
    const bool wants_targets = table->targets == 0 && !table->request.keys->label;
    for (int64_t column = heading->targets.first; column < range_end(heading->targets); column++)
        if (chooser->roles[column] == ROLE_INPUT)
            give_role(chooser, column, wants_targets ? ROLE_TARGET : ROLE_IGNORED);
    if (heading->label && chooser->roles[heading->label - 1] == ROLE_INPUT)
        give_role(chooser, heading->label - 1,
                  table->label_column == NO_COLUMN ? ROLE_LABEL : ROLE_IGNORED);
}

static bool is_unclaimed_text(const Chooser *chooser, int64_t column) {
    const ColumnKind kind = kind_of(&chooser->table->heading, column);
    return chooser->roles[column] == ROLE_INPUT && (kind == COLUMN_TEXT || kind == COLUMN_NOMINAL);
}

/* Where nothing says what is to be learned, the label is the format's usual one, or a lone text. */
static Status guess_label(Chooser *chooser) {
    RawTable *table = chooser->table;
    const Request *request = &table->request;
    if (table->label_column != NO_COLUMN || request->labels || table->heading.label ||
        request->want == WANT_INPUTS)
        return PNSIM_OK;
    const int64_t usual = table->heading.usual_label - 1;
    int64_t label = NO_COLUMN, candidates = 0;
    for (int64_t column = 0; column < table->heading.count; column++)
        if (is_unclaimed_text(chooser, column)) {
            label = column;
            candidates++;
        }
    if (candidates > 1 && label != usual && request->trained)
        return PNSIM_OK;
    if (candidates > 1 && label != usual)
        return TABLE_INVALID(table, 0, label,
                             "holds text, as %ld other column%s; name the class column in "
                             "data.label%s",
                             candidates - 1, candidates == 2 ? " does" : "s do",
                             request->want == WANT_ANY_LABELS ? ", or the inputs in data.text"
                                                              : "");
    if (label == NO_COLUMN)
        return PNSIM_OK;
    give_role(chooser, label, ROLE_LABEL);
    if (!request->trained)
        notice("%s: %s holds text, and is taken as the label", request->name,
               raw_table_place(table, label, (char[PLACE_BYTES]){0}));
    return PNSIM_OK;
}

/* The columns that nothing has claimed are inputs, but only training makes inputs of text. */
static Status take_the_rest(Chooser *chooser) {
    RawTable *table = chooser->table;
    const Request *request = &table->request;
    const bool takes_text = !request->trained && !request->leaves_text_out;
    for (int64_t column = 0; column < table->heading.count; column++) {
        const ColumnKind kind = kind_of(&table->heading, column);
        const Role role = chooser->roles[column];
        const bool is_text =
            role == ROLE_TEXT || (takes_text && is_unclaimed_text(chooser, column));
        if (is_text)
            TRY(text_column_declare(table, column, role == ROLE_TEXT || kind == COLUMN_NOMINAL));
        if (is_text || (role == ROLE_INPUT && kind == COLUMN_NUMBERS))
            table->columns[table->inputs++] = column;
        else if (role == ROLE_INPUT && kind == COLUMN_ROW_NAMES)
            notice("%s: the unnamed first column is left out, as row names", request->name);
    }
    return PNSIM_OK;
}

/* ---- By the columns that training saw ---- */

static int64_t count_trained_columns(const Columns *trained) {
    int64_t count = 0;
    for (int64_t input = 0; input < trained->count; count++)
        input = range_end(inputs_of_column(trained, input));
    return count;
}

static Status take_trained(Chooser *chooser, const Columns *trained, Range inputs, int64_t column) {
    RawTable *table = chooser->table;
    const char **values = trained->origins.values;
    chooser->roles[column] = ROLE_IGNORED;
    table->columns[raw_table_width(table)] = column;
    return values && *values[inputs.first] ? text_column_expect(table, column, inputs) : PNSIM_OK;
}

static Status find_each(Chooser *chooser, const Columns *wanted, int64_t *count) {
    for (Range inputs = {0}; range_end(inputs) < wanted->count; ++*count) {
        inputs = inputs_of_column(wanted, range_end(inputs));
        const char *name = column_names_of(wanted)[inputs.first];
        const int64_t column = column_named(chooser, name);
        if (column == NO_COLUMN || chooser->roles[column] != ROLE_INPUT)
            return refuse_name(chooser, name, "the network");
        TRY(take_trained(chooser, wanted, inputs, column));
    }
    return PNSIM_OK;
}

/* Without names, text is found where training had it, unless the file holds only the inputs. */
static Status place_each(Chooser *chooser, bool only_inputs) {
    RawTable *table = chooser->table;
    const Columns *wanted = &table->request.trained->inputs;
    for (Range inputs = {0}; range_end(inputs) < wanted->count; table->inputs++) {
        inputs = inputs_of_column(wanted, range_end(inputs));
        const int64_t column = only_inputs ? table->inputs : wanted->origins.columns[inputs.first];
        if (column < 0 || column >= table->heading.count || chooser->roles[column] != ROLE_INPUT)
            return INVALID("%s: has %ld columns; without names, it needs only the %ld columns of "
                           "inputs, or all columns of the training file",
                           table->request.name, table->heading.count,
                           count_trained_columns(wanted));
        TRY(take_trained(chooser, wanted, inputs, column));
    }
    return PNSIM_OK;
}

static Status choose_by_names(Chooser *chooser) {
    RawTable *table = chooser->table;
    const RawTable *training = table->request.training;
    TRY(find_each(chooser, &table->request.trained->inputs, &table->inputs));
    if (training && training->targets > 0)
        TRY(find_each(chooser, &table->request.trained->targets, &table->targets));
    if (training && training->label_column != NO_COLUMN)
        table->label_column =
            column_named(chooser, training->heading.names[training->label_column]);
    return PNSIM_OK;
}

static bool holds_only_inputs(const RawTable *table) {
    const Schema *trained = table->request.trained;
    if (!trained || table->request.want > WANT_ANY_LABELS)
        return false;
    if (trained->inputs.origins.values)
        return table->heading.count == count_trained_columns(&trained->inputs);
    int64_t numbers = 0;
    for (int64_t column = 0; column < table->heading.count; column++)
        numbers += kind_of(&table->heading, column) == COLUMN_NUMBERS;
    return numbers == trained->inputs.count;
}

static Status choose_by_keys(Chooser *chooser) {
    RawTable *table = chooser->table;
    const Request *request = &table->request;
    const DataConfig *keys = request->keys;
    const bool only_inputs = holds_only_inputs(table);
    if (!only_inputs) {
        const char *label = keys->label;
        TRY(claim(chooser, (TextList){&label, label != NULL}, ROLE_LABEL, "data.label"));
        TRY(claim(chooser, keys->targets, ROLE_TARGET, "data.targets"));
        TRY(claim(chooser, keys->ignore, ROLE_IGNORED, "data.ignore"));
        TRY(claim(chooser, request->trained ? (TextList){0} : keys->text, ROLE_TEXT, "data.text"));
        claim_by_format(chooser);
    }
    const int64_t targets = request->want == WANT_TARGETS ? table->targets : 0;
    const bool has_origins = request->trained && request->trained->inputs.origins.values;
    table->targets = 0; /* they follow the inputs */
    if (has_origins)
        TRY(place_each(chooser, only_inputs));
    if (targets == 0)
        TRY(guess_label(chooser));
    if (!has_origins)
        TRY(take_the_rest(chooser));
    table->targets = targets;
    memcpy(table->columns + table->inputs, chooser->targets,
           (size_t)targets * sizeof *table->columns);
    return PNSIM_OK;
}

/* ---- Either way ---- */

static Status check_choice(const RawTable *table) {
    const Request *request = &table->request;
    const RawTable *training = request->training;
    if (request->trained && table->inputs != count_trained_columns(&request->trained->inputs))
        return INVALID("%s: has %ld columns of inputs, but the network takes %ld%s", request->name,
                       table->inputs, request->trained->inputs.count,
                       request->trained->inputs.names ? "; with a header, they are matched by name"
                                                      : "");
    if (training && table->targets != training->targets)
        return INVALID("%s: has %ld columns of targets, but %s has %ld", request->name,
                       table->targets, training->request.name, training->targets);
    if (table->inputs == 0)
        return INVALID("%s: has no column of numbers left for inputs", request->name);
    if (request->want <= WANT_ANY_LABELS || request->labels || table->targets > 0 ||
        table->label_column != NO_COLUMN)
        return PNSIM_OK;
    if (training)
        return INVALID("%s: has no labels; give it the class column that %s has, or set %s",
                       request->name, training->request.name, request->label_file_key);
    return INVALID(
        "%s: has no labels; name the class column in data.label, or set %s", request->name,
        request->want == WANT_TARGETS ? "data.targets or data.label_file" : "data.label_file");
}

static Status choose(Chooser *chooser) {
    RawTable *table = chooser->table;
    const Request *request = &table->request;
    const int64_t count = table->heading.count;
    TRY(ARENA_NEW(&table->arena, table->columns, count));
    TRY(ARENA_NEW(&chooser->arena, chooser->roles, count));
    TRY(ARENA_NEW(&chooser->arena, chooser->targets, count));
    if (!chooser->names && request->training && request->training->heading.count == count)
        chooser->names = request->training->heading.names;
    TRY(index_names(chooser));
    const bool by_names = chooser->names && request->trained && request->trained->inputs.names;
    TRY(by_names ? choose_by_names(chooser) : choose_by_keys(chooser));
    if (request->want == WANT_INPUTS || request->labels)
        table->label_column = NO_COLUMN;
    return check_choice(table);
}

Status roles_assign(RawTable *table) {
    const Heading *heading = &table->heading;
    if (table->request.want == WANT_ONLY_LABELS) {
        table->label_column = kind_of(heading, 0) == COLUMN_ROW_NAMES;
        if (heading->count != table->label_column + 1)
            return INVALID("%s: has %ld columns, but a label file has one", table->request.name,
                           heading->count);
        return PNSIM_OK;
    }
    table->label_column = NO_COLUMN;
    Chooser chooser = {.table = table, .names = heading->names, .folded.ignores_case = true};
    const Status status = choose(&chooser);
    arena_free(&chooser.arena);
    return status;
}
