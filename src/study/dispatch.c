#include "study/dispatch.h"

#include "base/clock.h"
#include "study/trial.h"
#include "transport/mail.h"

/* What a group's leader sends to rank 0: a row, or one of these in a byte. */
enum { ASK_FOR_TICKET, ASK_TO_STOP, DONE };

enum { NO_TICKET = -1, MOST_AHEAD = 64 };

/* Rank 0 may take two batches to answer, so a leader holds that much work in hand. */
static const double answer_seconds = 0.04;
/* Beside a training this long the wait is nothing, and a ticket in hand could idle another group.
 */
static const double long_seconds = 1;

typedef struct {
    const SweepWork *work;
    bool stops;
    int64_t runs_ended;

    /* On rank 0. */
    int64_t next_ticket, leaders_at_work;
    Status status;

    /* On the other leaders. */
    Outbox *outbox;
    int64_t unanswered, trainings;
    double began;
} Dispatch;

static int64_t draw_ticket(Dispatch *root) {
    return root->stops || root->next_ticket >= root->work->tickets.count ? NO_TICKET
                                                                         : root->next_ticket++;
}

static void report(Row *row, void *context) {
    Dispatch *dispatch = context;
    dispatch->runs_ended++;
    if (dispatch->outbox) {
        outbox_post(dispatch->outbox, 0, row, row->bytes);
    } else if (dispatch->status == PNSIM_OK) {
        dispatch->status = study_writer_add(dispatch->work->writer, row);
        dispatch->stops |= dispatch->status != PNSIM_OK;
    }
}

static void answer(Dispatch *root, int leader) {
    union {
        Row row;
        char request;
    } letter;
    if (transport_receive(root->work->world, leader, &letter, sizeof letter) > 1)
        report(&letter.row, root);
    else if (letter.request == ASK_FOR_TICKET)
        transport_send(root->work->world, leader, &(int64_t){draw_ticket(root)}, sizeof(int64_t));
    else if (letter.request == ASK_TO_STOP)
        root->stops = true;
    else
        root->leaders_at_work--;
}

/* Called between batches, and between trainings. */
static bool attend(int64_t presentations, int64_t most, void *context) {
    (void)presentations, (void)most;
    Dispatch *dispatch = context;
    const SweepWork *work = dispatch->work;
    if (dispatch->outbox)
        outbox_tend(dispatch->outbox);
    for (int leader; work->world->rank == 0 && (leader = mail_sender(work->world, false)) >= 0;)
        answer(dispatch, leader);
    const int64_t runs = work->spec->variants * work->spec->seeds;
    const int64_t earlier = runs - work->tickets.starts[work->tickets.count];
    if (work->watcher.call)
        dispatch->stops |=
            work->watcher.call(earlier + dispatch->runs_ended, runs, work->watcher.context);
    return dispatch->stops;
}

static void request(Dispatch *leader, char what) {
    outbox_post(leader->outbox, 0, &what, 1);
}

static int64_t await_ticket(Dispatch *leader) {
    int64_t ticket;
    transport_receive(leader->work->world, 0, &ticket, sizeof ticket);
    leader->unanswered--;
    return ticket;
}

static int64_t fetch_ticket(Dispatch *leader) {
    const double mean = (clock_seconds() - leader->began) / (double)++leader->trainings;
    const double ahead = mean > long_seconds ? 0 : fmin(ceil(answer_seconds / mean), MOST_AHEAD);
    for (; (double)leader->unanswered <= ahead; leader->unanswered++)
        request(leader, ASK_FOR_TICKET);
    return await_ticket(leader);
}

/* Collective over the group. */
static int64_t next_ticket(Dispatch *dispatch) {
    Transport *group = dispatch->work->group;
    int64_t stops = attend(0, 0, dispatch), ticket = NO_TICKET;
    transport_reduce(group, REDUCE_MAX, &stops, 1);
    dispatch->stops = stops;
    if (group->rank == 0 && !stops)
        ticket = dispatch->outbox ? fetch_ticket(dispatch) : draw_ticket(dispatch);
    transport_broadcast(group, 0, &ticket, sizeof ticket);
    return ticket;
}

static void finish_leading(Dispatch *leader) {
    if (leader->stops)
        request(leader, ASK_TO_STOP);
    while (leader->unanswered > 0)
        await_ticket(leader);
    request(leader, DONE);
    outbox_empty(leader->outbox);
}

static void work_through(Dispatch *dispatch) {
    const SweepWork *work = dispatch->work;
    const Tickets *tickets = &work->tickets;
    DataCache cache = {0};
    const Bench bench = {work->spec,         work->digests, work->group, &cache,
                         {attend, dispatch}, report,        dispatch};
    /* Each group's first ticket is its own number, so that it starts without asking. */
    int64_t ticket = work->world->rank / work->group->ranks;
    for (; ticket != NO_TICKET && ticket < tickets->count; ticket = next_ticket(dispatch))
        dispatch->stops |= !trial_run(&bench, tickets->runs + tickets->starts[ticket],
                                      tickets->starts[ticket + 1] - tickets->starts[ticket]);
    data_cache_empty(&cache);
    if (dispatch->outbox)
        finish_leading(dispatch);
    while (work->world->rank == 0 && dispatch->leaders_at_work > 0) {
        answer(dispatch, mail_sender(work->world, true));
        attend(0, 0, dispatch);
    }
}

Status dispatch_run(const SweepWork *work) {
    const int groups = work->world->ranks / work->group->ranks;
    Dispatch dispatch = {.work = work,
                         .next_ticket = groups,
                         .leaders_at_work = groups - 1,
                         .began = clock_seconds()};
    Arena arena = {0};
    const bool sends = work->world->rank > 0 && work->group->rank == 0;
    const Status status = transport_agree(
        work->world,
        sends ? outbox_create(work->world, ROW_MOST_BYTES, &arena, &dispatch.outbox) : PNSIM_OK);
    if (status == PNSIM_OK)
        work_through(&dispatch);
    arena_free(&arena);
    TRY(status);
    return transport_agree(work->world, dispatch.status);
}
