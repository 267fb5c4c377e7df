#include "host/pin.h"

#include <fcntl.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "host/door.h"

static Pin pin = {.descriptor = -1};
static uint64_t mounts_memory[128 * KIB];

Pin *pin_find(const char *root)
{
    return pin.descriptor >= 0 && strcmp(root, pin.root) == 0 ? &pin : NULL;
}

bool pin_reader_was_root(void)
{
    return pin.was_root || geteuid() == 0;
}

bool pin_holds_descriptor(int descriptor)
{
    return descriptor == pin.descriptor;
}

bool host_pin_holds(Slice path)
{
    return pin.real_path.data && path_within(path, pin.real_path);
}

void host_pin_readable(const char *path, Plan *plan)
{
    const int descriptor =
        plan->readable_count < PLAN_READABLE_MAX ? sys_hold(AT_FDCWD, path, 0) : -1;
    if (descriptor >= 0)
        plan->readable[plan->readable_count++] = descriptor;
}

/* These ask a server, which may know only the uid that mounted them. Numbers of linux/magic.h. */
static bool is_served(uint32_t magic)
{
    static const uint32_t served[] = {0x65735546 /* FUSE */, 0x6969 /* NFS */,
                                      0xff534d42 /* CIFS */, 0xfe534d42 /* SMB2 */,
                                      0x00c36400 /* Ceph */, 0x5346414f /* AFS */};
    for (size_t i = 0; i < COUNT_OF(served); i++) {
        if (magic == served[i])
            return true;
    }
    return false;
}

void host_pin(const char *root, bool read_only, Plan *plan)
{
    if (pin.descriptor >= 0)
        close(pin.descriptor);
    pin = (Pin){.root = root, .was_root = geteuid() == 0};
    pin.descriptor = plan->directory = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    plan->profile = PROFILE_IMAGE;
    struct statfs fs = {0};
    if (pin.descriptor < 0) {
        HostFile file;
        pin.is_file = door_open_root_file(root, &file) == OK;
        pin.descriptor = pin.is_file ? file.descriptor : -1;
        host_pin_readable(root, plan);
        /* Without the file, the uid lets the refusal say what the root is instead. */
        plan->keeps_uid |= fstatfs(pin.descriptor, &fs) != 0 || is_served((uint32_t)fs.f_type);
        return;
    }
    if (sys_has_procfs(pin.descriptor))
        plan->profile = PROFILE_LIVE;
    host_pin_readable("/proc/self/mountinfo", plan);
    Text real_path = {.data = pin.real_path_storage, .capacity = sizeof pin.real_path_storage};
    pin.real_path = sys_real_path(pin.descriptor, &real_path);

    (void)fstatfs(pin.descriptor, &fs);
    plan->keeps_uid |= is_served((uint32_t)fs.f_type);
    const int view = read_only ? confine_read_only_view(pin.descriptor) : -1;
    plan->atimes_safe = view >= 0 || (fs.f_flags & ST_RDONLY);
    if (view >= 0) {
        close(pin.descriptor);
        pin.descriptor = plan->directory = view;
        pin.is_copy = true;
        pin.mounts_arena = arena_over(mounts_memory, sizeof mounts_memory);
    }
}
