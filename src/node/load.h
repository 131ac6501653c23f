#pragma once

// How many processors are busy, over a fifth of a second; 0 when that is no more than a node's own
// services take, or cannot be read.
double host_foreign_load(void);
// Since the boot: in user mode, niced, and in the kernel.
double host_busy_seconds(void);
