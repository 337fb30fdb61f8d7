/* This decides who may use a file that replaces another, or that holds a part of it. */
#ifndef RECORD_ACCESS_H
#define RECORD_ACCESS_H

#include <sys/stat.h>

/* Gives the mode to create it with. If `model` exists, it is private until access_copy. */
mode_t access_at_first(const char *model);

/*
 * Gives an open file or folder the owner, group, ACL and mode of `model`, if that exists, and its
 * owner the bits of `also`. Where one of them cannot be kept, nobody gains access.
 */
void access_copy(int descriptor, const char *model, mode_t also);

#endif
