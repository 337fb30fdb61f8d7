/* This is the MPI side of a Transport, shared by this folder's files. */
#ifndef TRANSPORT_COMMUNICATOR_H
#define TRANSPORT_COMMUNICATOR_H

#include <mpi.h>

#include "base/arena.h"

typedef struct Communicator {
    MPI_Comm comm;
    MPI_Datatype ranked_type;
    MPI_Op least;
    int list_length; /* of the last merge of lists; 0 while the next two do not exist */
    MPI_Datatype list_type;
    MPI_Op merge;
    int *counts, *starts; /* per rank, for collectives with parts of different sizes */
    MPI_Request *sends, receives[2];
    int sends_started, sends_room;
    Arena arena;
} Communicator;

void communicator_forget_lists(Communicator *communicator);

#endif
