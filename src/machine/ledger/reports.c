/* A ledger works out its reports per PN on demand. */
#include <string.h>

#include "machine/ledger/bill.h"
#include "machine/ledger/eras.h"
#include "machine/ledger/samples.h"

/* Traffic takes a pass over the machine to work out, so the last report asked for is kept. */
typedef struct {
    const struct Report *report;
    int64_t *values;
} Page;

typedef struct Report {
    const Ledger *ledger;
    const char *name; /* of a kind of message, or of a holding */
    Part part;
    bool in_bits;
    Page *page; /* shared by all reports */
} Report;

static void add_traffic(const Report *report, const Entry *entry, int64_t *values) {
    const Fabric *fabric = &report->ledger->fabric;
    const Transfer *transfer = &entry->step->transfer;
    const int64_t size = !report->in_bits          ? 1
                         : report->part == PAYLOAD ? transfer->bits
                                                   : transfer_address_bits(fabric, transfer);
    for (int64_t pn = 0; entry->meter && pn < fabric->pns; pn++)
        values[pn] += entry->meter->sent[report->part][pn] * size;
    if (entry->meter)
        return;
    const int64_t sound = (int64_t)sound_times(report->ledger, entry);
    transfer_count(fabric, transfer, report->part,
                   size * ((int64_t)entry_bill(report->ledger, entry).times - sound), values);
    const Fabric before = fabric_when_sound(fabric);
    if (sound > 0)
        transfer_count(&before, transfer, report->part, size * sound, values);
}

static void get_traffic(const Tensor *tensor, Range rows, void *values) {
    const Report *report = tensor->owner;
    Page *page = report->page;
    if (page->report != report) {
        page->report = report;
        memset(page->values, 0, (size_t)tensor->rows * sizeof *page->values);
        FOR_EACH_ENTRY(entry, report->ledger) {
            if (entry_sends(report->ledger, entry, report->part, report->name))
                add_traffic(report, entry, page->values);
        }
    }
    memcpy(values, page->values + rows.first, (size_t)rows.count * sizeof *page->values);
}

static void get_memory(const Tensor *tensor, Range rows, void *values) {
    const Report *report = tensor->owner;
    for (int64_t row = 0; row < rows.count; row++)
        ((int64_t *)values)[row] =
            (int64_t)memory_bytes_on(report->ledger, report->name, rows.first + row);
}

static void add_report(TensorList *list, Report report, Tensor tensor) {
    tensor.owner = arena_copy(list->arena, &report, 1, sizeof report);
    tensor.rows = report.ledger->fabric.pns;
    tensor.element = ELEMENT_INT64;
    tensor.derived = true;
    tensor_add(list, tensor);
}

static void list_kind(TensorList *list, Report report) {
    for (int in_bits = 0; in_bits < 2; in_bits++) {
        const char *unit = in_bits ? "bits" : "messages";
        const char *path = arena_format(list->arena, "traffic/%s/%s_per_pn", report.name, unit);
        report.in_bits = in_bits;
        add_report(list, report, (Tensor){.path = path, .unit = unit, .get = get_traffic});
    }
}

static void list_holding(const Ledger *ledger, const char *name, TensorList *list) {
    const char *path = arena_format(list->arena, "cost/memory_per_pn/%s", name ? name : "total");
    add_report(list, (Report){.ledger = ledger, .name = name},
               (Tensor){.path = path, .unit = "bytes", .get = get_memory});
}

Status ledger_list_reports(const Ledger *ledger, TensorList *list) {
    TRY(ledger_with_real_winners(&ledger, list->arena));
    Page *page;
    TRY(ARENA_NEW(list->arena, page, 1));
    TRY(ARENA_NEW(list->arena, page->values, ledger->fabric.pns));
    FOR_EACH_ENTRY(entry, ledger) {
        for (int part = 0; part < PARTS; part++)
            if (entry_opens_kind(ledger, entry, part))
                list_kind(list,
                          (Report){ledger, entry_kind(ledger, entry, part), part, .page = page});
    }
    casualties_list_reports(ledger, list);
    list_holding(ledger, NULL, list);
    for (const Holding *holding = ledger->plan->holdings; holding; holding = holding->next)
        if (memory_is_first_of_name(ledger->plan, holding))
            list_holding(ledger, holding->name, list);
    TRY(arena_status(list->arena));
    TRY(timeline_list_reports(ledger, list));
    return links_list_reports(ledger, list);
}
