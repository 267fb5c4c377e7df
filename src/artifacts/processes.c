#include "artifacts/processes.h"

#include "artifacts/process_reader.h"
#include "host/listing.h"

RECORD_DEFINE(Process, PROCESS_FIELDS, process_type, .name = "process", .doc = "A running process",
              .time_field = "start_time",
              .columns = "pid ppid user|uid started=start_time? cpu=cpu_seconds? rss=rss_bytes? "
                         "hints exe? command=depth>cmdline|name");

/* A copy does not say; these architectures have one size, and the others several. */
static Number page_size(const Host *host, Machine machine)
{
    if (host_is_live(host))
        return host_page_size(host);
    const bool varies =
        slice_matches_any(machine.architecture, "aarch64* ppc* mips* loong* sparc*");
    return varies ? NO_NUMBER : number(4096);
}

static Number own_pid(Host *host)
{
    TEXT_LOCAL(target, 32);
    const bool found = host_is_live(host) && host_readlink(host, S("/proc/self"), 0, &target) == OK;
    return found ? number_parse(text_slice(&target), 10) : NO_NUMBER;
}

static void note_hidepid(const Mount *mount, void *hidden)
{
    if (slice_equal(mount->point, S("/proc")))
        *(bool *)hidden = mount_options_have(mount->super_options, "hidepid=[1-4inp]*");
}

static void report_blind_spots(Scan scan, const ProcessReader *reader)
{
    const Slice proc = S("/proc");
    const bool as_root = host_reader_is_root(scan.host);
    bool hidden = false;
    if (host_is_live(scan.host) && !as_root)
        machine_each_mount(scan, note_hidepid, &hidden);
    if (hidden)
        sink_gap(scan.sink, proc, ERR_DENIED,
                 "mounted with hidepid; running as root would add the processes of other users");
    if (reader->denied)
        sink_gap(scan.sink, proc, ERR_DENIED,
                 "permission denied for %zu of the processes; %s would add their executables, "
                 "working directories, sockets and hints",
                 reader->denied, as_root ? "root with all its capabilities" : "running as root");
    if (reader->without_exe)
        sink_gap(scan.sink, proc, ERR_ABSENT,
                 "this copy lacks the exe link of %zu of the processes, so their executables "
                 "were not judged",
                 reader->without_exe);
    if (reader->with_unknown_socket)
        sink_gap(
            scan.sink, proc, reader->sockets_overflowed ? ERR_MEMORY : ERR_ABSENT,
            "%zu of the shells are on a socket of unknown kind: %s", reader->with_unknown_socket,
            reader->sockets_overflowed ? status_message(ERR_MEMORY) : "there is no socket table");
    if (!reader->boot_time.known)
        sink_gap(scan.sink, S("/proc/stat"), ERR_ABSENT,
                 "no boot time, so start times are unknown");
}

void processes_scan(Scan scan, Number only)
{
    ProcessReader reader = {.machine = machine_identify(scan),
                            .boot_time = machine_boot_time(scan),
                            .own_pid = own_pid(scan.host)};
    reader.page_size = page_size(scan.host, reader.machine);
    reader.users = users_load(&scan);
    reader.socket_arena = arena_split(&scan.arena, arena_room(&scan.arena) / 4);

    Listing listing;
    const Status status = listing_open(&scan, S("/proc"), 0, &listing);
    size_t listed = 0;
    for (Entry entry; status == OK && listing_next(&listing, &entry);) {
        const Number pid = number_parse(entry.name, 10);
        listed += pid.known;
        if (pid.known && (!only.known || only.value == pid.value))
            process_read(scan, &reader, pid.value);
    }
    listing_close(&listing);

    if (listed)
        report_blind_spots(scan, &reader);
    else if (status == ERR_ABSENT || scan_check(&scan, S("/proc"), status))
        sink_gap(scan.sink, S("/proc"), ERR_NO_SOURCE,
                 "no processes here: what ran and its connections are known only from a live host "
                 "or a copy of its /proc");
}
