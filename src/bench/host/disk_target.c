#include "bench/host/disk_target.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/options.h"
#include "base/text.h"

static const uint64_t mebibyte = 1 << 20;

const char *disk_name(struct arena *arena, const char *path) {
    text_list pieces = text_split(arena, path, "/");
    const char *last = pieces.count ? pieces.items[pieces.count - 1] : "root";
    return text_equal(last, ".") || text_equal(last, "..") ? "directory" : last;
}

bool disk_check_request(const struct disk_request *request, struct error *error) {
    struct stat facts;
    if (stat(request->path, &facts) != 0 || S_ISDIR(facts.st_mode))
        return true; // one that is absent fails its own test, and the others run
    if (!S_ISBLK(facts.st_mode))
        return REFUSE(error, "%s is neither a block device nor a directory", request->path);
    return !request->writes || request->may_destroy ||
           REFUSE(error,
                  "a write job would destroy what %s holds; set destroy_data to allow it, or name "
                  "a directory",
                  request->path);
}

static void close_file(void *resource) {
    close(*(int *)resource);
}

static void keep_open(struct arena *scope, struct disk_target *target, int file) {
    target->file = file;
    arena_defer(scope, close_file, arena_copy(scope, &file, sizeof file));
}

// Where the kernel lists the device: a partition lies within its disk.
static const char *place_of(struct arena *scope, dev_t device) {
    char path[PATH_MAX];
    const char *link = arena_printf(scope, "/sys/dev/block/%u:%u", major(device), minor(device));
    return arena_printf(scope, "%s/", realpath(link, path) ? path : link);
}

static bool overlaps(struct arena *scope, const char *path, const char *place) {
    struct stat facts;
    if (!path || stat(path, &facts) != 0 || !S_ISBLK(facts.st_mode))
        return false;
    const char *other = place_of(scope, facts.st_rdev);
    return text_starts_with(other, place) || text_starts_with(place, other);
}

// Of the real system, whatever ASSAY_SYSTEM_ROOT says: the device is a real one.
static const char *text_of_kernel_file(struct arena *scope, const char *path) {
    struct error ignored;
    size_t size = 0;
    char *text = file_read(scope, path, PATH_MAX, &size, &ignored);
    return text ? strsep(&text, "\n") : NULL;
}

// An exclusive open fails on a mounted or stacked device. These users it does not notice.
static bool require_no_users(struct arena *scope, const char *path, dev_t device,
                             struct error *error) {
    const char *place = place_of(scope, device);
    text_list loops = file_glob(scope, "/sys/block/loop*/loop/backing_file");
    const char *own_file =
        text_of_kernel_file(scope, arena_printf(scope, "%sloop/backing_file", place));
    own_file =
        own_file ? own_file
                 : text_of_kernel_file(scope, arena_printf(scope, "%s../loop/backing_file", place));
    size_t on_own_file = 0;
    FOR_EACH (loop, loops) {
        const char *file = text_of_kernel_file(scope, *loop);
        on_own_file += own_file && text_equal(file, own_file);
        if (on_own_file > 1 || overlaps(scope, file, place))
            return REFUSE(error, "%s is in use by a loop device, so it is not written to", path);
    }
    text_list open_files = file_glob(scope, "/proc/[0-9]*/fd/*");
    FOR_EACH (file, open_files) {
        // Only a device's link is followed: a file on a dead mount would hang us.
        char target[sizeof "/dev/"] = "";
        long process = strtol(*file + strlen("/proc/"), NULL, 10);
        if (process != getpid() && readlink(*file, target, sizeof target - 1) > 0 &&
            text_equal(target, "/dev/") && overlaps(scope, *file, place))
            return REFUSE(error, "%s is in use by process %ld, so it is not written to", path,
                          process);
    }
    return true;
}

// Device names change from boot to boot, so a line in a config is not enough to wipe a used disk.
static bool require_blank(struct arena *scope, const char *path, int file, struct error *error) {
    enum { HEAD_BYTES = 128 << 10 };
    static const struct {
        size_t offset;
        const char *magic, *what;
    } signatures[] = {
        {510, "\x55\xaa", "a partition table or boot sector"},
        {1080, "\x53\xef", "an ext file system"},
        {0, "XFSB", "an XFS file system"},
        {0x10040, "_BHRfS_M", "a Btrfs file system"},
        {512, "LABELONE", "an LVM volume"},
        {0, "LUKS\xba\xbe", "an encrypted volume"},
        {4096, "\xfc\x4e\x2b\xa9", "part of a RAID array"},
        {4086, "SWAPSPACE2", "swap space"},
        {0, "bluestore block device", "Ceph data"},
    };
    char *head = aligned_alloc(4096, HEAD_BYTES);
    arena_defer(scope, free, head);
    if (!head || pread(file, head, HEAD_BYTES, 0) != HEAD_BYTES)
        return FAIL(error, "cannot read the start of %s", path);
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(head + signatures[i].offset, signatures[i].magic, strlen(signatures[i].magic)) ==
            0)
            return REFUSE(
                error, "%s holds %s, so it is not written to; if that may go, clear it with wipefs",
                path, signatures[i].what);
    return true;
}

static bool open_device(struct arena *scope, const struct disk_request *request, dev_t device,
                        struct disk_target *target, struct error *error) {
    // Closing a device that was open for writing makes the system scan it, so look first.
    if (request->writes && !require_no_users(scope, request->path, device, error))
        return false;
    int file =
        open(request->path, (request->writes ? O_RDWR | O_EXCL : O_RDONLY) | O_DIRECT | O_CLOEXEC);
    if (file < 0 && errno == EBUSY)
        return REFUSE(error,
                      "%s is in use (mounted, swap, or part of a volume), so it is not written to",
                      request->path);
    if (file < 0)
        return FAIL_AS(error,
                       errno == EACCES || errno == EPERM || errno == EROFS ? ERROR_UNAVAILABLE
                                                                           : ERROR_FAILED,
                       "cannot open %s: %s", request->path, strerror(errno));
    keep_open(scope, target, file);
    off_t end = lseek(file, 0, SEEK_END);
    target->bytes = (uint64_t)MAX(end, 0) / mebibyte * mebibyte;
    if (!target->bytes)
        return FAIL(error, "%s holds less than 1 MiB", request->path);
    return !request->writes || require_blank(scope, request->path, file, error);
}

static bool open_scratch(struct arena *scope, const struct disk_request *request,
                         struct disk_target *target, struct error *error) {
    char *path = arena_printf(scope, "%s/.assay-scratch-XXXXXX", request->path);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return FAIL_AS(error, ERROR_UNAVAILABLE, "cannot write in %s: %s", request->path,
                       strerror(errno));
    unlink(path);
    keep_open(scope, target, file);
    struct statvfs space;
    if (fcntl(file, F_SETFL, O_DIRECT) != 0 || fstatvfs(file, &space) != 0)
        return FAIL_AS(error, ERROR_UNSUPPORTED, "the file system of %s has no direct I/O",
                       request->path);
    uint64_t fitting = space.f_bavail * space.f_frsize / 2 / mebibyte * mebibyte;
    target->is_scratch = true;
    target->bytes = request->scratch_bytes == OPTION_UNSET
                        ? MAX(MIN(1024 * mebibyte, fitting), mebibyte)
                        : (uint64_t)request->scratch_bytes / mebibyte * mebibyte;
    if (target->bytes > fitting)
        return REFUSE(error,
                      "a scratch file may take half of what is free in %s; the largest file_size "
                      "that fits is %lu (%s)",
                      request->path, fitting, text_of_bytes((double)fitting).text);
    // Writes that extend a file run one at a time. If this fails, they still work.
    fallocate(file, 0, 0, (off_t)target->bytes);
    return true;
}

bool disk_open(struct arena *scope, const struct disk_request *request, struct disk_target *target,
               struct error *error) {
    struct stat facts;
    *target = (struct disk_target){0};
    if (stat(request->path, &facts) != 0)
        return FAIL(error, "cannot find %s: %s", request->path, strerror(errno));
    return disk_check_request(request, error) &&
           (S_ISDIR(facts.st_mode) ? open_scratch(scope, request, target, error)
                                   : open_device(scope, request, facts.st_rdev, target, error));
}
