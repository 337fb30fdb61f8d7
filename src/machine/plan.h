/* A plan is a model's workload: its steps and its memory, as data. It chooses no hardware. */
#ifndef MACHINE_PLAN_H
#define MACHINE_PLAN_H

#include "machine/actions.h"
#include "machine/message.h"

/* This is what one node does in a step. Its operations take the cycles, and its actions the energy.
 */
typedef struct {
    int64_t products; /* each with its accumulation */
    int64_t simple;   /* additions, comparisons, shifts, table look-ups */
    int64_t divisions, roots;
    int64_t short_divisions; /* of a few bits, which a fused lane does within its stages */
    int64_t weights;         /* or other values, that these operations work through one by one */
    int64_t read_bits, written_bits;
    int64_t connections; /* counted in the step that first uses them */
    int64_t
        actions[ACTIONS]; /* for a sum, ACT_ACCUMULATE counts the terms, and covers ACT_REDUCE */
} Operations;

static inline unsigned actions_of(const Operations *each) {
    unsigned actions = each->actions[ACT_ACCUMULATE] > 0 ? BY(ACT_REDUCE) : 0;
    for (int action = 0; action < ACTIONS; action++)
        actions |= each->actions[action] > 0 ? BY(action) : 0;
    return actions;
}

typedef struct {
    NodeSet nodes;
    Operations each;
} Work;

enum { NODE_PARTS = 1 << 16 }; /* for a mean number of nodes */

/* So many nodes do a step's work, in each presentation before `until`. */
typedef struct {
    int64_t until;
    int64_t mean;    /* in parts, over all PNs */
    int64_t busiest; /* on one PN, with those that fused lanes must visit in vain */
} Involved;

/* It serves a step in which not every node works. It may follow schedules, but not the data. */
typedef struct Involvement {
    Involved (*at)(struct Involvement *involvement, int64_t presentation);
} Involvement;

typedef enum {
    WHEN_PRESENTED, /* at each presentation, or after every `period` */
    WHEN_RESET,
    WHEN_SCHEDULED, /* for each value that the sequencer takes from `schedule` */
    WHEN_LOGGED,    /* each event of `stream` is a message of a pair or a report, or else a task */
    WHEN_TRACED,    /* its messages come from a trace */
    WHEN_CREATED,   /* for each event of `stream`, which adds a node to a growing network */
} When;

/*
 * A step waits for the one before it in its row, and its work proceeds while its messages stream
 * in. A row waits for the whole of the row before, unless a step names what it waits for instead.
 */
typedef struct {
    bool only_to_work; /* its messages do not depend on learning, so they wait for nothing */
    const char *phase; /* whose last step must have ended, */
    int64_t rows;      /* so many rows earlier; the plan holds the memory for so many in flight */
} Wait;

/*
 * A step occupies the lanes of the nodes that work, and the ports and links of its transfer.
 * A plan describes one replica. All do each step at once, so one without a `period` serves R rows.
 * The steps with a period, which is the same for all, wait for all earlier rows and hold up all
 * later ones. Events come with those steps, or in a plan with only one row in flight.
 */
typedef struct PlanStep {
    const char *phase;
    When when;
    int64_t period;
    const Schedule *schedule;
    bool whole; /* the schedule's values are floored, so a ramp changes only now and then */
    int stream;
    Wait waits;
    bool grows;      /* its work is done by each node that events have created */
    bool is_kept;    /* a later step needs its values again */
    bool is_untimed; /* it passes while the weights are loaded, before the first cycle */
    /*
     * It is set where fused lanes take one node at a time, because each node also passes a unit of
     * which a PN has only one. A value then takes so many cycles, if a lane has one stage.
     */
    int64_t stages;
    Involvement *involvement; /* NULL where all of its nodes work */
    int64_t waiting_bits;     /* that each PN keeps of a row until this search is over */
    int64_t chip_bits;        /* that each chip has stored, and now reads again */
    Transfer transfer;
    Work work;
    const Work *more_work; /* further layers that work at the same time */
    int more_count;
    struct PlanStep *next;
} PlanStep;

static inline const Work *step_work(const PlanStep *step, int index) {
    return index == 0 ? &step->work : &step->more_work[index - 1];
}

static inline bool step_depends_on_data(const PlanStep *step) {
    return step->when == WHEN_LOGGED || step->when == WHEN_CREATED || step->grows;
}

/* Each row gives it other PNs, so it is priced for a sample of the rows. */
static inline bool step_is_sampled(const PlanStep *step) {
    return step->transfer.among && step->transfer.among->varies;
}

/* These say for which rows a PN keeps a holding. plan_fit counts them. */
typedef enum {
    HELD_ONCE,
    HELD_IN_FLIGHT,
    HELD_IN_HAND, /* the rows that take a step together, and as many that are coming in */
    HELD_OWN,     /* those in hand if its chip holds all in flight, and otherwise all */
} HeldRows;

/* A holding is memory that each node of a set needs. Those of one name are reported together. */
typedef struct Holding {
    const char *name;
    NodeSet nodes;
    int64_t bits;
    HeldRows rows;
    struct Holding *next;
} Holding;

typedef struct Plan {
    Arena *arena;
    PlanStep *steps;
    Holding *holdings;

    /* These are in the order in which a value passes through them. */
    Unit *units;
    int64_t unit_count, unit_room;
    double activity; /* their energy on this model's values, over that on random ones */

    /* A small store beside a PN's memory has the holdings of this name, and so many more bits. */
    const char *operands;
    int64_t operand_bits;
    int64_t row_operand_bits; /* more, for each of the rows that take a step together */
    int64_t operand_words; /* of that store, which are written alone, and not as part of a flit */
    int64_t twin_bits;     /* of a PN's memory, which always equal others of the same PN */

    int weight_bits, input_bits;
    bool is_float;

    /* A growing network starts empty. Node k lives in cluster k mod C, and every holding is per
     * node. */
    bool grows;
    int64_t final_nodes; /* that its machine is built for, or 0 where they are not known */
    const char *nodes_name, *limit_key; /* for the message that refuses further growth */

    /* What is left of the run after its last whole period joins that period. */
    bool last_period_takes_rest;

    int sum_bits;      /* of a node's sum for one row */
    int64_t most_rows; /* of a group or a pass that may be in flight; 0 where there is neither */

    /* Where each row visits other PNs, its sequencer keeps so many bits of it. Else both are 0. */
    Selector *selector;
    int64_t kept_row_bits;

    /* plan_fit sets these. */
    int64_t reuse;     /* rows that take each step together */
    int64_t chip_bits; /* of the rows in flight, where a chip holds them for its PNs */
    int64_t own_rows;  /* of those in flight, that a PN holds itself */

    /* In inference, the price is that of so many rows, however long the training. Else it is 0. */
    int64_t pass;
} Plan;

Status plan_create(int weight_bits, int input_bits, bool is_float, Arena *arena, Plan **plan);

/* These copy their argument; check arena_status() once the plan is complete. */
void plan_step(Plan *plan, PlanStep step);
void plan_hold(Plan *plan, const char *name, NodeSet nodes, int64_t bits);
void plan_hold_rows(Plan *plan, const char *name, NodeSet nodes, int64_t bits, HeldRows rows);

/*
 * A model plans for rows that go alone, and a growing network for nodes on every PN. This copies
 * its plan for a machine with so much reuse, and with feeds for just the PNs of its final nodes.
 */
Status plan_fit(const Plan *given, const Config *config, int64_t reuse, Arena *arena,
                const Plan **plan);

bool plan_depends_on_data(const Plan *plan);

/* Counts the rows that may be under way at once. */
int64_t plan_rows_in_flight(const Plan *plan);

/* Returns the presentations from one update to the next, or 0 where no step has a period. */
int64_t plan_period(const Plan *plan);

/*
 * Lets the rows of a group of so many in one replica overlap. Returns those in flight without
 * reuse: machine.rows_in_flight, if set.
 */
int64_t plan_group(Plan *plan, const Config *config, int64_t group, int64_t otherwise);

/* Makes it a plan of inference, in which all replicas take as many rows, and none waits. */
Wait plan_inference(Plan *plan, const Config *config, int64_t rows, const char *last_phase);

/* `phase` needs each row again. Under machine.shared_rows, a step brings it from its chip's copy.
 */
void plan_share_rows(Plan *plan, const Config *config, const char *phase, Transfer row);

#define PLAN_UNITS(plan, actions, ...) \
    plan_units(plan, actions, (Unit[]){__VA_ARGS__}, COUNT_OF(((Unit[]){__VA_ARGS__})))
void plan_units(Plan *plan, unsigned actions, const Unit *units, int count);

/* Adds the unit of ACT_DIVIDE or ACT_ROOT, which finds one bit of its result at a time. */
void plan_bit_by_bit(Plan *plan, Action action, int bits);

#define FOR_EACH_UNIT(unit, plan)            \
    for (const Unit *(unit) = (plan)->units; \
         (unit) && (unit) < (plan)->units + (plan)->unit_count; (unit)++)

/* Says whether two plans of one network ask the same work of its nodes. */
bool plans_work_alike(const Plan *a, const Plan *b);

/* The sequencer sends a parameter whenever its schedule gives a new value. */
void plan_parameter(Plan *plan, const Schedule *schedule, bool whole, NodeSet users);

static inline Transfer feed(const char *kind, int64_t count, int bits, NodeSet users) {
    return (Transfer){SEND_FEED, kind, bits, count, .to = users, .enters = true};
}

/* Each PN of a cluster gets only its slice of these. */
static inline Transfer feed_inputs(int64_t count, int bits, NodeSet to) {
    Transfer transfer = feed("input", count, bits, to);
    transfer.is_sliced = true;
    return transfer;
}

/* Where nodes span several PNs, these add their sums on the way to the first. */
void plan_join_slices(Plan *plan, const char *phase, NodeSet nodes, int bits);
PlanStep slices_joined(const Plan *plan, const char *phase, NodeSet nodes, int bits);

/* Likewise, a value of each node passes from the first of its PNs to all others. */
void plan_tell_slices(Plan *plan, const char *phase, const char *kind, NodeSet nodes, int bits);

/* This is bits_for, for sums of products that may pass 64 bits. */
static inline int bits_for_wide(Wide largest) {
    return largest >> 64 ? 64 + bits_for((uint64_t)(largest >> 64)) : bits_for((uint64_t)largest);
}

#endif
