/* The ledger's reports per PN and per link, which are worked out on demand. */
#include <string.h>

#include "machine/ledger/account.h"

/* Traffic takes a pass over the machine to work out, so it is kept a page at a time. */
typedef struct {
    const struct Report *report;
    int64_t presentations;
    Range rows;
    int64_t *values; /* as many as there are PNs, and so at least a quarter of the links */
    LinkRoom room;
} Page;

typedef struct Report {
    const Ledger *ledger;
    const char *name; /* of a kind of message, or of a holding */
    bool per_link, in_bits;
    Page *page; /* shared by all reports */
} Report;

static void add_traffic(const Report *report, const Entry *entry, Page *page) {
    const Transfer *transfer = &entry->step->transfer;
    const int64_t size = report->in_bits ? transfer->bits : 1;
    const int64_t weight = size * (int64_t)entry->bill.times;
    if (entry->meter && report->per_link)
        entry->meter->carry(entry->meter,
                            &(Load){.window = page->rows, .links = page->values, .weight = size});
    else if (entry->meter)
        for (int64_t pn = 0; pn < page->rows.count; pn++)
            page->values[pn] += entry->meter->sent[pn] * size;
    else if (report->per_link)
        transfer_links(transfer, &page->room, page->rows, weight, page->values);
    else
        transfer_senders(&report->ledger->fabric, transfer, weight, page->values);
}

static const Page *page_with(const Tensor *tensor, int64_t row) {
    const Report *report = tensor->owner;
    const Ledger *ledger = report->ledger;
    Page *page = report->page;
    if (page->report == report && page->presentations == ledger->so_far.presentations &&
        row >= page->rows.first && row < range_end(page->rows))
        return page;
    const int64_t length = ledger->fabric.pns;
    page->report = report;
    page->presentations = ledger->so_far.presentations;
    page->rows = range_overlap((Range){row - row % length, length}, (Range){0, tensor->rows});
    memset(page->values, 0, (size_t)page->rows.count * sizeof *page->values);
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry_sends(entry, report->name))
            add_traffic(report, entry, page);
    }
    return page;
}

static void get_traffic(const Tensor *tensor, Range rows, void *values) {
    for (int64_t row = rows.first; row < range_end(rows); row++) {
        const Page *page = page_with(tensor, row);
        ((int64_t *)values)[row - rows.first] = page->values[row - page->rows.first];
    }
}

static void get_memory(const Tensor *tensor, Range rows, void *values) {
    const Report *report = tensor->owner;
    for (int64_t row = 0; row < rows.count; row++)
        ((int64_t *)values)[row] =
            (int64_t)memory_bytes_on(report->ledger, report->name, rows.first + row);
}

static void get_link_ends(const Tensor *tensor, Range rows, void *values) {
    const Report *report = tensor->owner;
    const Layout *level = &report->ledger->fabric.levels[OFF_CHIP];
    for (int64_t row = 0; row < rows.count; row++)
        level->topology->ends(level, rows.first + row, (int64_t *)values + 2 * row);
}

static void add_report(TensorList *list, Report report, Tensor tensor) {
    const Fabric *fabric = &report.ledger->fabric;
    Report *kept = arena_alloc(list->arena, 1, sizeof *kept);
    tensor.rows = report.per_link ? fabric->links[OFF_CHIP] : fabric->pns;
    if (!kept || tensor.rows == 0)
        return;
    *kept = report;
    tensor.owner = kept;
    tensor.element = ELEMENT_INT64;
    tensor.derived = true;
    tensor_add(list, tensor);
}

static void list_kind(TensorList *list, Report report) {
    for (int variant = 0; variant < 4; variant++) {
        report.per_link = variant / 2;
        report.in_bits = variant % 2;
        const char *unit = report.in_bits ? "bits" : "messages";
        const char *path = arena_format(list->arena, "traffic/%s/%s_per_%s", report.name, unit,
                                        report.per_link ? "link" : "pn");
        add_report(list, report, (Tensor){.path = path, .unit = unit, .get = get_traffic});
    }
}

static void list_holding(const Ledger *ledger, const char *name, TensorList *list) {
    const char *path = arena_format(list->arena, "cost/memory_per_pn/%s", name ? name : "total");
    add_report(list, (Report){.ledger = ledger, .name = name},
               (Tensor){.path = path, .unit = "bytes", .get = get_memory});
}

Status ledger_list_reports(const Ledger *ledger, TensorList *list) {
    Page *page;
    TRY(ARENA_NEW(list->arena, page, 1));
    TRY(ARENA_NEW(list->arena, page->values, ledger->fabric.pns));
    TRY(link_room_create(&ledger->fabric, list->arena, &page->room));
    add_report(list, (Report){.ledger = ledger, .per_link = true},
               (Tensor){.path = "machine/link_ends",
                        .unit = "chip from and to; -1 for a bus or a switch",
                        .columns = 2,
                        .get = get_link_ends});
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry_opens_kind(ledger, entry))
            list_kind(list,
                      (Report){.ledger = ledger, .name = entry->step->transfer.kind, .page = page});
    }
    list_holding(ledger, NULL, list);
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next)
        if (memory_is_first_of_name(ledger->plan, holding))
            list_holding(ledger, holding->name, list);
    return arena_status(list->arena);
}
