/*
 * A checkpoint keeps part of a ledger. Fixed steps follow from the number of presentations, so only
 * the others are stored, each total under its own name. A file may lack any of them.
 */
#include <string.h>

#include "machine/ledger/charge.h"
#include "machine/ledger/eras.h"
#include "machine/ledger/samples.h"

typedef struct {
    Entry *entry;
    const char *step;
    TensorList *list;
} StoredStep;

/* Such a step can be charged again from the config, if a file lacks it. */
static bool follows_schedules(const PlanStep *step) {
    return step->when == WHEN_SCHEDULED || step->involvement;
}

static bool follows_events(const PlanStep *step) {
    return step->when == WHEN_LOGGED || step->grows;
}

static bool is_stored(const Ledger *ledger, const Entry *entry) {
    return !ledger->samples && (follows_events(entry->step) || follows_schedules(entry->step) ||
                                can_overlap(ledger, entry) || entry->eras);
}

/* Returns a name such as "propagate1": the phase, and how many of its steps come before. */
static const char *step_name(const Ledger *ledger, const Entry *entry, Arena *arena) {
    int earlier = 0;
    for (const Entry *other = ledger->entries; other < entry; other++)
        earlier += strcmp(other->step->phase, entry->step->phase) == 0;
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

static Tensor total_tensor(const StoredStep *stored, const char *of, const char *name,
                           Wide *total) {
    return (Tensor){.path = path_of(stored, of, name),
                    .unit = "low and high 64 bits",
                    .element = ELEMENT_INT64,
                    .rows = 1,
                    .columns = 2,
                    .get = get_total,
                    .put = put_total,
                    .owner = total};
}

static void list_total(const StoredStep *stored, const char *of, const char *name, Wide *total) {
    list_optional(stored, total_tensor(stored, of, name, total));
}

/* The step's other totals hold without this one. */
static void list_overlap(const StoredStep *stored) {
    Tensor tensor = total_tensor(stored, "", "cycles_in_other_rows", &stored->entry->overlapped);
    tensor.found = &stored->entry->found_overlapped;
    *tensor.found = true;
    tensor_add(stored->list, tensor);
}

static void list_per_link(const StoredStep *stored, const char *name, const char *unit,
                          int64_t *values) {
    const int32_t links = stored->entry->meter->pricer->totals->links;
    if (links > 0)
        list_optional(stored, counts_tensor(path_of(stored, "links", name), unit, links, values));
}

static void list_messages(const StoredStep *stored, const Fabric *fabric) {
    static const char *const names[][3] = {{"payload", "payload_bits", "payload_wire_bits"},
                                           {"address", "address_bits", "address_wire_bits"}};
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
        for (int level = 0; level < fabric->count; level++) {
            const char *name = fabric->levels[level].name;
            list_total(stored, names[part][1], name, &traffic->level_bits[level]);
            list_total(stored, names[part][2], name, &traffic->wire_bits[level]);
        }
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

static void list_entry(const StoredStep *stored, const Ledger *ledger) {
    Entry *entry = stored->entry;
    const PlanStep *step = entry->step;
    entry->found_count = 0;
    if (step->when == WHEN_SCHEDULED) {
        list_total(stored, "", "values", &entry->values);
        list_total(stored, "", "replaced_at", &entry->replaced_at);
    }
    if (can_overlap(ledger, entry))
        list_overlap(stored);
    if (nodes_vary(step)) {
        list_total(stored, "", "node_parts", &entry->varying.nodes);
        list_total(stored, "", "work_cycles", &entry->varying.work_cycles);
        list_total(stored, "", "added_cycles", &entry->varying.added_cycles);
    }
    if (entry->eras) {
        list_total(stored, "when_sound", "times", &entry->when_sound.times);
        list_total(stored, "when_sound", "cycles", &entry->when_sound.cycles);
        list_total(stored, "when_sound", "node_parts", &entry->when_sound.node_parts);
    }
    if (follows_events(step))
        list_total(stored, "", "unpriced_presentations", &entry->unpriced);
    if (entry->meter && entry->meter->pricer) {
        list_messages(stored, &ledger->fabric);
    } else if (entry->meter) {
        list_total(stored, "tasks", "all", &entry->tasks.all);
        list_total(stored, "tasks", "busiest", &entry->tasks.busiest);
        list_total(stored, "tasks", "most", &entry->tasks.most);
        list_total(stored, "tasks", "pn", &entry->tasks.pn);
    }
}

static void start_anew(const Ledger *ledger, Entry *entry) {
    entry->unpriced = ledger->so_far.presentations;
    entry->tasks = (Tasks){0};
    memset(&entry->varying, 0, sizeof entry->varying);
    if (!entry->meter || !entry->meter->pricer)
        return;
    entry->passage = (Passage){.is_bound = entry->passage.is_bound};
    link_totals_clear(entry->meter->pricer->totals);
}

void entry_forget_schedules(Entry *entry) {
    entry->values = entry->overlapped = 0;
    if (entry->step->involvement)
        memset(&entry->varying, 0, sizeof entry->varying);
}

/* Events are then taken to have hidden nothing, and a network to have had its present size. */
static void follow_schedules_anew(Ledger *ledger) {
    FOR_EACH_ENTRY(entry, ledger) {
        entry_forget_schedules(entry);
    }
    ledger_follow_schedules(ledger, (Range){0, ledger->so_far.presentations});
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
    if (ledger->samples) {
        samples_restore(ledger,
                        ledger->so_far.presentations); /* The next advance reports a failure. */
        return;
    }
    era_enter(ledger, ledger->so_far.presentations - 1);
    bool lacks_schedules = false;
    FOR_EACH_ENTRY(entry, ledger) {
        const bool is_lacking = memchr(entry->found, false, (size_t)entry->found_count) != NULL;
        lacks_schedules |= can_overlap(ledger, entry) && !entry->found_overlapped;
        if (follows_schedules(entry->step))
            lacks_schedules |= is_lacking;
        else if (is_lacking)
            start_anew(ledger, entry);
        count_messages(ledger, entry);
    }
    if (lacks_schedules)
        follow_schedules_anew(ledger);
}

void ledger_list_state(Ledger *ledger, TensorList *list) {
    FOR_EACH_ENTRY(entry, ledger) {
        const char *step = is_stored(ledger, entry) ? step_name(ledger, entry, list->arena) : NULL;
        if (step)
            list_entry(&(StoredStep){entry, step, list}, ledger);
    }
    if (ledger->samples)
        samples_list_state(ledger, list);
    tensor_add(list, counts_tensor("state/ledger/created", "nodes", 1, &ledger->so_far.nodes));
    tensor_add(list, (Tensor){.path = "state/ledger/last_change",
                              .unit = "presentation, and the peak watts before it",
                              .element = ELEMENT_DOUBLE,
                              .rows = 2,
                              .memory = &ledger->last_change,
                              .found = &ledger->has_last_change});
    Tensor presentations = counts_tensor("state/ledger/presentations", "presentations", 1, NULL);
    presentations.get = get_presentations;
    presentations.put = put_presentations;
    presentations.owner = ledger;
    tensor_add(list, presentations);
}
