/*
 * What a checkpoint keeps of a ledger. Fixed steps follow from the number of presentations, so only
 * the others are stored, each total under its own name. A file may lack any of them.
 */
#include <string.h>

#include "machine/ledger/account.h"

static bool is_stored(const PlanStep *step) {
    return step_depends_on_data(step) || step->when == WHEN_SCHEDULED;
}

/* As "propagate1": the phase, and how many stored steps of that phase come before. */
static const char *step_name(const Ledger *ledger, const Entry *entry, Arena *arena) {
    int earlier = 0;
    for (const Entry *other = ledger->entries; other < entry; other++)
        earlier += is_stored(other->step) && strcmp(other->step->phase, entry->step->phase) == 0;
    return arena_format(arena, "%s%d", entry->step->phase, earlier);
}

static void get_total(const Tensor *tensor, Range rows, void *values) {
    (void)rows;
    const Wide total = *(const Wide *)tensor->owner;
    memcpy(values, (int64_t[]){(int64_t)total, (int64_t)(total >> 64)}, sizeof total);
}

static void put_total(const Tensor *tensor, Range rows, const void *values) {
    (void)rows;
    const uint64_t *halves = values;
    *(Wide *)tensor->owner = (Wide)(halves[1] & INT64_MAX) << 64 | halves[0];
}

static void list_optional(Entry *entry, int *listed, Tensor tensor, TensorList *list) {
    tensor.found = &entry->found[(*listed)++];
    *tensor.found = true;
    tensor_add(list, tensor);
}

static void list_entry(Ledger *ledger, Entry *entry, TensorList *list) {
    Bill *bill = &entry->bill;
    const struct {
        const char *name;
        Wide *total;
    } totals[] = {{"times", &bill->times},
                  {"tasks", &bill->tasks},
                  {"messages", &bill->messages},
                  {"on_chip_hops", &bill->hops[ON_CHIP]},
                  {"off_chip_hops", &bill->hops[OFF_CHIP]},
                  {"busiest", &bill->busiest},
                  {"cycles", &bill->cycles},
                  {"work_cycles", &bill->work_cycles},
                  {"transfer_cycles", &bill->transfer_cycles},
                  {"unpriced_presentations", &entry->unpriced}};
    Arena *arena = list->arena;
    const char *step = step_name(ledger, entry, arena);
    entry->found_count = 0;
    for (int index = 0; step && index < COUNT_OF(totals); index++)
        list_optional(
            entry, &entry->found_count,
            (Tensor){.path = arena_format(arena, "state/ledger/%s/%s", step, totals[index].name),
                     .unit = "low and high 64 bits",
                     .element = ELEMENT_INT64,
                     .rows = 1,
                     .columns = 2,
                     .get = get_total,
                     .put = put_total,
                     .owner = totals[index].total},
            list);
    const Meter *meter = entry->meter;
    const int stream = entry->step->stream;
    const int64_t links = ledger->fabric.links[OFF_CHIP];
    if (meter && meter->sent)
        list_optional(entry, &entry->found_count,
                      counts_tensor(arena_format(arena, "state/ledger/sent%d", stream), "messages",
                                    ledger->fabric.pns, meter->sent),
                      list);
    if (meter && meter->carried && links > 0)
        list_optional(entry, &entry->found_count,
                      counts_tensor(arena_format(arena, "state/ledger/links%d", stream), "messages",
                                    links, meter->carried),
                      list);
}

static bool was_found(const Entry *entry) {
    return is_stored(entry->step) && !memchr(entry->found, false, (size_t)entry->found_count);
}

/* The counts of messages do not depend on how they were priced, so they outlast the price. */
static void start_anew(const Ledger *ledger, Entry *entry) {
    entry->bill = (Bill){0};
    entry->unpriced = ledger->so_far.presentations;
    for (int64_t pn = 0; entry->meter && entry->meter->sent && pn < ledger->fabric.pns; pn++)
        entry->bill.messages += entry->meter->sent[pn];
}

static void get_presentations(const Tensor *tensor, Range rows, void *values) {
    (void)rows;
    *(int64_t *)values = ((const Ledger *)tensor->owner)->so_far.presentations;
}

/* Listed last, so that it can charge for all that the file did not hold. */
static void put_presentations(const Tensor *tensor, Range rows, const void *values) {
    (void)rows;
    Ledger *ledger = tensor->owner;
    ledger->so_far.presentations = clamp64(*(const int64_t *)values, 0, MOST_PRESENTATIONS);
    FOR_EACH_ENTRY(entry, ledger) {
        if (was_found(entry) || entry->step->when == WHEN_RESET)
            continue;
        entry->bill = (Bill){0};
        if (step_depends_on_data(entry->step))
            start_anew(ledger, entry);
        entry_charge_fixed(ledger, entry, (Range){0, ledger->so_far.presentations},
                           entry->step->grows ? 0 : 1);
        if (entry->step->when == WHEN_CREATED) {
            entry_charge(entry, ledger->so_far.nodes, (Reading){entry->passage, 1, 1});
            entry->unpriced = 0;
        }
    }
}

void ledger_list_state(Ledger *ledger, TensorList *list) {
    FOR_EACH_ENTRY(entry, ledger) {
        if (is_stored(entry->step))
            list_entry(ledger, entry, list);
    }
    tensor_add(list, counts_tensor("state/ledger/created", "nodes", 1, &ledger->so_far.nodes));
    Tensor presentations = counts_tensor("state/ledger/presentations", "presentations", 1, NULL);
    presentations.get = get_presentations;
    presentations.put = put_presentations;
    presentations.owner = ledger;
    tensor_add(list, presentations);
}
