#include "confine/rig.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const stand_ins[] = {
    [PROBE_WRITE_HOST] = "host", [PROBE_WRITE_BESIDE_BINARY] = "bin", [PROBE_WRITE_TMP] = "tmp"};

static const char *set_path(ProbePath *path, Slice directory, const char *name)
{
    Text text = {.data = path->text, .capacity = sizeof path->text};
    text_add(&text, directory);
    if (name)
        path_add(&text, slice_of(name));
    text_add_byte(&text, '\0');
    if (text.overflow)
        path->text[0] = '\0';
    return path->text;
}

void rig_find_binary(Rig *rig)
{
    ProbePath *const binary = &rig->targets.binary;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel hands it over. */
    const char *const as_started = (const char *)getauxval(AT_EXECFN);
    if (readlink("/proc/self/exe", binary->text, sizeof binary->text - 1) <= 0)
        set_path(binary, slice_of(as_started), NULL);
}

int rig_build(Rig *rig, const char *scratch)
{
    ProbeTargets *const targets = &rig->targets;
    targets->outside = targets->binary;
    if (!scratch) {
        set_path(&targets->places[PROBE_WRITE_BESIDE_BINARY],
                 path_parent(slice_of(targets->binary.text)), NULL);
        set_path(&targets->places[PROBE_WRITE_TMP], S("/tmp"), NULL);
    }

    TEXT_LOCAL(name, 64);
    text_format(&name, "coldread-walls-%ld", (long)getpid());
    if (mkdir(set_path(&rig->directory, slice_of(scratch ? scratch : "/tmp"), name.data), 0700) !=
        0) {
        rig->directory.text[0] = '\0';
        return errno;
    }
    /* Open to all, so that it is the confinement that refuses, and not the mode. */
    const Slice directory = slice_of(rig->directory.text);
    const mode_t mask = umask(0);
    for (size_t i = 0; i < (scratch ? COUNT_OF(stand_ins) : 1); i++)
        mkdir(set_path(&targets->places[i], directory, stand_ins[i]), 0777);
    close(open(set_path(&targets->outside, directory, "outside"),
               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
    umask(mask);
    rig->host = targets->places[PROBE_WRITE_HOST];
    return 0;
}

void rig_aim_at_host(Rig *rig, const char *root)
{
    set_path(&rig->targets.places[PROBE_WRITE_HOST], slice_of(root), NULL);
}

void rig_remove(const Rig *rig)
{
    const Slice directory = slice_of(rig->directory.text);
    ProbePath path;
    if (directory.size == 0)
        return;
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        rmdir(set_path(&path, directory, stand_ins[i]));
    unlink(set_path(&path, directory, "outside"));
    rmdir(rig->directory.text);
}
