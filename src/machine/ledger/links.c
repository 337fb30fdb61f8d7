/* For its reports per link, a ledger prices the fixed steps again, with every link counted. */
#include "machine/ledger/bill.h"

typedef struct {
    const Ledger *ledger;
    TensorList *list;
    int32_t recorded;
    int64_t *bits, *queues;
    double *utilisation;   /* flits, until all are in */
    bool is_before_faults; /* the times in hand */
} LinkReports;

static Tensor report(const char *path, const char *unit, int64_t rows, void *memory) {
    Tensor tensor = counts_tensor(path, unit, rows, memory);
    tensor.derived = true;
    return tensor;
}

static Status find_per_link(const LinkReports *reports, const char *kind, const char *unit,
                            int64_t **values) {
    TensorList *list = reports->list;
    const int32_t links = reports->ledger->fabric.off_chip_links;
    const char *path = arena_format(list->arena, "traffic/%s/%s_per_link", kind, unit);
    TRY(arena_status(list->arena));
    const Tensor *known = tensor_find(list, path);
    *values = known ? known->memory : arena_alloc(list->arena, links, sizeof **values);
    if (!known && links > 0)
        tensor_add(list, report(path, unit, links, *values));
    return arena_status(list->arena);
}

/* A total beyond 2^63 wraps, as it would in the summary of no real run. */
static void add_product(int64_t *total, int64_t amount, Wide times) {
    *total = (int64_t)(*total + amount * times);
}

static Status add_entry(const LinkReports *reports, const Entry *entry, const LinkTotals *totals) {
    const Ledger *ledger = reports->ledger;
    const Wide sound = sound_times(ledger, entry);
    const Wide times = reports->is_before_faults ? sound : entry_bill(ledger, entry).times - sound;
    for (int part = 0; part < PARTS && entry_kind(ledger, entry, part); part++) {
        const Transfer *transfer = &entry->step->transfer;
        const int each =
            part == PAYLOAD ? transfer->bits : transfer_address_bits(&ledger->fabric, transfer);
        int64_t *kind_bits, *kind_messages, bits = 0;
        TRY(find_per_link(reports, entry_kind(ledger, entry, part), "messages", &kind_messages));
        TRY(find_per_link(reports, entry_kind(ledger, entry, part), "bits", &kind_bits));
        for (int32_t link = 0; link < reports->recorded; link++) {
            add_product(&reports->bits[link], bits += totals->bits[part][link], times);
            if (link < ledger->fabric.off_chip_links) {
                add_product(&kind_bits[link], bits, times);
                add_product(&kind_messages[link], bits / each, times);
            }
        }
    }
    const double timed = entry->step->is_untimed ? 0 : (double)times;
    int64_t flits = 0;
    for (int32_t link = 0; times > 0 && link < reports->recorded; link++) {
        reports->utilisation[link] += (double)(flits += totals->flits[link]) * timed;
        reports->queues[link] = max64(reports->queues[link], totals->queues[link]);
    }
    return PNSIM_OK;
}

static bool is_like(const Entry *entry, const Entry *other) {
    return !other->meter && transfers_match(&entry->step->transfer, &other->step->transfer);
}

/* Serves every later step that sends the same. */
static Status add_fixed(const LinkReports *reports, const Entry *entry, Pricer *pricer) {
    const Ledger *ledger = reports->ledger;
    for (const Entry *earlier = ledger->entries; earlier < entry; earlier++)
        if (is_like(entry, earlier))
            return PNSIM_OK;
    link_totals_clear(pricer->totals);
    pricer->hops_left = entry->hops_left;
    TRY(transfer_price(&entry->step->transfer, pricer, &(Passage){0}));
    for (const Entry *like = entry; like < ledger->entries + ledger->count; like++)
        if (is_like(entry, like))
            TRY(add_entry(reports, like, pricer->totals));
    return PNSIM_OK;
}

static Status add_entries(const LinkReports *reports, Arena *scratch) {
    const Ledger *ledger = reports->ledger;
    const Fabric fabric =
        reports->is_before_faults ? fabric_when_sound(&ledger->fabric) : ledger->fabric;
    Pricer pricer = pricer_on(&fabric, &ledger->config->machine, scratch);
    LinkTotals totals;
    TRY(link_totals_create(&ledger->fabric, scratch, &totals));
    pricer.totals = &totals;
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->transfer.pattern != SEND_NOTHING)
            TRY(entry->meter ? add_entry(reports, entry, entry->meter->pricer->totals)
                             : add_fixed(reports, entry, &pricer));
    }
    return PNSIM_OK;
}

/* `index` is the first link, or -1 for the links between chips, whose ends are given as chips. */
static void get_ends(const Tensor *tensor, Range rows, void *values) {
    const Fabric *fabric = tensor->owner;
    int64_t *value = values;
    for (int64_t row = rows.first; row < range_end(rows); row++) {
        const int32_t link = (int32_t)(max64(tensor->index, 0) + row);
        const int32_t span = fabric->levels[fabric_level_of(fabric, link)].span;
        const int32_t chips = tensor->index < 0 ? span / fabric->levels[1].span : 1;
        int32_t ends[2];
        fabric_ends(fabric, link, ends);
        for (int end = 0; end < 2; end++)
            *value++ = ends[end] == NO_STATION ? NO_STATION : (int64_t)ends[end] * chips;
    }
}

static void list_ends(const LinkReports *reports, const char *path, const char *unit, int64_t first,
                      int64_t links) {
    Tensor ends = report(path, unit, links, NULL);
    ends.columns = 2;
    ends.get = get_ends;
    ends.owner = (void *)&reports->ledger->fabric;
    ends.index = first;
    tensor_add(reports->list, ends);
}

static void list_level(const LinkReports *reports, const Level *level, double cycles) {
    Arena *arena = reports->list->arena;
    const int32_t first = level->first_link, links = level->links * level->groups;
    if (links == 0 || first >= reports->recorded)
        return;
    for (int32_t link = first; link < first + links; link++)
        reports->utilisation[link] /= cycles > 0 ? cycles * level_capacity(level, link) : 1;
    Tensor utilisation = report(arena_format(arena, "levels/%s/link_utilisation", level->name),
                                "share of cycles", links, reports->utilisation + first);
    utilisation.element = ELEMENT_DOUBLE;
    list_ends(reports, arena_format(arena, "levels/%s/link_ends", level->name),
              "station from and to; -1 for a bus or a switch", first, links);
    tensor_add(reports->list, report(arena_format(arena, "levels/%s/link_bits", level->name),
                                     "bits", links, reports->bits + first));
    tensor_add(reports->list, utilisation);
    tensor_add(reports->list,
               report(arena_format(arena, "levels/%s/link_deepest_queue", level->name), "flits",
                      links, reports->queues + first));
}

Status links_list_reports(const Ledger *ledger, TensorList *list) {
    const Fabric *fabric = &ledger->fabric;
    LinkReports reports = {ledger, list, .recorded = links_recorded(fabric)};
    if (reports.recorded == 0)
        return PNSIM_OK;
    TRY(ARENA_NEW(list->arena, reports.bits, reports.recorded));
    TRY(ARENA_NEW(list->arena, reports.queues, reports.recorded));
    TRY(ARENA_NEW(list->arena, reports.utilisation, reports.recorded));
    Arena scratch = {0};
    Status status = add_entries(&reports, &scratch);
    reports.is_before_faults = ledger->era_loads && fabric->faults;
    if (status == PNSIM_OK && reports.is_before_faults)
        status = add_entries(&reports, &scratch);
    arena_free(&scratch);
    TRY(status);
    if (fabric->off_chip_links > 0)
        list_ends(&reports, "machine/link_ends", "chip from and to; -1 for a bus or a switch", -1,
                  fabric->off_chip_links);
    for (int level = 0; level < fabric->count; level++)
        list_level(&reports, &fabric->levels[level], (double)ledger_cycles(ledger));
    TRY(arena_status(list->arena));
    return chips_list_reports(ledger, reports.bits, list);
}
