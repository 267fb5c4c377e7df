#include "hints/process.h"

#include "base/path.h"
#include "hints/places.h"

static const char shells[] = "sh ash dash bash rbash bash-static zsh zsh-* ksh ksh93 mksh csh "
                             "bsd-csh tcsh fish hush yash";

static const char kernel_thread_names[] =
    "kworker kworker/* kthreadd ksoftirqd ksoftirqd/* migration/* watchdog/* cpuhp/* idle_inject/* "
    "irq/* jbd2/* kswapd[0-9]* kcompactd[0-9]* khugepaged khungtaskd kauditd kblockd kdevtmpfs "
    "kintegrityd kthrotld ksmd oom_reaper rcu_gp rcu_par_gp rcu_sched rcu_preempt rcu_bh "
    "rcu_tasks* "
    "scsi_eh_* mm_percpu_wq";

bool process_is_shell(Slice name, Slice exe)
{
    return slice_matches_any(path_name(exe), shells) || slice_matches_any(name, shells);
}

/* ps puts a kernel thread's name in brackets, and so does what imitates one. Real titles in
 * brackets, such as "[celeryd: worker]", have spaces. */
static bool is_bracketed(Slice word)
{
    word = slice_trim(word);
    return word.size > 2 && slice_starts(word, S("[")) && slice_ends(word, S("]")) &&
           !slice_contains(word, S(" "));
}

static bool imitates_kernel_thread(const ProcessFacts *facts)
{
    /* Only a program has an executable or arguments. */
    if (facts->kernel_thread || (!facts->exe.data && !facts->cmdline.size))
        return false;
    Slice arguments = facts->cmdline;
    const Slice title = slice_take_field(&arguments, '\0');
    return is_bracketed(title) || is_bracketed(facts->name) ||
           slice_matches_any(title, kernel_thread_names) ||
           slice_matches_any(facts->name, kernel_thread_names);
}

Hints process_hints(const ProcessFacts *facts)
{
    Hints hints = {0};
    const bool memfd = slice_starts(facts->exe, S("/memfd:"));
    const bool staged = place_is_staging(facts->exe);
    const bool hidden = !memfd && place_is_hidden(facts->exe);
    /* No upgrade replaces a program in such a place, so there a successor excuses nothing. */
    const bool upgraded = facts->exe_replaced && !staged && !hidden;
    if (staged)
        hints_add(&hints, HINT_exe_in_temp_dir);
    if (hidden)
        hints_add(&hints, HINT_exe_in_hidden_dir);
    if (memfd)
        hints_add(&hints, HINT_exe_memfd);
    else if (facts->exe_deleted)
        hints_add(&hints, upgraded ? HINT_exe_replaced : HINT_exe_deleted);
    if (imitates_kernel_thread(facts))
        hints_add(&hints, HINT_fake_kernel_thread);
    if (facts->stdio_on_network && process_is_shell(facts->name, facts->exe))
        hints_add(&hints, HINT_shell_on_socket);
    return hints;
}
