// The static hwloc asks udev for disks' model names, and udev comes only as a shared library.
// Without a udev context hwloc reads the same facts from files.
#include <stddef.h>

#define ABSENT(name)                                                                               \
    void *name(void);                                                                              \
    void *name(void) {                                                                             \
        return NULL;                                                                               \
    }

ABSENT(udev_new)
ABSENT(udev_unref)
ABSENT(udev_device_new_from_subsystem_sysname)
ABSENT(udev_device_get_property_value)
ABSENT(udev_device_unref)
