# Moves runs of instructions that recur in gcc's x86 assembly into shared routines, as clang's
# outliner does for ARM. A routine keeps its return address in %r11, which the compiler is told to
# leave alone, so that the run sees the stack just as it was:
#
#     popq %r11; RUN; pushq %r11; ret        reached by call
#     popq %r11; RUN; pushq %r11; jmp F      for a run that ends with `call F`
#     RUN                                    reached by jmp, for a run that leaves its function
#
# i686 has no register to spare, and uses a word of memory; so a signal handler that returns must
# call no outlined code. None of this changes the flags. Only functions of the source files in
# $OUTLINED are touched, and of those only the ones that make a call: the others are often inner
# loops, and may keep data below the stack pointer.
BEGIN {
    JUMP_BYTES = 5
    RUN_MAX = 24
    is_i686 = ENVIRON["OUTLINE_ARCH"] == "i686"
    SAVE = is_i686 ? "\tpopl\toutlined.return\n" : "\tpopq\t%r11\n"
    RESTORE = is_i686 ? "\tpushl\toutlined.return\n" : "\tpushq\t%r11\n"
    ROUTINE_BYTES = is_i686 ? 13 : 5
    for (i = split(ENVIRON["OUTLINED"], names, " "); i; i--)
        is_outlined[names[i]] = 1
}

# Near enough: a wrong guess costs bytes, and nothing else.
function bytes_of(text,    bytes, number) {
    if (text ~ /^\t(call|jmp)/)
        return JUMP_BYTES
    bytes = text ~ /^\t(ret|leave|(push|pop)[lq]\t[%$])|^\t(inc|dec)l\t%/ ? 1 : 2
    bytes += text ~ /%r[0-9]|%(sil|dil|bpl)/ || (text ~ /^\t[a-z]*q\t/ && text !~ /^\t(push|pop)/)
    bytes += text ~ /^\t(movz|movsb|movsw|cmov|set|imul)|%xmm/
    bytes += text ~ /\(%[re]sp|\(%r12|,%/
    if (text ~ /%rip/)
        bytes += 4
    else if (text ~ /%[fg]s:/)
        bytes += 6
    else if (match(text, /-?[0-9]+\(/))
        bytes += fits_a_byte(substr(text, RSTART)) ? 1 : 4
    if (text ~ /^\tmovabs/)
        bytes += 7
    else if (text ~ /^\tmov[lq]\t\$/)
        bytes += text ~ /\(/ ? 4 : 3
    else if (text ~ /\$[^-0-9]/)
        bytes += 4
    else if (match(text, /\$/))
        bytes += fits_a_byte(substr(text, RSTART + 1)) ? 1 : 4
    return bytes
}

function fits_a_byte(number) {
    return number + 0 >= -128 && number + 0 < 128
}

# step[1..steps] are the instructions that may move, with "" wherever a run must end.
function end_run() {
    if (step[steps] != "")
        step[++steps] = ""
}

{ line[NR] = $0 }
$1 == ".file" { name = $NF; sub(/.*[\/"]src\//, "src/", name); sub(/"/, "", name); file_name[$2] = name }
$1 == ".loc" && source == "" { source = file_name[$2] }
$1 == ".type" && /@function/ { first_step = steps; source = ""; makes_call = 0 }
$1 == ".size" && !(makes_call && source in is_outlined) { steps = first_step }
$1 == ".size" { first_step = steps }
/^#APP/, /^#NO_APP/ { end_run(); next }
/^\t\.(loc |file|cfi_)|^\.L(VL|VU|BB|BE|BI)[0-9]+:/ { next }
$1 == "call" { makes_call = 1 }
/^\t[a-z].*%r11/ && source in is_outlined { print "outline: compiled without -ffixed-r11" >"/dev/stderr"; exit failed = 1 }
!/^\t[a-z]/ || /^\tj.*\t\.L|^\t(call|j[a-z]*)\t\*|^\tj[^m]/ { end_run(); next }
{
    step[++steps] = $0
    line_of[steps] = NR
    if (!($0 in bytes))
        bytes[$0] = bytes_of($0)
    if (/^\t(call|jmp|ret)/)
        end_run()
}

# A run is known by a number. It has a length, a size, and the list of the steps where it starts.
function find_runs(    n, i, count, kept, key, run, known, start, prefix) {
    for (i = 1; i <= steps; i++)
        start[++count] = i
    for (n = 1; n <= RUN_MAX; n++) {
        kept = 0
        for (i = 1; i <= count; i++) {
            if (step[start[i] + n - 1] == "" || (n > 1 && uses[prefix[i]] < 2))
                continue
            key = prefix[i] step[start[i] + n - 1]
            if (!(key in known)) {
                known[key] = ++runs
                length_of[runs] = n
                size[runs] = size[prefix[i]] + bytes[step[start[i] + n - 1]]
            }
            run = known[key]
            uses[run]++
            starts[run] = starts[run] " " start[i]
            start[++kept] = start[i]
            prefix[kept] = run
        }
        count = kept
    }
}

# Fills site[1..sites] with the places where the run is still whole, and returns its worth: the quarter
# bytes that it saves at each. By total savings, short runs would break up the long ones.
function worth(run,    all, count, i, j, end, saved) {
    count = split(starts[run], all, " ")
    sites = end = 0
    for (i = 1; i <= count; i++) {
        for (j = all[i] + length_of[run] - 1; j >= all[i] + 0 && !(j in moved);)
            j--
        if (j < all[i] + 0 && all[i] + 0 >= end) {
            site[++sites] = all[i] + 0
            end = all[i] + length_of[run]
        }
    }
    saved = sites * (size[run] - JUMP_BYTES) - size[run] - ROUTINE_BYTES
    return saved > 0 ? int(4 * saved / sites) + 1 : 0
}

function move(run,    name, body, last, leaves, i, j) {
    name = "outlined." run
    for (j = 0; j < length_of[run] - 1; j++)
        body = body step[site[1] + j] "\n"
    last = step[site[1] + j]
    leaves = last ~ /^\t(jmp|ret)/
    if (leaves)
        body = body last
    else if (sub(/^\tcall/, "\tjmp", last))
        body = around(body) last
    else
        body = around(body last "\n") "\tret"
    routine[++routines] = name ":\n" body
    for (i = 1; i <= sites; i++) {
        for (j = site[i]; j < site[i] + length_of[run]; j++) {
            moved[j] = 1
            line[line_of[j]] = j > site[i] ? "" : (leaves ? "\tjmp\t" : "\tcall\t") name
        }
    }
}

function around(body) {
    return body ~ /%[re]sp|\t(push|pop|leave)/ ? SAVE body RESTORE : body
}

function enqueue(run, rank) {
    queue[rank] = queue[rank] " " run
    if (rank > best)
        best = rank
}

# Greedily, the best first. A run that has lost sites to a better one waits for its new turn.
END {
    if (failed)
        exit 1
    step[++steps] = ""
    find_runs()
    for (run = 1; run <= runs; run++)
        if (uses[run] > 1 && size[run] > JUMP_BYTES && (rank = worth(run)))
            enqueue(run, rank)
    for (; best; best--) {
        count = split(queue[best], waiting, " ")
        for (i = 1; i <= count; i++) {
            rank = worth(waiting[i])
            if (rank >= best)
                move(waiting[i])
            else if (rank)
                enqueue(waiting[i], rank)
        }
    }
    for (i = 1; i <= NR; i++)
        print line[i]
    print "\t.section\t.text.outlined,\"ax\",@progbits"
    for (i = 1; i <= routines; i++)
        print routine[i]
    if (is_i686)
        print "\t.lcomm\toutlined.return, 4"
}
