# shellcheck shell=bash disable=SC2154
# perf's steps on a compute node. They see $hl_run.

# hl_choose_perf OPTION...: sets $hl_perf to a command that records with these options here.
hl_choose_perf() {
    local more said level
    # Compression, which shrinks stacks thirtyfold, keeps build ids only from Linux 5.12 on.
    for more in '-z --buildid-mmap --no-bpf-event' --buildid-all; do
        # shellcheck disable=SC2206
        hl_perf=(perf record -N $more "$@")
        said=$("${hl_perf[@]}" -o /dev/null -- true 2>&1 </dev/null) && hl_perf+=(-q) && return
    done
    echo "$said" >&2
    level=$(</proc/sys/kernel/perf_event_paranoid)
    if [[ $said =~ paranoid|[Pp]ermission|not\ permitted ]]; then
        said="the site forbids perf on $HOSTNAME (perf_event_paranoid is $level). Choose profiler = \"gprof\", which needs no permission"
    else
        said="perf cannot record on $HOSTNAME. Check its options, or choose profiler = \"gprof\":"
    fi
    printf %s "$said" >"$hl_run/problem"
    exit 1
}

# hl_collect_binaries FILE: copies the binaries that a recording needs, once for all ranks. One that
# has no samples may still lie on a call chain, unless it is large and so most likely data.
hl_collect_binaries() {
    local into=$hl_run/profile/binaries claims=$hl_run/job/binaries line path name
    local mapping='<([0-9a-f]+)>\]: ' sampled=$'\n' mapped=()
    mkdir -p "$into" "$claims" || return
    while IFS= read -r line; do
        if [[ $line == *PERF_RECORD_MMAP* ]]; then mapped+=("$line"); else sampled+=$line$'\n'; fi
    done < <(perf script -i "$1" -G -F ip,dso --show-mmap-events 2>/dev/null |
        LC_ALL=C sed -nE 's/^ *[0-9a-f]+ +\((\/.*)\)$/\1/p; /PERF_RECORD_MMAP.*\]: (..x.|x) \//p' | LC_ALL=C sort -u)
    for line in "${mapped[@]}"; do
        path=/${line#* /} && name=${path##*/}
        if [[ $line =~ $mapping ]]; then
            name=${BASH_REMATCH[1]}
            [[ $path -ef $hl_run/check/executable ]] && continue
        fi
        [[ -f $path && ! -e $into/$name && ! -e $claims/$name ]] || continue
        [[ $sampled == *$'\n'"$path"$'\n'* || $path == "$hl_run"/* ]] || (($(stat -Lc %s -- "$path") < 16 << 20)) || continue
        mkdir "$claims/$name" 2>/dev/null && cat -- "$path" >"$claims/$name/copy" && mv "$claims/$name/copy" "$into/$name"
    done
}

# A rank that is killed collects nothing, or leaves a claim without a copy.
hl_collect_rest() {
    local file
    rm -rf "$hl_run/job/binaries"
    for file in "$hl_run"/profile/perf.data.*; do
        [[ -s $file ]] && hl_collect_binaries "$file" && break
    done
}
