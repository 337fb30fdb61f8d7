#include "study/dispatch.h"

#include "transport/mail.h"

/* What the groups' leaders send each other, besides rows for rank 0. */
typedef struct {
    enum {
        ASK,  /* for tickets */
        GIVE, /* the answer, which may hold none */
        STOP, /* to rank 0, which passes it on to all */
        DONE, /* to rank 0: this group will neither train nor ask again */
        END,  /* from rank 0, once all are done */
    } kind;
    Range tickets;
} Note;

_Static_assert(sizeof(Note) <= ROW_HEAD_BYTES, "a row is told from a note by its length");

/* A group asks this many of the next groups for work, and then ones twice as far each time. */
enum { NEAR_GROUPS = 8 };

enum { NO_TICKET = -1 };

typedef struct {
    const SweepWork *work;
    int groups, group;
    bool stops;
    int64_t runs_ended;

    /* On each group's leader. */
    Range deck; /* the tickets that it has yet to begin */
    Outbox outbox;
    bool awaits_answer, has_told_stop, has_ended;

    /* On rank 0. */
    int groups_at_work;
    Status status; /* of the writer */
    char failure[MESSAGE_BYTES];
} Dispatch;

static void tell(Dispatch *leader, int group, Note note) {
    outbox_post(&leader->outbox, group * leader->work->group->ranks, &note, sizeof note);
}

static void tell_others(Dispatch *root, Note note) {
    for (int group = 1; group < root->groups; group++)
        tell(root, group, note);
}

static void pass_on_stop(Dispatch *leader) {
    if (!leader->stops || leader->has_told_stop)
        return;
    leader->has_told_stop = true;
    if (leader->group == 0)
        tell_others(leader, (Note){.kind = STOP});
    else
        tell(leader, 0, (Note){.kind = STOP});
}

static void report(Row *row, void *context) {
    Dispatch *leader = context;
    leader->runs_ended++;
    if (leader->group > 0) {
        outbox_post(&leader->outbox, 0, row, row->bytes);
    } else if (leader->status == PNSIM_OK) {
        leader->status = study_writer_add(leader->work->writer, row);
        if (leader->status != PNSIM_OK) {
            leader->stops = true;
            snprintf(leader->failure, sizeof leader->failure, "%s", pnsim_error());
        }
    }
}

/* The shorter half; and a last ticket too, since the asker can begin it sooner. */
static Range give_up_tickets(Dispatch *leader) {
    const int64_t count = leader->stops ? 0 : divide_up(leader->deck.count, 2);
    leader->deck.count -= count;
    return (Range){range_end(leader->deck), count};
}

static void read_letter(Dispatch *leader) {
    union {
        Row row;
        Note note;
    } letter;
    int sender;
    if (mail_receive(leader->work->world, &letter, sizeof letter, &sender) > ROW_HEAD_BYTES) {
        report(&letter.row, leader);
        return;
    }
    switch (letter.note.kind) {
    case ASK:
        tell(leader, sender / leader->work->group->ranks, (Note){GIVE, give_up_tickets(leader)});
        break;
    case GIVE:
        leader->deck = letter.note.tickets;
        leader->awaits_answer = false;
        break;
    case STOP:
        leader->stops = true;
        leader->has_told_stop |= leader->group > 0;
        break;
    case DONE:
        leader->groups_at_work--;
        break;
    case END:
        leader->has_ended = true;
        break;
    }
}

static void heed_watcher(Dispatch *dispatch) {
    const SweepWork *work = dispatch->work;
    const int64_t runs = work->setting->spec->variants * work->setting->spec->seeds;
    const int64_t ended = runs - work->tickets->run_count + dispatch->runs_ended;
    if (work->watcher.call)
        dispatch->stops |= work->watcher.call(ended, runs, work->watcher.context);
}

/* Called between batches, and between trainings. */
static bool attend(int64_t presentations, int64_t most, void *context) {
    (void)presentations, (void)most;
    Dispatch *dispatch = context;
    const bool leads = dispatch->work->group->rank == 0 && dispatch->groups > 1;
    while (leads && mail_has_come(dispatch->work->world))
        read_letter(dispatch);
    heed_watcher(dispatch);
    if (leads) {
        pass_on_stop(dispatch);
        outbox_tend(&dispatch->outbox);
    }
    return dispatch->stops;
}

static void await_letter(Dispatch *leader) {
    read_letter(leader);
    heed_watcher(leader);
    pass_on_stop(leader);
}

static void ask(Dispatch *leader, int group) {
    if (leader->deck.count > 0 || leader->stops)
        return;
    tell(leader, group, (Note){.kind = ASK});
    for (leader->awaits_answer = true; leader->awaits_answer;)
        await_letter(leader);
}

/* Rank 0 is asked last, since it also has the rows to attend to. */
static void seek_tickets(Dispatch *leader) {
    bool reaches_root = false;
    for (int away = 1; away < leader->groups; away += away < NEAR_GROUPS ? 1 : away) {
        const int group = (leader->group + away) % leader->groups;
        reaches_root |= group == 0;
        if (group > 0)
            ask(leader, group);
    }
    if (reaches_root)
        ask(leader, 0);
}

static int64_t draw_ticket(Dispatch *leader) {
    seek_tickets(leader);
    if (leader->deck.count == 0 || leader->stops)
        return NO_TICKET;
    leader->deck.count--;
    return leader->deck.first++;
}

/* Collective over the group. */
static int64_t next_ticket(Dispatch *dispatch) {
    Transport *group = dispatch->work->group;
    int64_t stops = dispatch->stops;
    transport_reduce(group, REDUCE_MAX, &stops, 1);
    dispatch->stops = stops;
    int64_t ticket = group->rank == 0 ? draw_ticket(dispatch) : NO_TICKET;
    transport_broadcast(group, 0, &ticket, sizeof ticket);
    return ticket;
}

/* A leader answers the others until the last of them is done, so that no letter is left unread. */
static void finish_leading(Dispatch *leader) {
    pass_on_stop(leader);
    if (leader->group == 0) {
        while (leader->groups_at_work > 1)
            await_letter(leader);
        tell_others(leader, (Note){.kind = END});
    } else {
        leader->has_told_stop = true;
        tell(leader, 0, (Note){.kind = DONE});
        while (!leader->has_ended)
            await_letter(leader);
    }
    outbox_empty(&leader->outbox);
}

static void give_notice_of_unsaved(Transport *world, const char *cause) {
    if (transport_agree(world, *cause ? INVALID("%s", cause) : PNSIM_OK) != PNSIM_OK)
        notice("a run's checkpoint was not saved: %s", pnsim_error());
}

Status dispatch_run(const SweepWork *work) {
    const Tickets *tickets = work->tickets;
    const int groups = work->world->ranks / work->group->ranks;
    const int group = work->world->rank / work->group->ranks;
    Dispatch dispatch = {.work = work,
                         .groups = groups,
                         .group = group,
                         .deck = tickets_of(tickets, group),
                         .outbox.transport = work->world,
                         .groups_at_work = groups};
    Bench bench = {work->setting,    work->group,
                   .cache.most = 1,  .watcher = {attend, &dispatch},
                   .report = report, .context = &dispatch};
    for (int64_t ticket; (ticket = next_ticket(&dispatch)) != NO_TICKET; attend(0, 0, &dispatch)) {
        const Range runs = tickets->items[ticket].runs;
        dispatch.stops |= !trial_run(&bench, tickets->runs + runs.first, runs.count);
    }
    data_cache_close(&bench.cache);
    if (work->group->rank == 0)
        finish_leading(&dispatch);
    if (dispatch.status != PNSIM_OK)
        error_set("%s", dispatch.failure);
    TRY(transport_agree(work->world, dispatch.status));
    give_notice_of_unsaved(work->world, bench.unsaved);
    return PNSIM_OK;
}
