/*
 * What a checkpoint keeps of a ledger. Fixed steps follow from the number of presentations, so only
 * the others are stored, each total under its own name. A file may lack any of them.
 */
#include <string.h>

#include "machine/ledger/account.h"

typedef struct {
    Entry *entry;
    const char *step;
    TensorList *list;
} StoredStep;

static bool is_stored(const PlanStep *step) {
    return step->when == WHEN_LOGGED || step->when == WHEN_SCHEDULED || step->grows;
}

/* As "propagate1": the phase, and how many stored steps of that phase come before. */
static const char *step_name(const Ledger *ledger, const Entry *entry, Arena *arena) {
    int earlier = 0;
    for (const Entry *other = ledger->entries; other < entry; other++)
        earlier += is_stored(other->step) && strcmp(other->step->phase, entry->step->phase) == 0;
    return arena_format(arena, "state/ledger/%s%d", entry->step->phase, earlier);
}

static void get_total(const Tensor *tensor, Range rows, void *values) {
    (void)rows;
    const Wide total = *(const Wide *)tensor->owner;
    memcpy(values, (int64_t[]){(int64_t)total, (int64_t)(total >> 64)}, sizeof total);
}

static void put_total(const Tensor *tensor, Range rows, const void *values) {
    (void)rows;
    const int64_t *halves = values;
    *(Wide *)tensor->owner = halves[1] * ((Wide)1 << 64) + (uint64_t)halves[0];
}

static void list_optional(const StoredStep *stored, Tensor tensor) {
    tensor.found = &stored->entry->found[stored->entry->found_count++];
    *tensor.found = true;
    tensor_add(stored->list, tensor);
}

static const char *path_of(const StoredStep *stored, const char *of, const char *name) {
    return arena_format(stored->list->arena, "%s/%s%s%s", stored->step, of, *of ? "." : "", name);
}

static void list_total(const StoredStep *stored, const char *of, const char *name, Wide *total) {
    list_optional(stored, (Tensor){.path = path_of(stored, of, name),
                                   .unit = "low and high 64 bits",
                                   .element = ELEMENT_INT64,
                                   .rows = 1,
                                   .columns = 2,
                                   .get = get_total,
                                   .put = put_total,
                                   .owner = total});
}

static void list_per_link(const StoredStep *stored, const char *name, const char *unit,
                          int64_t *values) {
    const int32_t links = stored->entry->meter->pricer->totals->links;
    if (links > 0)
        list_optional(stored, counts_tensor(path_of(stored, "links", name), unit, links, values));
}

static void list_messages(const StoredStep *stored, const Fabric *fabric) {
    static const char *const names[][2] = {{"payload", "payload_bits"},
                                           {"address", "address_bits"}};
    static const char *const differences = "less that of the link before";
    const Meter *meter = stored->entry->meter;
    Passage *passage = &stored->entry->passage;
    for (int part = 0; part < PARTS && meter->sent[part]; part++) {
        Traffic *traffic = &passage->traffic[part];
        const char *path =
            arena_format(stored->list->arena, "state/ledger/%s%d",
                         part == PAYLOAD ? "sent" : "addressed", meter->step->stream);
        list_optional(stored, counts_tensor(path, "messages", fabric->pns, meter->sent[part]));
        list_total(stored, names[part][0], "busiest_bits", &traffic->busiest_bits);
        for (int level = 0; level < fabric->count; level++)
            list_total(stored, names[part][1], fabric->levels[level].name,
                       &traffic->level_bits[level]);
        list_per_link(stored, names[part][1], differences, meter->pricer->totals->bits[part]);
    }
    list_per_link(stored, "flits", differences, meter->pricer->totals->flits);
    list_per_link(stored, "queues", "flits", meter->pricer->totals->queues);
    for (int level = 0; level < fabric->count; level++)
        list_total(stored, "deepest", fabric->levels[level].name, &passage->deepest[level]);
    list_total(stored, "", "cycles", &passage->cycles);
    list_total(stored, "", "busy", &passage->busy);
    list_total(stored, "", "slowest", &passage->slowest);
    list_total(stored, "", "bottleneck", &passage->bottleneck);
}

static void list_entry(const StoredStep *stored, const Fabric *fabric) {
    Entry *entry = stored->entry;
    entry->found_count = 0;
    if (entry->step->when == WHEN_SCHEDULED) {
        list_total(stored, "", "values", &entry->values);
        return;
    }
    list_total(stored, "", "unpriced_presentations", &entry->unpriced);
    if (entry->meter && entry->meter->pricer) {
        list_messages(stored, fabric);
        return;
    }
    list_total(stored, "tasks", "all", &entry->tasks.all);
    list_total(stored, "tasks", "busiest", &entry->tasks.busiest);
    if (entry->step->grows) {
        list_total(stored, "", "grown_cycles", &entry->grown_cycles);
    } else {
        list_total(stored, "tasks", "most", &entry->tasks.most);
        list_total(stored, "tasks", "pn", &entry->tasks.pn);
    }
}

static void start_anew(const Ledger *ledger, Entry *entry) {
    const int64_t presentations = ledger->so_far.presentations;
    entry->values = step_times(entry->step, (Range){0, presentations});
    if (entry->step->when == WHEN_SCHEDULED)
        return;
    entry->unpriced = presentations;
    entry->tasks = (Tasks){0};
    entry->grown_cycles = 0;
    if (!entry->meter || !entry->meter->pricer)
        return;
    entry->passage = (Passage){.is_bound = entry->passage.is_bound};
    link_totals_clear(entry->meter->pricer->totals);
}

/* The counts of messages do not depend on how they were priced, so they outlast the price. */
static void count_messages(const Ledger *ledger, Entry *entry) {
    for (int part = 0; entry->meter && part < PARTS && entry->meter->sent[part]; part++) {
        const Transfer *transfer = &entry->step->transfer;
        const int bits = part == PAYLOAD ? transfer->bits : ledger->fabric.address_bits;
        for (int64_t pn = 0; pn < ledger->fabric.pns; pn++)
            traffic_count(&entry->passage.traffic[part], entry->meter->sent[part][pn], bits);
    }
}

static void get_presentations(const Tensor *tensor, Range rows, void *values) {
    (void)rows;
    *(int64_t *)values = ((const Ledger *)tensor->owner)->so_far.presentations;
}

/* Listed last, so that it can make up for what the file did not hold. */
static void put_presentations(const Tensor *tensor, Range rows, const void *values) {
    (void)rows;
    Ledger *ledger = tensor->owner;
    ledger->so_far.presentations = clamp64(*(const int64_t *)values, 0, MOST_PRESENTATIONS);
    FOR_EACH_ENTRY(entry, ledger) {
        if (memchr(entry->found, false, (size_t)entry->found_count))
            start_anew(ledger, entry);
        count_messages(ledger, entry);
    }
}

void ledger_list_state(Ledger *ledger, TensorList *list) {
    FOR_EACH_ENTRY(entry, ledger) {
        const char *step = is_stored(entry->step) ? step_name(ledger, entry, list->arena) : NULL;
        if (step)
            list_entry(&(StoredStep){entry, step, list}, &ledger->fabric);
    }
    tensor_add(list, counts_tensor("state/ledger/created", "nodes", 1, &ledger->so_far.nodes));
    Tensor presentations = counts_tensor("state/ledger/presentations", "presentations", 1, NULL);
    presentations.get = get_presentations;
    presentations.put = put_presentations;
    presentations.owner = ledger;
    tensor_add(list, presentations);
}
