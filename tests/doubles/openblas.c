// A solver that solves nothing, for the residual check to catch.
#include "vendor/openblas.h"

#define PROTOTYPE(result, name, parameters) result name parameters;
OPENBLAS_FUNCTIONS(PROTOTYPE)

char *openblas_get_config(void) {
    return "stand-in";
}
int openblas_get_num_threads(void) {
    return 1;
}
void dgetrf_(const int *rows, const int *columns, double *matrix, const int *leading, int *pivots,
             int *status) {
}
void dgetrs_(const char *form, const int *size, const int *count, const double *matrix,
             const int *leading, const int *pivots, double *sides, const int *side_leading,
             int *status, size_t form_length) {
}
