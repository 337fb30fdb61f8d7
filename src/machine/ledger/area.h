/* These size a ledger's machine: its memory, its wires and its silicon. */
#ifndef MACHINE_LEDGER_AREA_H
#define MACHINE_LEDGER_AREA_H

#include "machine/ledger/account.h"
#include "machine/silicon/routers.h"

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

enum { TRACE_WORD_BITS = 64 }; /* the width of an unlimited link, where no plan names a message */

/* backlog.c: with faults, it is never less than that of the sound machine. */
Backlog ledger_backlog(const Ledger *ledger);

/* An unlimited link is built for the widest message. A slow one moves part of a bit per cycle. */
double flit_bits(const Ledger *ledger, const Level *level);

/* area.c */
Footprint ledger_area(const Ledger *ledger);
bool area_can_be_built(const MachineConfig *machine, const Footprint *area);
void area_describe(const Ledger *ledger, const Footprint *area, Summary *machine, Summary *cost);

/* memory.c */
Status memory_find_room(Ledger *ledger, Arena *arena);
bool memory_fits(const Ledger *ledger);
Status memory_check(const Ledger *ledger);
Status memory_refuse_growth(const Ledger *ledger);
int64_t nodes_held(const Ledger *ledger, NodeSet nodes, int64_t pn);

/* Adds up the holdings with this name, or all of them for NULL. */
Wide memory_bytes_on(const Ledger *ledger, const char *name, int64_t pn);
bool memory_is_first_of_name(const Plan *plan, const Holding *holding);

/* sizes.c: only a growing network has any use for `nodes`. */
Status ledger_lay_wires(Ledger *ledger, int64_t nodes);

/* reuse_choice.c: makes machine.reuse automatic where it is unset and could pay, and chooses it. */
void reuse_derive(Config *config, const Plan *plan);
Status reuse_choose(Ledger *ledger, const Plan *given, Config *config, Arena *arena);

/* Gives a ledger the plan with this reuse, and all that its PNs' silicon depends on. */
Status ledger_fit_plan(Ledger *ledger, const Plan *given, Config *config, int64_t reuse,
                       Arena *arena);

#endif
