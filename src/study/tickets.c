#include "study/tickets.h"

#include <stdlib.h>

typedef struct {
    double work;
    int group;
} Load;

/* Seed by seed, so that a study cut short has some of every variant of one length. */
static void write_tickets(const SweepSpec *spec, const Member *members, const bool *is_due,
                          Tickets *tickets) {
    for (int64_t seed = 0; seed < spec->seeds; seed++)
        for (int64_t member = 0; member < spec->variants;) {
            const int64_t end =
                member + team_size(members + member, min64(spec->variants - member, TEAM_MOST));
            Ticket ticket = {.runs.first = tickets->run_count, .work = 1};
            for (; member < end; member++) {
                const int64_t run = members[member].variant * spec->seeds + seed;
                if (is_due[run])
                    tickets->runs[tickets->run_count++] = run;
                ticket.work = fmax(ticket.work, members[member].work);
            }
            ticket.runs.count = tickets->run_count - ticket.runs.first;
            if (ticket.runs.count > 0)
                tickets->items[tickets->count++] = ticket;
        }
}

static int compare_tickets(const void *left, const void *right) {
    const Ticket *a = left, *b = right;
    if (a->group != b->group)
        return a->group - b->group;
    if (a->work != b->work)
        return a->work > b->work ? -1 : 1;
    return (a->runs.first > b->runs.first) - (a->runs.first < b->runs.first);
}

static bool is_lighter(Load a, Load b) {
    return a.work < b.work || (a.work == b.work && a.group < b.group);
}

/* Adds work to the lightest of a heap of loads, and gives its group. */
static int load_lightest(Load *heap, int count, double work) {
    const Load raised = {heap[0].work + work, heap[0].group};
    int place = 0;
    for (int child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && is_lighter(heap[child + 1], heap[child]);
        if (!is_lighter(heap[child], raised))
            break;
        heap[place] = heap[child];
    }
    heap[place] = raised;
    return raised.group;
}

Status tickets_deal(const SweepSpec *spec, const Member *members, const bool *is_due, int groups,
                    Arena *arena, Tickets *tickets) {
    Load *loads;
    *tickets = (Tickets){0};
    TRY(ARENA_NEW(arena, tickets->items, spec->variants * spec->seeds));
    TRY(ARENA_NEW(arena, tickets->runs, spec->variants * spec->seeds));
    TRY(ARENA_NEW(arena, loads, groups));
    for (int group = 0; group < groups; group++)
        loads[group].group = group;
    write_tickets(spec, members, is_due, tickets);
    qsort(tickets->items, (size_t)tickets->count, sizeof(Ticket), compare_tickets);
    for (Ticket *ticket = tickets->items; ticket < tickets->items + tickets->count; ticket++)
        ticket->group = load_lightest(loads, groups, ticket->work);
    qsort(tickets->items, (size_t)tickets->count, sizeof(Ticket), compare_tickets);
    return PNSIM_OK;
}

Range tickets_of(const Tickets *tickets, int group) {
    Range own = {0};
    for (int64_t i = 0; i < tickets->count; i++) {
        own.first += tickets->items[i].group < group;
        own.count += tickets->items[i].group == group;
    }
    return own;
}
