/* This is the inside of a ledger. Its state is whole numbers, so no cut into batches changes it. */
#ifndef MACHINE_LEDGER_ACCOUNT_H
#define MACHINE_LEDGER_ACCOUNT_H

#include "machine/lanes.h"
#include "machine/ledger.h"
#include "machine/meters/meter.h"
#include "machine/processor.h"
#include "machine/silicon/datapath.h"
#include "machine/silicon/routers.h"
#include "machine/transfer.h"

enum { MOST_STORED = 6 * MOST_LEVELS + 28 }; /* tensors of one step in a checkpoint */

/* A task is what work takes, over all PNs. */
typedef struct {
    double actions[ACTIONS];
    double read_bits, written_bits, operand_bits, searches, lane_cycles, connections;
    double spilled_bits; /* of the sums of rows that go together, each read and written again */
    double chip_bits;    /* of a chip's copy of the rows, likewise */
} Task;

static inline void task_add(Task *sum, double times, Task task) {
    for (int action = 0; action < ACTIONS; action++)
        sum->actions[action] += times * task.actions[action];
    sum->operand_bits += times * task.operand_bits;
    sum->searches += times * task.searches;
    sum->read_bits += times * task.read_bits;
    sum->written_bits += times * task.written_bits;
    sum->spilled_bits += times * task.spilled_bits;
    sum->chip_bits += times * task.chip_bits;
    sum->lane_cycles += times * task.lane_cycles;
    sum->connections += times * task.connections;
}

/* A step's cycles fall into these parts, in the order in which other rows hide them. */
enum { SENT_AHEAD, WAITING, ON_LANES, ROW_PARTS };

typedef enum { SOUND_ERA, FAULTY_ERA, ERAS } EraName;

/* This is the price of one time of a step, before faults strike or after. */
typedef struct {
    Passage passage;
    Wide lead, cycles;
    Task task;
} Era;

/* An entry is one step of the plan on this machine. */
typedef struct {
    const PlanStep *step;
    int64_t period;        /* presentations from one time to the next */
    int64_t late_end;      /* where a last period that takes the rest of the run ends, or 0 */
    Passage passage;       /* of one time; of a step with a meter, of all so far */
    Passage *sample;       /* of a sampled step, for the row in hand; else NULL */
    Wide node_cycles;      /* of one task on the busiest PN: see lanes_node_cycles */
    int64_t serial_cycles; /* of its longest operation, which no lanes can share */
    Wide work_cycles; /* the same on all its lanes; where the nodes vary, of those that work now */
    Wide lead;      /* the latency of values that are sent ahead, which only the first waits for */
    bool is_stored; /* the PNs store all its values before they work, or the parameters of those */
    int64_t stall;  /* the cycles for which fused lanes wait for values to pass their port */
    Wide tail;      /* the cycles that they still need after the last one */
    Task task;
    bool is_priced;    /* its passage serves every step that sends the same */
    double hops_left;  /* of machine.packet_hops, when it was priced */
    Meter *meter;      /* of a logged or a sampled step */
    Wide *chip_slices; /* of the nodes that a sampled step has given each chip so far */
    Era *eras;         /* NULL unless faults strike in the middle of the run */
    Involved involved;
    bool has_new_value;     /* of a parameter, in each presentation of the current span */
    Wide in_row[ROW_PARTS]; /* in that span; zeros for a step that is not in each of its rows */
    Wide replaced_at;       /* the presentation at which its schedule was last replaced, or 0 */

    /* The rest does not follow from the number of presentations. */
    Wide values;     /* of a schedule, sent so far */
    Tasks tasks;     /* of a logged step; else only `pn` */
    Wide overlapped; /* cycles that have passed during other presentations */
    struct {
        Wide nodes;                  /* that have worked, in parts */
        Wide work_cycles;            /* on the busiest PN */
        Wide added_cycles;           /* by which they have lengthened the step */
        Wide clusters, awake_cycles; /* that a sampled step has visited, and for how long */
    } varying;                       /* of a step whose nodes vary */
    struct {
        Wide times, cycles, node_parts; /* of its tasks */
    } when_sound;                       /* of its bill, when the faults struck */
    Wide unpriced; /* presentations whose events a checkpoint did not hold the price of */
    bool found[MOST_STORED];
    int found_count;
    bool found_overlapped;
} Entry;

/* A bill is what a step has cost so far. */
typedef struct {
    Wide times;       /* that its passage counts */
    double tasks;     /* its work: once each time, or once per node where the nodes vary */
    Wide cycles;      /* that the array spent on it */
    Wide work_cycles; /* of those, on the busiest PN; the rest is exposed communication */
    Wide lead;        /* of those, before the first presentation */
} Bill;

typedef struct {
    Traffic traffic;
    Wide cycles, exposed, transfer_cycles;
    Task work;
    double kept_bits;    /* that PNs have received as operands */
    double awake_cycles; /* of the mean PN */
} Totals;

/* A filter picks the steps to total. NULL stands for any phase or kind. */
typedef struct {
    const char *phase, *kind;
    bool without_reset, without_events;
} Filter;

/* This is the silicon of a machine, and what its actions cost. Areas are in square millimetres. */
typedef struct {
    double logic, memory, links;
    double pn, chip; /* of one, and of the fullest */
    Breakdown mm2, static_watts;
    Breakdown cycle_pj; /* that all PNs spend in each cycle, whether they work or not */
    Process process;
    Memory pn_memory, operands, row_sums, chip_rows;
    Datapath datapath;
    Breakdown search_pj;           /* of one replica */
    Breakdown bit_pj[MOST_LEVELS]; /* on a link between neighbours */
} Footprint;

/* These are the cycles for which the fixed steps of a row occupy the busiest of each resource. */
typedef struct {
    Wide lanes;
    Wide links, links_with_update; /* or ports; too many only where that changes nothing */
    Wide search_links;             /* where the search has its own */
    Wide *flits;                   /* of a row and an update on each link and port; or NULL */
    Tally more;                    /* the flits of one step, or of one presentation's events */
} Loads;

/* In a recurrence, so many rows can never take fewer than so many cycles. */
typedef struct {
    Wide cycles;
    int64_t rows;
} Recurrence;

/* These are the cycles of each row of a span. */
typedef struct {
    Wide alone;      /* of its steps, one after another */
    Wide path;       /* the same, less what is sent ahead */
    Wide lanes;      /* of the busiest PN */
    Wide parameters; /* on the links of the inputs */
    Wide busiest;    /* of any resource */
    Recurrence recurrence;
    Wide update;    /* of the steps between two groups of rows */
    Wide joining;   /* that each further row adds to the path of those that go together */
    Wide gathering; /* by which they delay an empty machine, beyond their turns at the busiest part
                     */
} RowTime;

typedef struct {
    double joules, seconds;
} Use;

/* A window's samples each stand for so many turns, from the first on: see samples.h. */
typedef struct {
    int64_t first, each;
} Window;

/* This is how far the samples have been charged. */
typedef struct {
    Window window;
    int64_t sample, until; /* the one in hand, and the turn at which the next begins */
    bool has_loads;        /* of this window, and no longer of the one before */
    bool takes_ring;       /* in inference, rather than even rows */
    RowPace all;           /* added up over the turns */
    int64_t metered;       /* the presentations whose power has been found, */
    Use use;               /* and what they took */
    double peak_watts;
} Sampling;

struct Ledger {
    const Config *config;
    const Plan *plan; /* with its search built */
    Search search;
    Fabric fabric;
    Lanes lanes;
    int64_t stages; /* of a lane */
    Entry *entries;
    int count;
    struct {
        int64_t presentations;
        int64_t nodes; /* that events have created */
    } so_far;
    struct {
        double presentation, earlier_peak_watts;
    } last_change;        /* of a live key; zero if there was none */
    bool has_last_change; /* whether a file held it */
    int64_t rows_in_flight;
    const Entry *update; /* the first step with a period, or NULL */
    int64_t reuse;       /* rows that take each step together */
    Loads loads;
    Loads *era_loads;        /* NULL unless the entries have eras */
    int64_t fullest_pn;      /* in memory */
    int64_t most_nodes;      /* that a growing network has room for */
    Meter **meters;          /* by stream; NULL for the one that creates nodes */
    struct Samples *samples; /* NULL unless the plan has a selector */
    Sampling sampling;
};

#define FOR_EACH_ENTRY(entry, ledger)                                                        \
    for (Entry * (entry) = (ledger)->entries; (entry) < (ledger)->entries + (ledger)->count; \
         (entry)++)

static inline const Passage *entry_passage(const Entry *entry) {
    return entry->sample ? entry->sample : &entry->passage;
}

/* Work proceeds while the messages stream in, unless it waits for them to be stored. */
static inline Wide entry_cycles(const Entry *entry, Wide work) {
    const Passage *passage = entry_passage(entry);
    const Wide start = entry->is_stored ? passage->cycles : passage->latency;
    return wide_max(passage->cycles + entry->tail, start + entry->stall + work) - entry->lead;
}

/* Where nodes take turns, the fourth stage of a sum is the one that adds up the lanes. */
static inline int64_t step_stages(const Ledger *ledger, const PlanStep *step) {
    const Operations *each = &step->work.each;
    if (step->stages == 0 || each->weights == 0)
        return step->stages ? step->stages : ledger->stages;
    const bool skips = each->actions[ACT_ACCUMULATE] > 0 && ledger->stages >= 4 &&
                       ledger->config->machine.lanes == 1;
    return step->stages + ledger->stages - 1 - skips;
}

/* The last value must pass all stages. Fused lanes first take a cycle to find those in reach. */
static inline Wide cycles_on_lanes(const Ledger *ledger, const Entry *entry, Wide node_cycles) {
    const MachineConfig *machine = &ledger->config->machine;
    const Wide cycles = lanes_share(machine, node_cycles, entry->serial_cycles);
    const bool aims =
        lanes_are_fused(machine) && (entry->step->involvement || step_is_sampled(entry->step));
    return cycles > 0 ? aims + cycles + step_stages(ledger, entry->step) - 1 : 0;
}

/* Its passage is that of one node in each cluster, and repeats for each further node there. */
static inline bool relays_growing_sums(const PlanStep *step) {
    return step->grows && step->transfer.pattern == SEND_ALONG_SLICES;
}

static inline Wide work_of_nodes(const Ledger *ledger, const Entry *entry, int64_t nodes) {
    const int64_t abreast = lanes_abreast(&ledger->config->machine, entry->step->work.each);
    const Wide work =
        cycles_on_lanes(ledger, entry, entry->node_cycles * divide_up(nodes, abreast));
    if (!relays_growing_sums(entry->step) || nodes < 2)
        return work;
    return wide_max(work, entry->passage.cycles + (nodes - 1) * entry->passage.busy);
}

static inline Wide metered_cycles(const Entry *entry) {
    return entry->passage.cycles + entry->work_cycles * entry->tasks.busiest;
}

/* The replicas take a row each at once, and those count as one. */
static inline bool is_in_every_row(const Ledger *ledger, const Entry *entry) {
    return entry->step->when == WHEN_PRESENTED && entry->period == ledger->fabric.replicas;
}

static inline bool is_sent_ahead(const Ledger *ledger, const PlanStep *step) {
    return step->waits.only_to_work && ledger->config->machine.prefetch;
}

static inline int64_t update_period(const Ledger *ledger) {
    return ledger->update ? ledger->update->period : 1;
}

static inline int64_t most_periods(const Entry *entry) {
    return entry->late_end ? max64(entry->late_end / entry->period, 1) : INT64_MAX;
}

static inline bool nodes_vary(const PlanStep *step) {
    return step->grows || step->involvement;
}

/* Leaves out the work of a step whose nodes vary. */
static inline Wide entry_fixed_cycles(const Entry *entry) {
    return entry_cycles(entry, nodes_vary(entry->step) ? 0 : entry->work_cycles);
}

/* Counts a fixed step's times at the price that it had before faults struck, if it has another now.
 */
static inline Wide sound_times(const Ledger *ledger, const Entry *entry) {
    return entry->eras && ledger->fabric.faults ? entry->when_sound.times : 0;
}

/* Returns the nodes of one task, or a single one where their number is not fixed. */
static inline NodeSet task_nodes(const PlanStep *step, const Work *work) {
    return step_depends_on_data(step) || nodes_vary(step) || step_is_sampled(step) ? nodes_spread(1)
                                                                                   : work->nodes;
}

/* advance.c: charges what follows from the schedules alone. */
void ledger_follow_schedules(Ledger *ledger, Range presentations);

/* Charges a plan of inference afresh, for the nodes that there are now. */
Status ledger_charge_pass(Ledger *ledger);

/* area.c */
Footprint ledger_area(const Ledger *ledger);
bool area_can_be_built(const MachineConfig *machine, const Footprint *area);
void area_describe(const Ledger *ledger, const Footprint *area, Summary *machine, Summary *cost);

/* bill.c */
Bill entry_bill(const Ledger *ledger, const Entry *entry);
Wide ledger_cycles(const Ledger *ledger);

/* Returns one task of a step, for one of the layers that work in it. */
Task work_task(const Ledger *ledger, const PlanStep *step, int index);

/* Says how often a step occurs in these presentations, events aside. */
int64_t entry_times(const Entry *entry, Range presentations);

/* Returns the kind of traffic that a part of its packets counts as, or NULL if it has none. */
const char *entry_kind(const Ledger *ledger, const Entry *entry, Part part);

/* Says whether it has such a part, and no earlier step sends that kind. */
bool entry_opens_kind(const Ledger *ledger, const Entry *entry, Part part);
bool entry_sends(const Ledger *ledger, const Entry *entry, Part part, const char *kind);

/* casualties.c */
int64_t nodes_lost(const Ledger *ledger, const Faults *faults, NodeSet nodes);
bool casualties_take_all(const Ledger *ledger, const Faults *faults);
void casualties_describe(const Ledger *ledger, const Footprint *area, Summary *root);
void casualties_list_reports(const Ledger *ledger, TensorList *list);

/* eras.c: inference follows all training, so its machine has any faults from the start. */
Faults *faults_from_start(const Config *config, const Plan *plan);

/* Returns INT64_MAX unless they strike between two of the presentations that are charged. */
int64_t faults_strike_at(const Ledger *ledger);

/* Keeps the present prices as those of an era. */
Status era_keep(Ledger *ledger, EraName name, Arena *arena);

/* Takes up the prices that hold for a presentation, and returns where they end. */
int64_t era_enter(Ledger *ledger, int64_t presentation);

/* Follows the last charge before the faults strike. */
void era_close(Ledger *ledger);

/* chips.c: `link_bits` has the total of each recorded link. */
Status chips_list_reports(const Ledger *ledger, const int64_t *link_bits, TensorList *list);

/* bill.c: fills in a burden for each layer that works in a step, and counts them. */
int list_burdens(const MachineConfig *machine, const PlanStep *step, Burden *burdens);

/* limits.c: adds what limits the step of this phase that took the most cycles. */
void limits_describe(const Ledger *ledger, const char *phase, Summary *group);

/* links.c */
Status links_list_reports(const Ledger *ledger, TensorList *list);

/* loads.c: once the steps are priced and have their meters. */
Status loads_find(Ledger *ledger, Arena *arena, Arena *scratch);

/* Returns the cycles of the busiest link, with the events since the last call on top of a row. */
Wide loads_take_events(Ledger *ledger);

/* overlap.c */
bool can_overlap(const Ledger *ledger, const Entry *entry);

/* Times a row of the current span, and notes each entry's part in it. */
RowTime overlap_time_row(Ledger *ledger);
void overlap_charge(Ledger *ledger, const RowTime *row, Range presentations);

/* One presentation's events have taken `cycles`, and with them its busiest link takes `links`. */
void overlap_charge_events(Ledger *ledger, const RowTime *row, int64_t presentation, Wide cycles,
                           Wide links);

/* memory.c */
Status memory_find_room(Ledger *ledger, Arena *arena);
bool memory_fits(const Ledger *ledger);
Status memory_check(const Ledger *ledger);
Status memory_refuse_growth(const Ledger *ledger);
int64_t nodes_held(const Ledger *ledger, NodeSet nodes, int64_t pn);

/* Adds up the holdings with this name, or all of them for NULL. */
Wide memory_bytes_on(const Ledger *ledger, const char *name, int64_t pn);
bool memory_is_first_of_name(const Plan *plan, const Holding *holding);

/* reuse.c: what it takes for rows to share their reads, and for PNs to share their chip's rows. */
void reuse_apply(const Ledger *ledger, const PlanStep *step, int index, Task *task);
double reuse_sum_bits(const Ledger *ledger);  /* in the registers of one lane */
double reuse_chip_bits(const Ledger *ledger); /* on one chip */

/* sizes.c: only a growing network has any use for `nodes`. */
Status ledger_lay_wires(Ledger *ledger, int64_t nodes);

/* stored_rows.c: once the transfers are priced. */
void stored_rows_apply(Ledger *ledger);

/* streams.c: once the work is priced. */
void streams_find_waits(const Ledger *ledger, Entry *entry);

/* reuse_choice.c: makes machine.reuse automatic where it is unset and could pay, and chooses it. */
void reuse_derive(Config *config, const Plan *plan);
Status reuse_choose(Ledger *ledger, const Plan *given, Config *config, Arena *arena);

/* Gives a ledger the plan with this reuse, and all that its PNs' silicon depends on. */
Status ledger_fit_plan(Ledger *ledger, const Plan *given, Config *config, int64_t reuse,
                       Arena *arena);

/* energy.c */
double task_joules(const Ledger *ledger, const Footprint *area, Task task);
double level_joules(const Footprint *area, const Traffic *traffic, int level);
double links_joules(const Ledger *ledger, const Footprint *area, const Traffic *traffic);
double totals_joules(const Ledger *ledger, const Footprint *area, const Totals *totals);
void components_describe(const Ledger *ledger, const Footprint *area, Summary *cost);

Use ledger_use(const Ledger *ledger, const Footprint *area, Filter filter);

/* peak.c: returns the highest mean power over one period of updates. It is NAN if memory runs out.
 */
double ledger_peak_watts(const Ledger *ledger, const Footprint *area);

static inline double ledger_seconds(const Ledger *ledger, Wide cycles) {
    return (double)cycles / (ledger->config->machine.clock_mhz * 1e6);
}

/* state.c: takes back what ledger_follow_schedules has charged to a step. */
void entry_forget_schedules(Entry *entry);

/* bill.c */
Totals totals_of(const Ledger *ledger, Filter filter);
double ledger_joules(const Ledger *ledger, const Footprint *area);

/* timeline.c */
Status timeline_list_reports(const Ledger *ledger, TensorList *list);

#endif
