/* This reduction merges the ranks' sorted lists, and keeps the head of each. */
#ifndef TRANSPORT_LISTS_H
#define TRANSPORT_LISTS_H

#include "transport/transport.h"

typedef struct {
    Ranked key, payload;
} ListEntry;

/*
 * This is collective. Each of `count` lists has `length` entries in order of key, and gets the
 * first `length` of all ranks'. Entries with the same key must be alike.
 */
void transport_merge_lists(Transport *transport, ListEntry *lists, int64_t count, int length);

#endif
