// ${a.b.c}, ${oc.env:NAME} and ${oc.env:NAME,default} in a config's texts.
#pragma once

#include "base/document.h"

struct interpolator {
    struct arena *arena;
    const struct node *root;
    struct error *error;
    size_t nodes_made, bytes_made; // under the limits of a document
};

// Returns a copy of `node` in which every reference is replaced.
const struct node *interpolate(struct interpolator *interpolator, const struct node *node);
// Replaces `node` only if it is a reference itself, and leaves what it holds alone.
const struct node *interpolate_outer(struct interpolator *interpolator, const struct node *node);
