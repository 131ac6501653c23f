#include "node/vitals.h"

#include "base/errand.h"

struct question {
    struct vitals_probe probe;
    enum vitals_depth depth;
    json_object *facts;
};

static void answer(void *state) {
    struct question *question = state;
    question->facts = json_object_new_object();
    question->probe.backend->read_vitals(question->probe.address, question->depth, question->facts);
}

void vitals_ask(struct vitals_probe *probe, enum vitals_depth depth) {
    if (!probe->errand)
        probe->errand =
            errand_start(answer, &(struct question){*probe, depth}, sizeof(struct question));
}

json_object *vitals_collect(struct arena *arena, struct vitals_probe *probe, double deadline) {
    struct question question;
    if (!probe->errand || !errand_collect(probe->errand, deadline, &question))
        return NULL;
    probe->errand = NULL;
    return json_owned(arena, question.facts);
}
