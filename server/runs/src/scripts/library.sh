# shellcheck shell=bash disable=SC2154
# The steps that a run's build script and job script are made of. They set $hl_run first.

# A problem that ends in a colon is explained further by the log.
hl_fail() {
    printf %s "$1" >"$hl_run/problem"
    exit 1
}

hl_load_modules() {
    # A job that was submitted without its environment has no `module` yet.
    # shellcheck disable=SC1091
    type module &>/dev/null || . /etc/profile </dev/null &>/dev/null
    type module &>/dev/null || hl_fail "there is no module command on the target; remove the modules from heatline.toml"
    local name
    for name; do
        module load "$name" ||
            hl_fail "cannot load the module $name; \`module avail\` on the target lists those that exist:"
    done
}

hl_need_profiler() {
    type -P "$1" >/dev/null ||
        hl_fail "there is no $1 on the target. Add its module to \`modules\`, or choose another profiler"
}

# GNU, LLVM, MPI and HDF5 wrappers, Intel, NVIDIA, Cray, AMD, Arm, IBM and Fujitsu.
hl_compilers=(
    cc c++ gcc g++ gfortran f77 f95 clang clang++ flang flang-new
    mpicc mpicxx mpic++ mpiCC mpifort mpif90 mpif77 h5cc h5fc h5pcc h5pfc
    icc icpc ifort icx icpx ifx mpiicc mpiicpc mpiifort mpiicx mpiicpx mpiifx
    nvc nvc++ nvfortran nvcc pgcc pgc++ pgf90 pgfortran CC ftn amdclang amdclang++ amdflang hipcc
    armclang armclang++ armflang xlc xlC xlf xlf90 xlc_r xlC_r xlf90_r
    fcc FCC frt fccpx FCCpx frtpx mpifcc mpiFCC mpifrt mpifccpx mpiFCCpx mpifrtpx
)

# hl_use_shims NAME...: puts a shim first on the PATH for each usual or named compiler that exists.
hl_use_shims() {
    local shims=$hl_tree/shims name variable value first names=()
    mkdir -p "$shims/absolute" "$hl_tree/remarks" && : >"$hl_tree/compiles.log" && : >"$hl_tree/built-by" || exit
    rm -f "$hl_tree"/remarks/*.kind
    # Rewriting an unchanged shim would make ccache start afresh.
    if [[ ! -x $hl_tree/shim || $(<"$hl_tree/shim") != "$(<"$hl_run/shim.sh")" ]]; then
        install -m 755 "$hl_run/shim.sh" "$hl_tree/shim" || exit
    fi
    for name in "${hl_compilers[@]}" strip "$@"; do
        type -P "$name" >/dev/null && names+=("$name")
    done
    # Versioned compilers, such as gcc-12.
    while read -r name; do
        [[ $name =~ ^[a-z+]+-[0-9.]+$ ]] && names+=("$name")
    done < <(for name in gcc- g++- gfortran- clang flang; do compgen -c $name; done)
    # Modules often name their compilers by absolute path, which would pass the shims by.
    for variable in CC CXX FC F77 F90 MPI{CC,CXX,FC,F77,F90} {OMPI,MPICH,I_MPI}_{CC,CXX,FC,F77,F90}; do
        value=${!variable} && first=${value%% *}
        [[ $first == /* && -x $first ]] || continue
        name=$variable-${first##*/}
        ln -sfn "$first" "$shims/absolute/$name" || exit
        names+=("$name")
        export "$variable=$name${value#"$first"}"
    done
    for name in "${names[@]}"; do
        [[ -L $shims/$name ]] || ln -s ../shim "$shims/$name" || exit
    done
    PATH=$shims:$PATH
}

# hl_mark_built [FIRST]: notes which run, or which series, the tree was built for.
hl_mark_built() {
    echo "${1:-${hl_run##*/}}" >"$hl_tree/built-by"
}

hl_is_built_by() {
    [[ -f $hl_tree/built-by && $(<"$hl_tree/built-by") == "$1" ]]
}

# Copies the tree to the run's own folder, so that later edits and builds cannot change the run.
hl_freeze() {
    (
        set -o pipefail
        mkdir -p "$hl_run/work" && cd "$hl_tree/src" &&
            tar -cf - --exclude='*.o' --exclude='lib*.a' --exclude=CMakeFiles . | tar -xf - -C "$hl_run/work"
    ) || hl_fail "cannot copy the build to $hl_run:"
}

# hl_find NAME: sets $hl_found to a program in the working folder, the project, the build folder or
# the PATH.
hl_find() {
    local folder
    for folder in "$PWD" "$hl_run/work" "$hl_run/work/$hl_build_dir"; do
        hl_found=$folder/${1#./}
        [[ $1 != /* && -f $hl_found ]] && return
    done
    hl_found=$(type -P -- "$1")
}

# hl_require KEY NAME: as hl_find, for a program that must exist.
hl_require() {
    local file built=()
    if ! hl_find "$2"; then
        while ((${#built[@]} < 5)) && IFS= read -r -d '' file; do
            [[ $(head -c 4 "$hl_run/work/$file" | tr -d '\0') == $'\177ELF' ]] && built+=("./$file")
        done < <(find "$hl_run/work" -type f -perm -u+x ! -name '*.so*' -printf '%P\0')
        hl_fail "there is no $2 on the target. Check \`$1\` and \`build\` in heatline.toml${built:+; the build made ${built[*]}}"
    fi
    [[ -x $hl_found ]] || hl_fail "$2 may not be executed; give it permission with chmod +x"
}

hl_link_input() {
    [[ -e $1 ]] || hl_fail "the input $1 does not exist on the target"
    ln -sfT "$1" "./$(basename "$1")" || hl_fail "cannot link the input $1; the project has a folder of that name"
}

# hl_freeze_libraries BINARY: a binary seeks the project's libraries in the tree, where the next
# build replaces them. LD_LIBRARY_PATH overrules a RUNPATH, and only a preload overrules an RPATH.
hl_freeze_libraries() {
    local pass name path
    for pass in link preload; do
        while read -r name _ path; do
            path=${path% (0x*}
            [[ $path == "$hl_tree/src/"* || $pass == link && $path == "$hl_run/work/"* ]] || continue
            if [[ $pass == link ]]; then
                echo "$name" >>"$hl_run/check/libraries"
            else
                name=frozen-$name
                printf ' %s' "$name" >>"$hl_run/lib/preload"
            fi
            ln -sfn "${path/#"$hl_tree/src"/"$hl_run/work"}" "$hl_run/lib/$name"
        done < <(LD_LIBRARY_PATH=$hl_run/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ldd "$1" 2>/dev/null)
    done
}

# Leaves what the shims saw: of this build, and of all that made the tree's objects.
hl_keep_logs() {
    find "$hl_tree/remarks" -name '*.txt' -exec cat {} + >"$hl_run/check/remarks"
    cp "$hl_tree/compiles.log" "$hl_run/check/compiles" &&
        touch "$hl_tree/compiles.all" &&
        LC_ALL=C sort -zu "$hl_tree"/compiles.{all,log} -o "$hl_tree/compiles.all"
}
