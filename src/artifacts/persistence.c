/* The places where one file stands for itself, and the order in which mechanisms are read. */
#include "artifacts/survey.h"
#include "host/walk.h"

RECORD_DEFINE(Persistence, PERSISTENCE_FIELDS, persistence_type, .name = "persistence",
              .doc = "Something that will run, or let someone in, by itself", .time_field = "mtime",
              .columns = "mechanism user entry=key_fingerprint|command|note source? schedule? "
                         "enabled? hints");

enum { SEEN_BYTES_MAX = 2 * 1024 * 1024 };

typedef enum {
    ACTIVE = 1 << 0,     /* Being there is enough to be in effect, but for the rules below. */
    CRON_NAMES = 1 << 1, /* Cron and run-parts pass over some names. */
    EXECUTABLE = 1 << 2,
    ONLY_SH = 1 << 3,
} PlaceRules;

typedef struct {
    const char *mechanism;
    SourceReader *read;
    const char *patterns; /* For scan_glob, separated by spaces. "~" is every home. */
    unsigned rules;
    const char *user, *schedule;
    const char *except; /* Paths that are something else. */
} PersistencePlace;

#define PERIODIC(period, paths) \
    { \
        "cron", read_script, paths, ACTIVE | CRON_NAMES | EXECUTABLE, "root", period, NULL \
    }

static const PersistencePlace places[] = {
    {"cron", read_system_crontab, "/etc/crontab", .rules = ACTIVE},
    {"cron", read_system_crontab, "/etc/cron.d/*", .rules = ACTIVE | CRON_NAMES},
    {"cron", read_user_crontab,
     "/etc/crontabs/* /var/spool/cron/* /var/spool/cron/crontabs/* /var/spool/cron/tabs/*", ACTIVE,
     .except = "*/crontabs/cron.update"},
    PERIODIC("every 15 minutes", "/etc/periodic/15min/*"),
    PERIODIC("hourly", "/etc/cron.hourly/* /etc/periodic/hourly/*"),
    PERIODIC("daily", "/etc/cron.daily/* /etc/periodic/daily/*"),
    PERIODIC("weekly", "/etc/cron.weekly/* /etc/periodic/weekly/*"),
    PERIODIC("monthly", "/etc/cron.monthly/* /etc/periodic/monthly/*"),
    PERIODIC("yearly", "/etc/cron.yearly/*"),
    {"anacron", read_anacrontab, "/etc/anacrontab", ACTIVE, .user = "root"},
    {"at", read_at_job,
     "/var/spool/cron/atjobs/* /var/spool/at/* /var/spool/atjobs/* /var/spool/atd/*", ACTIVE,
     .except = "*/.SEQ */.lockfile"},

    {"rc_local", read_command_list,
     "/etc/rc.d/rc.local /etc/rc.local /etc/init.d/boot.local /etc/init.d/after.local "
     "/etc/local.d/*.start",
     ACTIVE | EXECUTABLE, "root", .schedule = "boot"},
    {"rc_local", read_command_list, "/etc/init.d/halt.local /etc/local.d/*.stop",
     ACTIVE | EXECUTABLE, "root", .schedule = "shutdown"},
    {"init_script", read_script,
     "/etc/rc?.d/S* /etc/rc.d/rc?.d/S* /etc/rc.d/S* /etc/init.d/S[0-9][0-9]* /etc/runlevels/*/*",
     ACTIVE, "root", .schedule = "boot"},
    {"init_script", read_script,
     "/etc/init.d/* /etc/rc.d/init.d/* /etc/rc?.d/K* /etc/rc.d/rc?.d/K* /etc/rc.d/K* "
     "/etc/rc.common",
     .user = "root", .schedule = "boot",
     .except = "/etc/init.d/boot.local /etc/init.d/after.local /etc/init.d/halt.local"},

    {"shell_profile", read_script, "/etc/profile.d/*", ACTIVE | ONLY_SH, .schedule = "login"},
    {"shell_profile", read_script,
     "/etc/profile /etc/profile.local /etc/zprofile /etc/zlogin /etc/csh.login "
     "/etc/zsh/zprofile /etc/zsh/zlogin "
     "~/.profile ~/.bash_profile ~/.bash_login ~/.zprofile ~/.zlogin ~/.login",
     .schedule = "login"},
    {"shell_profile", read_script,
     "/etc/bash.bashrc /etc/bash.bashrc.local /etc/bashrc /etc/bash/bashrc "
     "/etc/bash_completion.d/* "
     "/etc/zsh/* /etc/zshenv /etc/zshrc /etc/csh.cshrc /etc/ksh.kshrc /etc/fish/config.fish "
     "/etc/fish/conf.d/* ~/.bashrc ~/.bashrc.d/* ~/.bash_aliases ~/.zshenv ~/.zshrc ~/.cshrc "
     "~/.tcshrc ~/.kshrc ~/.shrc ~/.config/fish/config.fish ~/.config/fish/conf.d/*",
     .schedule = "shell start", .except = "/etc/zsh/zprofile /etc/zsh/zlogin /etc/zsh/zlogout"},
    {"shell_profile", read_script,
     "/etc/bash.bash_logout /etc/zlogout /etc/zsh/zlogout /etc/csh.logout "
     "~/.bash_logout ~/.zlogout ~/.logout",
     .schedule = "logout"},
    {"shell_profile", read_script, "/etc/skel/.*rc /etc/skel/.*profile /etc/skel/.*log[io]*",
     .schedule = "new accounts"},

    {"ssh_config", read_command_list, "/etc/ssh/sshrc ~/.ssh/rc", .schedule = "ssh login"},
    {"ld_preload", read_preloads, "/etc/ld.so.preload", ACTIVE, .schedule = "every program"},
};

typedef struct {
    Survey *survey;
    const PersistencePlace *place;
    Slice user;
} Visit;

static bool is_plain_name(Slice name)
{
    return !slice_matches(name, S("*[!a-zA-Z0-9_-]*"));
}

static void judge_activity(const Scan *scan, Slice path, unsigned rules, Persistence *entry)
{
    const Slice name = path_name(path);
    FileInfo info;
    entry->enabled = rules & ACTIVE ? FLAG_YES : FLAG_UNKNOWN;
    if (rules & (CRON_NAMES | ONLY_SH) &&
        slice_matches_any(name, ".* *~ *.rpmsave *.rpmorig *.rpmnew")) {
        entry->enabled = FLAG_NO;
        entry->note = S("files with a hidden or backup name are not run");
    } else if (rules & EXECUTABLE && host_stat(scan->host, path, 0, &info) == OK &&
               !(info.mode & 0111)) {
        /* A copy may have lost its mode, and OpenWrt runs rc.local without looking. */
        entry->enabled = FLAG_UNKNOWN;
        entry->note = S("not executable, so most systems do not run it");
    } else if (rules & CRON_NAMES && !is_plain_name(name)) {
        entry->enabled = FLAG_UNKNOWN;
        entry->note = S("Debian's cron passes over such a name; others run it");
    } else if (rules & ONLY_SH && !slice_matches_any(name, "*.sh *.csh sh.local csh.local")) {
        entry->enabled = FLAG_NO;
        entry->note = S("only names that end in .sh or .csh are read");
    }
}

static void visit_file(Scan scan, Slice path, void *argument)
{
    const Visit *const visit = argument;
    const PersistencePlace *const place = visit->place;
    if (slice_matches_any(path, place->except))
        return;
    Persistence entry = {.mechanism = slice_of(place->mechanism),
                         .user = visit->user,
                         .schedule = slice_of(place->schedule)};
    judge_activity(&scan, path, place->rules, &entry);
    place->read(visit->survey, scan, path, entry);
}

/* Without a home, the system's places. */
static void visit_places(Scan scan, Slice user, Slice home, void *survey)
{
    for (const PersistencePlace *place = places; place < places + COUNT_OF(places); place++) {
        Visit visit = {survey, place, home.data ? user : slice_of(place->user)};
        for (Slice rest = slice_of(place->patterns); rest.size && !scan.sink->enough;) {
            Slice pattern = slice_take_word(&rest);
            if (slice_eat(&pattern, home.data ? S("~/") : S("/")))
                scan_glob(scan, home.data ? home : S("/"), pattern, visit_file, &visit);
        }
    }
}

void survey_all(Scan scan)
{
    Survey survey = {.users = users_load(&scan)};
    const size_t share = arena_room(&scan.arena) / 8;
    survey.seen_arena = arena_split(&scan.arena, share < SEEN_BYTES_MAX ? share : SEEN_BYTES_MAX);
    visit_places(scan, NO_SLICE, NO_SLICE, &survey);
    users_each_home(scan, &survey.users, visit_places, &survey);
    survey_units(&survey, scan);
    survey_ssh(&survey, scan);
}

typedef struct {
    Sink sink;
    Sink *next;
} EntryFilter;

static bool put_unless_file(Sink *sink, const RecordType *type, const void *record)
{
    return type == &surveyed_file_type || sink_put(((EntryFilter *)sink)->next, type, record);
}

void persistence_scan(Scan scan)
{
    EntryFilter entries = {{put_unless_file, scan.sink->enough}, scan.sink};
    scan.sink = &entries.sink;
    survey_all(scan);
}
