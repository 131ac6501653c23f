#pragma once

// How many processors are busy, over a fifth of a second; 0 when that is no more than a node's own
// services take, or cannot be read.
double host_foreign_load(void);
