#include "node/kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "node/snapshot.h"

static void close_file(void *file) {
    fclose(file);
}

struct kernel_log *kernel_log_open(struct arena *arena) {
    enum { BUFFER_BYTES = 16384 }; // the kernel refuses a read that is too short for the record
    struct kernel_log *log = NEW(arena, struct kernel_log);
    char *buffer = NEW_ARRAY(arena, char, BUFFER_BYTES);
    int file = open(system_path(arena, "/dev/kmsg"), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    log->sequence = -1;
    log->file = file < 0 ? NULL : fdopen(file, "r");
    if (log->file) {
        setvbuf(log->file, buffer, _IOFBF, BUFFER_BYTES);
        arena_defer(arena, close_file, log->file);
    }
    return log;
}

// A record is "<priority>,<sequence>,<microseconds>,<flags>;<text>", and then indented lines.
bool kernel_log_next(struct kernel_log *log) {
    while (log->file) {
        clearerr(log->file);
        if (!fgets(log->line, sizeof log->line, log->file)) {
            if (ferror(log->file) && errno == EPIPE) // records were overwritten as we read
                continue;
            break;
        }
        char *field = strchr(log->line, ','), *text = strchr(log->line, ';');
        if (*log->line == ' ' || !field || !text)
            continue;
        log->sequence = strtol(field + 1, &field, 10);
        log->seconds = strtod(field + 1, NULL) * 1e-6;
        text[strcspn(text, "\n")] = 0;
        log->text = text + 1;
        return true;
    }
    return false;
}

// A loop device holds a user's image, not the node's storage.
// Each matches from the line's start. Elsewhere in a line there may be a name that a user chose.
static const struct sign {
    const char *fact;
    enum area area;
    const char *expression;
} signs[] = {
    {"log_gpu_fell_off", AREA_NODE, "NVRM: (GPU \\S+|The NVIDIA GPU .*) .*fallen off the bus"},
    {"log_memory_failure", AREA_MEMORY,
     "mce: Uncorrected hardware memory error|EDAC MC\\d+: \\d+ UE |Memory failure: 0x\\w+: "
     "recovery action"},
    {"log_machine_check", AREA_NODE, "mce: \\[Hardware Error\\]: "},
    {"log_lockup", AREA_NODE,
     "(NMI )?[Ww]atchdog: (BUG: soft lockup|Watchdog detected hard LOCKUP)|INFO: task .* blocked "
     "for more than"},
    {"log_storage_failure", AREA_STORAGE,
     "EXT4-fs \\((?!loop)\\S+\\): Remounting filesystem read-only|"
     "XFS \\((?!loop)\\S+\\): .*(Shutting down filesystem|has been shut down)|"
     "BTRFS \\w+ \\((?!device loop).*\\): forced readonly|md/raid\\d*:\\S+ Disk failure on|"
     "nvme nvme\\d+: (Removing after probe failure|Disabling device after reset failure)"},
    {"log_storage_timeout", AREA_STORAGE, "nvme nvme\\d+: (controller is down|I/O .*timeout)"},
    {"log_adapter_power", AREA_NETWORK, "mlx5_core \\S+ .*insufficient power on the PCIe slot"},
    {"log_optics_hot", AREA_NETWORK, "mlx5_core \\S+ .*Port module event.*High Temperature"},
};

static const char xid_expression[] =
    "(?:NVRM: |nvidia-nvswitch\\d+: (?<switch>S))Xid "
    "\\((?:PCI:)?(?<address>[0-9a-fA-F:.]+)[^)]*\\): (?<code>\\d{1,6}),";

static const char *shortened(struct arena *arena, const char *text) {
    return arena_printf(arena, "%.240s", text);
}

// Under "xids", by code: {"count", "seconds" and "sequence" of the last, "text", "fatal"}.
static void add_xid(struct snapshot *snapshot, const struct pattern *match,
                    const struct kernel_log *log) {
    struct arena scope = {0};
    struct span code = pattern_named_group(match, "code"),
                place = pattern_named_group(match, "address");
    struct pci_address address =
        pci_address_of(arena_printf(&scope, "%.*s", (int)place.length, place.start));
    bool of_switch = pattern_named_group(match, "switch").start;
    json_object *facts = of_switch
                             ? snapshot_area(snapshot, AREA_SWITCHES)
                             : snapshot_part(snapshot, address.text, address.text,
                                             arena_printf(&scope, "the GPU at %s", address.text));
    json_object *event = json_member(
        json_member(facts, of_switch ? "sxids" : "xids", json_object_new_object),
        arena_printf(&scope, "%.*s", (int)code.length, code.start), json_object_new_object);
    bool first = !json_has(event, "count");
    bool fatal = strstr(log->text, " Fatal") && !strstr(log->text, " Nonfatal");
    // One event may take several lines. For 154, which names a step to take, the last one holds.
    json_put_integer(event, "count",
                     json_integer_at(event, "count") +
                         (first || log->seconds > json_number_at(event, "seconds") + 1));
    json_put_number(event, "seconds", log->seconds);
    json_put_integer(event, "sequence", log->sequence);
    if (first || (fatal && !json_flag_at(event, "fatal")) || text_starts_with(code.start, "154,")) {
        json_put_text(event, "text", shortened(&scope, log->text));
        json_put_flag(event, "fatal", fatal);
    }
    arena_release(&scope);
}

void read_kernel_log(struct snapshot *snapshot) {
    struct arena *arena = snapshot->arena;
    struct kernel_log *log = kernel_log_open(arena);
    if (!log->file) {
        json_put_text(snapshot->root, "log_unread", strerror(errno));
        return;
    }
    struct error never;
    struct pattern *xid = pattern_compile(arena, xid_expression, &never),
                   *patterns[COUNT_OF(signs)];
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        patterns[i] = pattern_compile(arena, signs[i].expression, &never);
    double since = clock_seconds() - snapshot->query.log_seconds;
    for (bool first = true; kernel_log_next(log); first = false) {
        if (first && log->sequence - 1 > snapshot->query.log_sequence && log->seconds > since)
            json_put_number(snapshot->root, "log_starts", log->seconds);
        if (log->seconds < since || log->sequence <= snapshot->query.log_sequence)
            continue;
        if (pattern_matches_start(xid, log->text))
            add_xid(snapshot, xid, log);
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            if (pattern_matches_start(patterns[i], log->text))
                json_put_text(snapshot_area(snapshot, signs[i].area), signs[i].fact,
                              shortened(arena, log->text));
    }
    json_put_integer(snapshot->root, "log_sequence", log->sequence);
}
