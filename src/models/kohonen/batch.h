/*
 * This is batch training on one rank. With replicas, ranks form teams, and each team searches its
 * rows in a copy of the whole map. Twins divide their part of that copy among them, so that for
 * everything but training each node still has one owner.
 */
#ifndef MODELS_KOHONEN_BATCH_H
#define MODELS_KOHONEN_BATCH_H

#include "exchange/all_reduce.h"
#include "exchange/teams.h"
#include "exchange/winner.h"
#include "models/kohonen/batch_sums.h"
#include "models/kohonen/shortlist.h"
#include "models/model.h"

typedef struct {
    TeamLayout layout;
    Teams teams;
    AllReducer reducer;
    WinnerSearch search;
    BatchSums sums;       /* of the nodes of the copy */
    Codebook *copy, *own; /* one and the same, where there is one team */
    Shortlist *shortlist; /* of the copy, if any */
    EventLog *events;
    int64_t grain; /* the nodes that stay together on a rank */
    Range owned;   /* counted within the copy */
    bool is_copied, has_stored_sums;
    int64_t order[SEARCHED_TOGETHER]; /* this team's rows */
    Ranked candidates[SEARCHED_TOGETHER], winners[SEARCHED_TOGETHER];
} BatchTrainer;

/* Returns the nodes that this rank owns, under any kind of training. */
Share owned_nodes(const ModelSetup *setup);

double batch_bytes(const ModelSetup *setup, const CodebookShape *own);

/* It is collective, and comes first, since no rank may fail before it. */
Status batch_open(const ModelSetup *setup, BatchTrainer *trainer);
Status batch_create(const ModelSetup *setup, const CodebookShape *own, Codebook *codebook,
                    Shortlist *shortlist, SearchKind search, BatchTrainer *trainer);

/* ---- Collective ---- */

/* Finds the winners of some rows of one batch, and adds the rows to its sums. */
const Ranked *batch_present(BatchTrainer *trainer, const InputQueue *queue, int64_t presentation);

/* Ends the batch: each node that a row has reached takes its mean. */
void batch_update(BatchTrainer *trainer, int64_t presentation);

/* Leaves all that has been summed for a node with its owner. */
void batch_collect(BatchTrainer *trainer);

#endif
