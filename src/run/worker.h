// The child in which drivers are called and benchmarks run.
#pragma once

// Reads one job from standard input and answers on standard output. Returns the exit status.
int worker_main(void);
