// The host's memory and storage.
#include <errno.h>
#include <math.h>
#include <mntent.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/file.h"
#include "base/names.h"
#include "base/text.h"
#include "node/snapshot.h"

void read_host_memory(struct snapshot *snapshot) {
    static const char folder[] = "/sys/devices/system/edac/mc";
    struct arena *arena = snapshot->arena;
    text_list names = system_names(arena, folder);
    bool counted = false;
    FOR_EACH (name, names) {
        double uncorrected = system_number("%s/%s/ue_count", folder, *name);
        if (isnan(uncorrected))
            continue;
        json_object *facts = snapshot_part(snapshot, *name, *name,
                                           arena_printf(arena, "memory controller %s", *name));
        snapshot_put(facts, "host_uncorrected", uncorrected);
        snapshot_put(facts, "host_corrected", system_number("%s/%s/ce_count", folder, *name));
        counted = true;
    }
    json_object *facts = snapshot_area(snapshot, AREA_MEMORY);
    const char *poisoned =
        text_field(arena, system_text(arena, "/proc/meminfo"), "HardwareCorrupted");
    if (poisoned)
        snapshot_put(facts, "poisoned_kib", strtod(poisoned, NULL));
    if (!counted)
        vitals_note_unread(facts, "ECC errors", "no EDAC driver is loaded");
}

static void read_drives(struct snapshot *snapshot) {
    struct arena *arena = snapshot->arena;
    text_list drives = system_names(arena, "/sys/class/nvme"),
              devices = system_names(arena, "/sys/block");
    FOR_EACH (name, drives) {
        json_object *facts =
            snapshot_part(snapshot, *name, *name, arena_printf(arena, "drive %s", *name));
        json_put_flag(facts, "drive_dead",
                      text_equal(system_text(arena, "/sys/class/nvme/%s/state", *name), "dead"));
    }
    FOR_EACH (name, devices) {
        double missing = system_number("/sys/block/%s/md/degraded", *name);
        if (!isnan(missing))
            snapshot_put(
                snapshot_part(snapshot, *name, *name, arena_printf(arena, "array %s", *name)),
                "array_missing", missing);
    }
}

struct mount_query {
    char path[PATH_MAX];
    struct statvfs space;
    int problem;
};

static void ask_mount(void *state) {
    struct mount_query *query = state;
    query->problem = statvfs(query->path, &query->space) == 0 ? 0 : errno;
}

struct mount {
    json_object *facts;
    struct errand *errand;
    bool is_local;
};

static void collect_mount(struct snapshot *snapshot, const struct mount *mount, double deadline) {
    struct mount_query query;
    if (!errand_collect(mount->errand, deadline, &query)) {
        json_put_text(mount->facts, "mount_dead",
                      arena_printf(snapshot->arena, "no answer in %g s", snapshot->query.timeout));
    } else if (query.problem == EACCES || query.problem == EPERM || query.problem == ENOENT ||
               query.problem == ENOKEY || query.problem == EKEYEXPIRED) {
        vitals_note_unread(mount->facts, "state", strerror(query.problem));
    } else if (query.problem) {
        json_put_text(mount->facts, "mount_dead", strerror(query.problem));
    } else if (query.space.f_blocks) {
        double block = (double)query.space.f_frsize, size = (double)query.space.f_blocks * block;
        double available = (double)query.space.f_bavail * block;
        json_put_number(mount->facts, "bytes", size);
        json_put_number(mount->facts, "free_bytes", available);
        json_put_number(mount->facts, "block_bytes", block);
        if (mount->is_local && !(query.space.f_flag & ST_RDONLY) &&
            available < fmin(0.02 * size, 1e10))
            json_put_text(mount->facts, "nearly_full", text_of_bytes(available).text);
    }
}

static void close_table(void *table) {
    endmntent(table);
}

static void read_mounts(struct snapshot *snapshot) {
    enum { MOST_MOUNTS = 256 };
    struct arena *arena = snapshot->arena;
    text_list local = text_split(arena, "ext2 ext3 ext4 xfs btrfs zfs f2fs", " ");
    text_list shared = text_split(arena, "nfs nfs4 lustre gpfs beegfs ceph wekafs cifs panfs", " ");
    FILE *table = setmntent(system_path(arena, "/proc/self/mounts"), "re");
    if (!table) {
        vitals_note_unread(snapshot_area(snapshot, AREA_STORAGE), "mounts", strerror(errno));
        return;
    }
    arena_defer(arena, close_table, table);
    LIST(struct mount) mounts = {0};
    struct names sources = {arena}; // containers mount one file system many times
    for (const struct mntent *entry; (entry = getmntent(table));) {
        bool is_local = text_list_has(&local, entry->mnt_type);
        if ((!is_local && !text_list_has(&shared, entry->mnt_type)) ||
            names_find(&sources, entry->mnt_fsname) != NO_NAME)
            continue;
        if (names_add(&sources, entry->mnt_fsname) >= MOST_MOUNTS) {
            vitals_note_unread(snapshot_area(snapshot, AREA_STORAGE), "some mounts",
                               "there are over 256");
            break;
        }
        struct mount_query query = {0};
        snprintf(query.path, sizeof query.path, "%s", system_path(arena, "%s", entry->mnt_dir));
        json_object *facts =
            snapshot_part(snapshot, entry->mnt_dir, entry->mnt_dir,
                          arena_printf(arena, "the file system %s", entry->mnt_dir));
        json_put_text(facts, "source", entry->mnt_fsname);
        json_put_text(facts, "type", entry->mnt_type);
        LIST_ADD(arena, mounts,
                 (struct mount){facts, errand_start(ask_mount, &query, sizeof query), is_local});
    }
    double deadline = clock_seconds() + snapshot->query.timeout;
    FOR_EACH (mount, mounts)
        collect_mount(snapshot, mount, deadline);
}

void read_storage(struct snapshot *snapshot) {
    read_drives(snapshot);
    read_mounts(snapshot);
}
