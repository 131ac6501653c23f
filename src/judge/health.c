#include "judge/health.h"

#include <math.h>

#include "base/text.h"
#include "judge/health_rules.h"
#include "node/health.h"

static const char *const treatment_names[] = {"ignore", "warning", "defect", NULL};

bool health_check_treatment(const char *treatment, struct error *error) {
    const char *equals = strrchr(treatment, '=');
    if (!equals || option_choice(treatment_names, equals + 1) < 0)
        return REFUSE(error, "'%.200s' is not NAME=defect, NAME=warning or NAME=ignore", treatment);
    struct arena scope = {0};
    const char *name = arena_printf(&scope, "%.*s", (int)(equals - treatment), treatment);
    text_list checks = text_split(&scope, "xid sxid", " ");
    for (const struct health_rule *rule = health_rules; rule->check; rule++)
        LIST_ADD(&scope, checks, rule->check);
    // A code, or a part that this node may lack.
    const char *code = strcasestr(name, "xid");
    bool known = code && *name != '/' ? code[3] == '-' && text_to_integer(code + 4, &(long){0})
                                      : strpbrk(name, "0123456789/") != NULL;
    FOR_EACH (check, checks)
        known |= strcasecmp(*check, name) == 0;
    known = known || REFUSE_UNKNOWN(error, "check", name, &checks);
    arena_release(&scope);
    return known;
}

void hearing_charge(const struct hearing *hearing, const char *check, struct charge charge) {
    struct docket *docket = hearing->docket;
    struct arena *arena = docket->arena;
    charge.subject.part = json_text_at(arena, hearing->facts, "part");
    const char *family = strstr(check, "xid-")
                             ? arena_printf(arena, "%.*s", (int)strcspn(check, "-"), check)
                             : check;
    const char *names[] = {check, family, charge.subject.part, hearing->name};
    bool ignored = false;
    FOR_EACH (treatment, hearing->health->treatments) {
        const char *equals = strrchr(*treatment, '=');
        const char *name = arena_printf(arena, "%.*s", (int)(equals - *treatment), *treatment);
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            if (strcasecmp(names[i], name) == 0) {
                charge.severity = (enum severity)option_choice(treatment_names, equals + 1);
                ignored = charge.severity == SEVERITY_NONE;
            }
        }
    }
    charge.detail =
        arena_printf(arena, "%s [%s%s]", charge.detail, check, ignored ? ", ignored" : "");
    if (charge.severity == SEVERITY_NONE)
        docket_note(docket, &charge);
    else
        LIST_ADD(arena, docket->charges, charge);
}

// NaN when the fact is absent.
static double value_of(const json_object *facts, const char *fact) {
    const json_object *value = json_object_object_get(facts, fact);
    return !value                                         ? (double)NAN
           : json_object_is_type(value, json_type_string) ? 1
                                                          : json_object_get_double(value);
}

static const json_object *parts_of(const json_object *snapshot) {
    return json_object_object_get(snapshot, "parts");
}

struct likeness {
    double greatest; // NaN when no like part has the fact
    size_t same, other;
};

static struct likeness compare_with_like(const struct hearing *hearing, const char *fact) {
    struct likeness likeness = {(double)NAN};
    json_object *like = json_object_object_get(hearing->facts, "like");
    FOR_EACH_MEMBER (name, facts, parts_of(hearing->health->now)) {
        if (facts == hearing->facts || !json_has(facts, fact) ||
            !json_object_equal(like, json_object_object_get(facts, "like")))
            continue;
        likeness.greatest = fmax(likeness.greatest, value_of(facts, fact));
        bool same = json_object_equal(json_object_object_get(facts, fact),
                                      json_object_object_get(hearing->facts, fact));
        likeness.same += same;
        likeness.other += !same;
    }
    return likeness;
}

// The shorter stretch shows a burst that the longer one would thin out.
static bool rises(const struct hearing *hearing, const struct health_rule *rule,
                  struct evidence *evidence) {
    const struct health_case *health = hearing->health;
    const json_object *starts[] = {health->before_tests, health->earlier};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        double seconds =
            json_number_at(health->now, "seconds") - json_number_at(starts[i], "seconds");
        double rise =
            evidence->value -
            value_of(json_object_object_get(parts_of(starts[i]), hearing->name), rule->fact);
        double limit =
            evidence->expected * (rule->per_seconds > 0 ? fmax(seconds / rule->per_seconds, 1) : 1);
        if (rise > limit) {
            *evidence = (struct evidence){evidence->metric, rise, floor(limit)};
            return true;
        }
    }
    return false;
}

// Whatever is absent is NaN, and makes every comparison false.
static bool holds(const struct hearing *hearing, const struct health_rule *rule,
                  struct evidence *evidence) {
    const json_object *earlier =
        json_object_object_get(parts_of(hearing->health->earlier), hearing->name);
    struct likeness like = compare_with_like(hearing, rule->fact);
    evidence->value = value_of(hearing->facts, rule->fact);
    evidence->expected = rule->limit + (rule->plus ? value_of(hearing->facts, rule->plus) : 0) +
                         (rule->plus_like ? like.greatest : 0);
    switch (rule->comparison) {
    case ABOVE:
        return evidence->value > evidence->expected;
    case BELOW:
        return evidence->value < evidence->expected;
    case RISES:
        return rises(hearing, rule, evidence);
    case PERSISTS:
        return evidence->value > 0 && value_of(earlier, rule->fact) > 0;
    default:
        return like.other > like.same;
    }
}

static const char *filled_in(struct arena *arena, const char *text, const json_object *facts,
                             struct evidence evidence) {
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    for (size_t plain; text[plain = strcspn(text, "{")]; text = strchr(text + plain, '}') + 1) {
        const char *name =
            arena_printf(arena, "%.*s", (int)strcspn(text + plain + 1, "}"), text + plain + 1);
        json_object *fact = json_object_object_get(facts, name);
        fwrite(text, 1, plain, out);
        if (json_object_is_type(fact, json_type_string))
            fputs(json_object_get_string(fact), out);
        else
            fprintf(out, "%.12g",
                    text_equal(name, "value")   ? evidence.value
                    : text_equal(name, "limit") ? evidence.expected
                                                : value_of(facts, name));
    }
    fputs(text, out);
    return text_stream_close(&stream, arena);
}

static void apply_rules(const struct hearing *hearing) {
    struct arena *arena = hearing->docket->arena;
    const char *decided = NULL;
    for (const struct health_rule *rule = health_rules; rule->check; rule++) {
        struct evidence evidence = {rule->fact};
        if (text_equal(rule->check, decided) || !json_has(hearing->facts, rule->fact) ||
            !holds(hearing, rule, &evidence))
            continue;
        decided = rule->check;
        struct charge charge = {rule->severity,
                                {0},
                                rule->ailment->topic,
                                filled_in(arena, rule->detail, hearing->facts, evidence),
                                rule->ailment->remedy};
        if (strstr(rule->detail, "{value}"))
            charge.evidence[0] = (struct evidence){arena_printf(arena, "health/%s", rule->fact),
                                                   evidence.value, evidence.expected};
        hearing_charge(hearing, rule->check, charge);
    }
}

// One line for each thing and reason, with the parts that it holds for.
static void list_unread(struct docket *docket, const json_object *parts) {
    struct arena *arena = docket->arena;
    json_object *groups = json_owned(arena, json_object_new_object());
    FOR_EACH_MEMBER (name, facts, parts)
        FOR_EACH_MEMBER (what, why, json_object_object_get(facts, "unread"))
            json_append(json_member(json_member(groups, what, json_object_new_object),
                                    json_object_get_string(why), json_object_new_array),
                        json_object_get(json_object_object_get(facts, "part")));
    FOR_EACH_MEMBER (what, reasons, groups) {
        FOR_EACH_MEMBER (why, names, reasons) {
            text_list list = json_texts_at(arena, reasons, why);
            docket_omit(docket,
                        arena_printf(arena, "%s of %s", what,
                                     list.count > 1 ? text_join(arena, &list, ", ")
                                                    : part_title(docket, list.items[0])),
                        arena_text(arena, why), text_equal(what, VITALS_WHOLE));
        }
    }
}

static void list_blind_spots(struct docket *docket, const struct health_case *health) {
    list_unread(docket, parts_of(health->now));
    if (json_has(health->now, "log_unread"))
        docket_omit(docket, "kernel log", json_text_at(docket->arena, health->now, "log_unread"),
                    false);
    if (json_has(health->now, "log_starts"))
        docket_omit(docket, "older kernel log",
                    arena_printf(docket->arena, "it holds only the last %.0f minutes",
                                 (json_number_at(health->now, "seconds") -
                                  json_number_at(health->now, "log_starts")) /
                                     60),
                    false);
    if (!health->earlier && !health->before_tests)
        docket_omit(docket, "rises of error counters", health->why_no_earlier, false);
}

static double seen(struct arena *arena, const json_object *figures, const char *fact,
                   const struct node_gpu *gpu) {
    return value_of(figures, arena_printf(arena, "gpu_%s:%ld", fact, gpu->index));
}

static void add_what_tests_saw(struct arena *arena, const struct plan *plan,
                               const struct node_gpu *gpu, json_object *facts) {
    static const char *const slowdowns[] = {"overheated", "braked", "slowed_by_hardware", "hot"};
    static const char *const heats[] = {"temperature", "memory_temperature"};
    for (size_t i = 0; i < COUNT_OF(slowdowns); i++) {
        double samples = 0;
        FOR_EACH (step, plan->steps)
            samples += fmax(seen(arena, step->seen.sums, slowdowns[i], gpu), 0);
        json_put_number(facts, arena_printf(arena, "samples_%s", slowdowns[i]), samples);
    }
    for (size_t i = 0; i < COUNT_OF(heats); i++) {
        double hottest = value_of(facts, heats[i]);
        FOR_EACH (step, plan->steps)
            hottest = fmax(hottest, seen(arena, step->seen.most, heats[i], gpu));
        json_put_number(facts, arena_printf(arena, "most_%s", heats[i]), hottest);
    }
    FOR_EACH_LAUNCH (launch, plan)
        FOR_EACH (reading, launch->result.readings)
            if (reading->timeline.count && text_equal(reading->unit, "C") &&
                text_equal(reading->subject.part, gpu->part) && launch->result.problems.count == 0)
                json_put_number(facts, "sustained_temperature", reading->value);
}

void judge_health(struct docket *docket, const struct health_case *health,
                  const struct plan *plan) {
    struct arena *arena = docket->arena;
    FOR_EACH (gpu, docket->inventory->gpus)
        if (health_facts_of(health->now, gpu->part))
            add_what_tests_saw(arena, plan, gpu, health_facts_of(health->now, gpu->part));
    if (health->expected_ports > 0)
        json_put_integer(health_facts_of(health->now, "network"), "expected_ports",
                         health->expected_ports);
    FOR_EACH_MEMBER (name, facts, parts_of(health->now)) {
        struct hearing hearing = {docket, health, plan, name, facts};
        apply_rules(&hearing);
        judge_xids(&hearing);
    }
    list_blind_spots(docket, health);
}

const char *health_causes(const struct docket *docket, const struct step *step,
                          const struct reading *reading) {
    static const char *const slowdowns[][2] = {
        {"overheated", "its hardware cut the clock for heat"},
        {"hot", "the driver lowered its clock for heat"},
        {"braked", "the power brake was on"},
        {"clock_set", "its clock is set by hand"}};
    struct arena *arena = docket->arena;
    const struct node_gpu *gpu = inventory_find_gpu(docket->inventory, reading->subject.part);
    const char *causes = "";
    if (!gpu || reading->resource > RESOURCE_SUSTAINED)
        return causes;
    const json_object *facts = health_facts_of(docket->snapshot, gpu->part);
    for (size_t i = 0; i < COUNT_OF(slowdowns); i++)
        if (seen(arena, step->seen.sums, slowdowns[i][0], gpu) > 0 ||
            value_of(facts, slowdowns[i][0]) > 0)
            causes = arena_printf(arena, "%s; %s", causes, slowdowns[i][1]);
    double hottest =
        fmax(seen(arena, step->seen.most, "temperature", gpu), value_of(facts, "temperature"));
    if (strstr(causes, "heat") && hottest > 0)
        causes = arena_printf(arena, "%s; it reached %.0f C", causes, hottest);
    if (value_of(facts, "power_limit") < value_of(facts, "default_power_limit"))
        causes =
            arena_printf(arena, "%s; its power is capped at %.0f of %.0f W", causes,
                         value_of(facts, "power_limit"), value_of(facts, "default_power_limit"));
    return causes;
}
