/* The first steps of a ModelKind, which need no network. */
#ifndef MODELS_BACKPROP_RESOLVE_H
#define MODELS_BACKPROP_RESOLVE_H

#include "models/model.h"

Status backprop_encoding(Config *config, Encoding *encoding);
Status backprop_resolve(Config *config, const Schema *schema, int64_t *nodes);

#endif
