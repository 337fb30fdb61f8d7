/* This is what a ledger keeps for each step of its plan. */
#ifndef MACHINE_LEDGER_ENTRY_H
#define MACHINE_LEDGER_ENTRY_H

#include "machine/meters/meter.h"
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

/* Returns the passage of the times before faults struck. That of a meter holds both eras. */
static inline const Passage *sound_passage(const Entry *entry) {
    return entry->eras && !entry->meter ? &entry->eras[SOUND_ERA].passage : &entry->passage;
}

static inline const Passage *entry_passage(const Entry *entry) {
    return entry->sample ? entry->sample : &entry->passage;
}

/* Work proceeds while the messages stream in, unless it waits for them to be stored. */
static inline Wide entry_cycles(const Entry *entry, Wide work) {
    const Passage *passage = entry_passage(entry);
    const Wide start = entry->is_stored ? passage->cycles : passage->latency;
    return wide_max(passage->cycles + entry->tail, start + entry->stall + work) - entry->lead;
}

/* Its passage is that of one node in each cluster, and repeats for each further node there. */
static inline bool relays_growing_sums(const PlanStep *step) {
    return step->grows && step->transfer.pattern == SEND_ALONG_SLICES;
}

static inline Wide metered_cycles(const Entry *entry) {
    return entry->passage.cycles + entry->work_cycles * entry->tasks.busiest;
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

#endif
