# shellcheck shell=bash disable=SC2034,SC2154
# Stands in for a compiler: appends $flags, runs hl_compile, and logs how each source fared. CMake
# remembers this path and calls it from any environment, so those two are written above.
shims=${0%/*} name=${0##*/}

real=
if [[ -L $shims/absolute/$name ]]; then
    real=$(readlink "$shims/absolute/$name")
else
    IFS=: read -ra folders <<<"$PATH"
    for folder in "${folders[@]}"; do
        [[ -f $folder/$name && -x $folder/$name && ! $folder -ef $shims ]] && real=$folder/$name && break
    done
fi
[[ $real ]] || { echo "$name: command not found" >&2; exit 127; }

# An MPI wrapper calls the compiler behind it, which is a shim too.
[[ $HEATLINE_IN_SHIM ]] && exec "$real" "$@"
export HEATLINE_IN_SHIM=yes

if [[ $name == strip ]]; then
    [[ ${#flags[@]} == 0 || " $* " == *' -o'* || " $* " == *' --version '* ]] && exec "$real" "$@"
    exit 0
fi

kept=() sources=() output='' level='' has_input='' previous='' makes=program is_probe=''
for argument; do
    case $previous in
    -o) output=$argument ;;
    -MF | -MT | -MQ | -include | -Xlinker | -Xcompiler) ;;
    *) case $argument in
        -E | -M | -MM | -show* | --show* | -compile[-_]info | -link[-_]info | -print-* | --version | -dump[vm]*)
            exec "$real" "$@" ;;
        -O*) level=$argument ;;
        -c | -S | -fsyntax-only) makes=object ;;
        -shared | -r) [[ $makes == object ]] || makes=library ;;
        -o?*) output=${argument#-o} ;;
        # These would undo the instrumentation, or take the lines out of the program.
        -s | -fomit-frame-pointer | -gsplit-dwarf | -gno-record-gcc-switches) ((${#flags[@]})) && continue ;;
        -Wl,*) if ((${#flags[@]})); then
            argument=$argument,
            for strip in -s -S --strip-all --strip-debug; do argument=${argument//,$strip,/,}; done
            argument=${argument%,}
            [[ $argument == -Wl ]] && continue
        fi ;;
        -?*) ;;
        *.[cCfF] | *.cc | *.cp | *.c[px+][px+] | *.CPP | *.cu | *.[fF][0-9][0-9] | *.for | *.FOR | *.fpp | *.ftn)
            sources+=("$argument") has_input=yes ;;
        *) has_input=yes ;;
        esac ;;
    esac
    kept+=("$argument") previous=$argument
done
[[ $has_input ]] || exec "$real" "$@"
for argument in "${flags[@]}"; do [[ $argument == -O* ]] && level=$argument; done

# CMake and Autoconf run what they build, and learn of the compiler from its output.
[[ $PWD/ == */CMakeFiles/* || " $* " =~ conftest|CMake[A-Za-z]*Compiler|cmTC_ ]] && is_probe=yes

hl_ask_for_remarks "$@"
hl_compile "${kept[@]}" "${asking[@]}" "${flags[@]}"
status=$?
((${#asking[@]} == 0)) || hl_keep_remarks
((${#sources[@]})) || sources=('')
for source in "${sources[@]}"; do
    printf '%s\37%s\37%s\37%s\37%s\0' $status "$PWD" "$source" "$output" "$level" >>"$shims/../compiles.log"
done
exit $status
