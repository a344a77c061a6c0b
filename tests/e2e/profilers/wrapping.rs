//! The recipes of callgrind and of NVIDIA's profilers, with the real tools.

use serde_json::json;

use crate::support::{HOT_LINE, Project, number, row, shell, skip};

#[test]
fn callgrind_counts_the_calls_and_misses_of_the_chosen_ranks() {
    needs!("valgrind");
    let body = "int rank; MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        for (int i = 0; i < 7 * rank + 1; i++) spin(1); MPI_Finalize();";
    let launch = "profiler = \"callgrind\"\nranks = 2\nnodes = 2\n\
        callgrind = { ranks = [1], cache = true, options = [\"--toggle-collect=spin\"] }";
    let (cluster, project) = (cluster!(), Project::with_main(body, launch));
    cluster.serve(&project, "dir = \"$HOME/callgrind %p\"");
    assert_eq!(project.json(&["run"])[0]["profile"], "complete");
    project.assert_spin_is_hottest();
    let functions = project.json(&["report", "--view", "functions", "--rank", "1"]);
    assert_eq!(json!([functions["ranks"], row(&functions, "spin")["calls"]]), json!([1, 8]));
    // Each round of the hot loop stores 200,000 times.
    let writes = &project.json(&["report", "--metric", "Dw"])["rows"][0];
    assert_eq!((&writes["line"], number(&writes["self"]) % 200_000.0), (&json!(HOT_LINE), 0.0));
}

#[test]
fn callgrind_follows_a_script_and_tells_threads_apart() {
    needs!("valgrind");
    let launch = "profiler = \"callgrind\"\nthreads = 2\nflags = [\"-fopenmp\"]\nprogram = \"./go\"\nexecutable = \"./prog\"";
    let project = Project::with_main("_Pragma(\"omp parallel\") spin(1);", launch);
    project.write("go", "#!/bin/sh\n./prog\necho done\n");
    shell(&project.root, "chmod +x go");
    assert_eq!(project.json(&["run"])[0]["profile"], "complete");
    for thread in ["0", "1"] {
        let functions = project.json(&[
            "report",
            "--view",
            "functions",
            "--top",
            "0",
            "--rank",
            "0",
            "--thread",
            thread,
        ]);
        assert_eq!(row(&functions, "spin")["calls"], 1);
    }
}

#[test]
fn nsys_samples_each_rank_and_exports_on_the_target() {
    needs!("nsys");
    let body = "MPI_Init(0, 0); spin(500); MPI_Finalize();";
    let (cluster, project) =
        (cluster!(), Project::with_main(body, "profiler = \"nsys\"\nranks = 2\nnodes = 2"));
    cluster.serve(&project, &format!("dir = \"$HOME/nsys %p\"\nsetup = \"{}\"", on_path("nsys")));
    assert_eq!(project.json(&["run"])[0]["profile"], "complete");
    project.assert_spin_is_hottest();
    let functions = project.json(&["report", "--view", "functions"]);
    assert_eq!(functions["ranks"], 2);
    assert!((0.8..1.2).contains(&number(&row(&functions, "spin")["total"])), "{functions:#}");
}

fn on_path(program: &str) -> String {
    format!(
        "PATH=$PATH:{}",
        shell(&std::env::temp_dir(), &format!("dirname \"$(type -P {program})\"")).trim()
    )
}

#[test]
fn nvprof_samples_the_cpu_and_says_why_it_recorded_nothing() {
    needs!("nvprof");
    let project = Project::with_main(
        "spin(1);",
        &format!("profiler = \"nvprof\"\nsetup = \"{}\"", on_path("nvprof")),
    );
    project.failed_run(&["nothing was recorded", "profiler = \"nsys\""]);

    let Ok(prefix) = std::env::var("HEATLINE_OLD_GLIBC") else {
        return skip(
            "nvprof samples only with an old glibc, whose conda environment HEATLINE_OLD_GLIBC names",
        );
    };
    let root = format!("{prefix}/x86_64-conda-linux-gnu/sysroot");
    let link = format!(
        "--sysroot={root} -B{root}/usr/lib64 -L{root}/lib64 -L{root}/usr/lib64 -Wl,--dynamic-linker={root}/lib64/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath={root}/lib64:{prefix}/lib"
    );
    // PGPROF cannot be installed; it is nvprof under another name.
    let setup = format!(
        "mkdir -p ~/bin; ln -sf $({}; type -P nvprof) ~/bin/pgprof; PATH=$PATH:~/bin",
        on_path("nvprof")
    )
    .replace('~', project.home.path().to_str().unwrap());
    let launch = format!(
        "profiler = \"pgprof\"\nsetup = \"{setup}\"\nbuild = \"gcc -O2 main.c spin.c {link} -o prog\""
    );
    project.program("spin(800);", &launch);
    assert_eq!(project.json(&["run"])[0]["profile"], "complete");
    project.assert_spin_is_hottest();
}
