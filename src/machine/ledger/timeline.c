/* The timeline shows the mean presentation, step by step. */
#include "machine/ledger/bill.h"

typedef struct {
    double start, work_start, end, messages_start, messages_end;
} Span;

/* Messages that outlast their step have been sent ahead, or run on into later presentations. */
static Span span_of(const Ledger *ledger, const Entry *entry, double start) {
    const Bill bill = entry_bill(ledger, entry);
    const double presentations = (double)ledger->so_far.presentations;
    const double end = start + (double)(bill.cycles - bill.lead) / presentations;
    const double transfer = (double)bill.transfer_cycles / presentations;
    const double sent = is_sent_ahead(ledger, entry->step) ? fmin(start, end - transfer) : start;
    return (Span){start, fmax(start, end - (double)bill.work_cycles / presentations), end, sent,
                  sent + transfer};
}

/* The steps of a phase that send one kind of message share a table. */
static Status add_span(const Ledger *ledger, const PlanStep *step, Span span, TensorList *list) {
    const char *path = arena_format(list->arena, "cost/timeline/%s/%s", step->phase,
                                    step->transfer.kind ? step->transfer.kind : "work");
    TRY(arena_status(list->arena));
    if (!tensor_find(list, path))
        tensor_add(list,
                   (Tensor){.path = path,
                            .unit = "cycles: start, work start, end, messages start, messages end",
                            .element = ELEMENT_DOUBLE,
                            .columns = sizeof span / sizeof(double),
                            .derived = true,
                            .memory = arena_alloc(list->arena, ledger->count, sizeof span)});
    TRY(arena_status(list->arena));
    Tensor *table = tensor_find(list, path);
    ((Span *)table->memory)[table->rows++] = span;
    return PNSIM_OK;
}

Status timeline_list_reports(const Ledger *ledger, TensorList *list) {
    double now = 0;
    FOR_EACH_ENTRY(entry, ledger) {
        if (entry->step->when == WHEN_RESET || ledger->so_far.presentations == 0)
            continue;
        const Span span = span_of(ledger, entry, now);
        if (span.end > span.start || span.messages_end > span.messages_start)
            TRY(add_span(ledger, entry->step, span, list));
        now = span.end;
    }
    return PNSIM_OK;
}
