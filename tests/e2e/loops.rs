//! What real compilers say of loops reaches the hot lines, and only those.

use serde_json::{Value, json};

use crate::support::lsp::Client;
use crate::support::{Project, rows};

/// One loop can be vectorised, one depends on its last turn, and one is cold.
const C: &str = "float a[4096], b[4096];
__attribute__((noinline)) void scale(void)
{
    for (int i = 0; i < 4096; i++)
        a[i] = 1 / (1 + b[i]); /* free */
}
__attribute__((noinline)) void chain(void)
{
    for (int i = 1; i < 4096; i++) {
        b[i] = 1 / (1 + b[i - 1]); /* bound */
    }
}
";

const MAIN: &str = "void scale(void), chain(void);
int main(void)
{
    for (int i = 0; i < 200000; i++)
        scale(), i % 20 ? 0 : (chain(), 0);
}
";

const FORTRAN: &str = "program p
  real :: a(4096), b(4096) = 0
  do k = 1, 200000
    b(1) = a(7)
    do i = 1, 4096
      a(i) = 1 / (1 + b(i)) ! free
    end do
    if (mod(k, 20) /= 0) cycle
    do i = 2, 4096
      b(i) = 1 / (1 + b(i - 1)) ! bound
    end do
  end do
  print *, sum(a)
end
";

fn run(build: &str) -> Project {
    let project = Project::named("with space");
    project.write("src/loops.c", C);
    project.write("src/main.c", MAIN);
    project.write("src/loops.f90", FORTRAN);
    project.write(
        "heatline.toml",
        &format!("[launch.a]\nbuild-dir = 'build'\nbuild = '{build}'\nprogram = './a.out'\n"),
    );
    project.heatline(&["run"]).exits(0);
    project
}

#[track_caller]
fn assert_verdicts(project: &Project, file: &str) {
    let report = project.json(&["report"]);
    let remark = |mark: &str| -> Value {
        let is_it =
            |row: &&Value| row["file"] == file && row["line"] == project.line_of(file, mark);
        rows(&report).iter().find(is_it).unwrap_or_else(|| panic!("{report:#}"))["remark"].clone()
    };
    assert_eq!(
        [&remark("free")["vectorised"], &remark("bound")["vectorised"]],
        [true, false],
        "{report:#}"
    );
    assert!(remark("bound")["message"].as_str().unwrap().len() > 10, "{report:#}");
    // The loop that only calls the others has a remark too.
    let mut cold =
        rows(&report).iter().filter(|row| row["own"] == 0.0 && row["precision"] == "line");
    assert!(cold.all(|row| row["remark"].is_null()), "{report:#}");
}

#[test]
fn gcc_tells_which_loops_it_vectorised_also_when_nothing_is_rebuilt() {
    let project = run("[ -f a.out ] || gcc -O3 ../src/loops.c ../src/main.c");
    project.heatline(&["run"]).exits(0);
    assert_verdicts(&project, "src/loops.c");
    let mut client = Client::start(&project, json!({}));
    let line =
        json!({"uri": client.uri("src/loops.c"), "line": project.line_of("src/loops.c", "bound")});
    assert!(
        client
            .request("heatline/details", line)
            .as_str()
            .unwrap()
            .contains("**The loop is not vectorised.** The compiler says: ")
    );
}

#[test]
fn gfortran_does() {
    needs!("gfortran");
    assert_verdicts(&run("gfortran -O3 ../src/loops.f90"), "src/loops.f90");
}

#[test]
fn clang_does_for_one_source_and_for_several() {
    needs!("clang");
    for build in [
        "clang -O2 -Werror -c ../src/loops.c && clang -O2 -Werror loops.o ../src/main.c",
        "clang -O2 ../src/loops.c ../src/main.c",
    ] {
        assert_verdicts(&run(build), "src/loops.c");
    }
}
