//! Kills, Ctrl-C, failed writes and refusals lose nothing.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::folder::{Folder, PENGUINS, Printed, QUICK, assert_says, csv, noise};

const TRAIN: &str = "train t.csv --target species";

fn penguins() -> Folder {
    Folder::with("t.csv", PENGUINS)
}

fn start(folder: &Folder, line: &str) -> Child {
    folder.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn press_ctrl_c(child: &Child) {
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap().success());
}

fn wait_until(child: &mut Child, condition: impl Fn() -> bool) {
    while !condition() {
        assert!(child.try_wait().unwrap().is_none(), "the command ended too soon");
        sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_bad_output_is_refused_before_the_table_is_read() {
    let folder = penguins();
    symlink("t.csv", folder.path("link.csv")).unwrap();
    fs::create_dir(folder.path("folder")).unwrap();
    folder.write("v.csv", PENGUINS);
    folder.write("locked", "old");
    fs::set_permissions(folder.path("locked"), fs::Permissions::from_mode(0o444)).unwrap();
    let refusals = [
        ("-o ./t.csv", "also an input"),
        ("-o link.csv", "also an input"),
        ("-o v.csv --validation v.csv", "also an input"),
        ("-o m --checkpoint t.csv", "also an input"),
        ("-o absent/m", "cannot write absent/m"),
        ("-o m --checkpoint absent/c", "cannot write absent/c"),
        ("-o folder", "cannot write folder"),
        ("-o locked", "read-only"),
    ];
    for (flags, cause) in refusals {
        let error = folder.fail(1, &format!("{TRAIN} {flags}"));
        assert!(error.contains(cause) && !error.contains("344 rows"), "{flags}: {error}");
    }
    assert_says(&folder.fail(2, &format!("{TRAIN} -o m --checkpoint ./m")), &["different files"]);

    folder.run(&format!("{TRAIN} -o m {QUICK}"));
    for input in ["m", "t.csv"] {
        assert_says(&folder.fail(1, &format!("predict m t.csv -o {input}")), &["also an input"]);
    }
    let mut redirected = folder.command("predict m - -o t.csv");
    let output = redirected.stdin(fs::File::open(folder.path("t.csv")).unwrap()).output().unwrap();
    assert_says(&Printed::expecting(1, output).err, &["also an input"]);
    assert_eq!(folder.read("t.csv"), PENGUINS.as_bytes());
}

#[test]
fn a_failed_write_or_a_bad_table_leaves_the_old_file_and_nothing_else() {
    let folder = penguins();
    folder.run(&format!("{TRAIN} -o m {QUICK}"));
    folder.write("out.csv", "old");
    folder.write("bad.csv", PENGUINS.replace("46.5,17.9", "4b.5,17.9"));
    let (model, files) = (folder.read("m"), folder.files());

    // A limit on the size of files fails a write part way, as a full disk does.
    let full = "trap '' XFSZ; ulimit -f 2";
    assert_says(&folder.run_limited(full, 1, &format!("{TRAIN} -o m {QUICK} --seed 1")), &["cannot write m"]);
    assert_says(&folder.run_limited(full, 1, "predict m t.csv -o out.csv --keep all"), &["cannot write out.csv"]);
    folder.fail(1, "train bad.csv --target species -o m");
    folder.fail(1, "predict m bad.csv -o out.csv");
    assert!(folder.read("m") == model && folder.read("out.csv") == b"old");
    assert_eq!(folder.files(), files);
}

#[cfg(target_os = "linux")]
#[test]
fn training_goes_on_when_a_checkpoint_finds_the_disk_full() {
    let folder = penguins();
    let trained = folder.run(&format!("{TRAIN} -o m {QUICK} --threads 1 --checkpoint /dev/full --checkpoint-every 0"));
    assert_says(&trained.err, &["cannot write /dev/full", "training goes on", "Saved m"]);
}

#[test]
fn dev_stdout_is_appended_to_and_a_misleading_ending_is_refused() {
    let folder = Folder::with("log", "old\n");
    folder.run_limited("exec >> log", 0, "data xor -o /dev/stdout");
    assert!(folder.read("log").starts_with(b"old\nx1,x2,label\n"));
    assert_says(&folder.fail(2, "data xor -o xor.xlsx"), &[".csv"]);
}

#[test]
fn a_replaced_file_keeps_its_link_and_its_permissions() {
    let folder = penguins();
    folder.write("real", "old");
    fs::set_permissions(folder.path("real"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real", folder.path("link")).unwrap();
    folder.run(&format!("{TRAIN} -o link {QUICK}"));
    folder.run("show real");
    assert_eq!(fs::metadata(folder.path("real")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_killed_run_resumes_from_its_checkpoint_to_the_same_bytes() {
    let (folder, flags) = (penguins(), "--epochs 400 --threads 1");
    folder.run(&format!("{TRAIN} -o whole {flags}"));
    let mut child = start(&folder, &format!("{TRAIN} -o m {flags} --checkpoint c --checkpoint-every 0"));
    wait_until(&mut child, || folder.path("c").exists());
    child.kill().unwrap();
    child.wait().unwrap();

    assert_says(&folder.fail(1, "show c"), &["checkpoint", "--resume"]);
    assert_says(&folder.fail(1, &format!("{TRAIN} -o m {flags} --resume whole")), &["not a checkpoint"]);
    assert_says(&folder.fail(1, &format!("{TRAIN} -o m {flags} --seed 1 --resume c")), &["other settings"]);
    folder.write("u.csv", PENGUINS.replace("46.5,17.9", "46.6,17.9"));
    assert_says(&folder.fail(1, &format!("train u.csv --target species -o m {flags} --resume c")), &["other data"]);
    assert_says(&folder.run(&format!("{TRAIN} -o m --epochs 400 --threads 2 --resume c")).err, &["Resuming"]);
    assert!(folder.read("m") == folder.read("whole"));
}

#[test]
fn ctrl_c_saves_a_checkpoint_says_so_and_exits_130() {
    let (folder, flags) = (penguins(), "--epochs 4000 --members 2");
    folder.write("m", "old");
    let mut child = start(&folder, &format!("{TRAIN} -o m {flags}"));
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    said.find(|line| line.starts_with("Training")).unwrap();
    press_ctrl_c(&child);
    assert_says(&said.collect::<String>(), &["saved a checkpoint", "--resume m.checkpoint"]);
    assert_eq!((child.wait().unwrap().code(), folder.read("m")), (Some(130), b"old".to_vec()));

    folder.run(&format!("{TRAIN} -o m {flags} --resume m.checkpoint"));
    folder.run(&format!("{TRAIN} -o whole {flags}"));
    assert!(folder.read("m") == folder.read("whole"));
}

#[test]
fn ctrl_c_while_predicting_leaves_no_file() {
    let folder = Folder::with("t.csv", csv("x,y", 50, |row| format!("{},{}", noise(row, 0), noise(row, 1))));
    folder.run("train t.csv --target y -o m --epochs 1 --members 1 --hidden 16");
    folder.write("long.csv", "x\n".to_owned() + &"0.123456789\n".repeat(3_000_000));
    let files = folder.files();
    let mut child = start(&folder, "predict m long.csv -o out.csv --threads 1");
    wait_until(&mut child, || folder.files() != files);
    press_ctrl_c(&child);
    assert_eq!((child.wait().unwrap().code(), folder.files()), (Some(130), files));
}

#[test]
fn a_hundred_kills_leave_the_old_model_or_the_new_one() {
    let folder = Folder::with("t.csv", "x,y\n1,a\n2,b\n3,a\n");
    let train = "train t.csv --target y -o m --recipe plain --epochs 1 --hidden 400,400 --threads 1";
    let started = Instant::now();
    folder.run(train);
    let (whole_run, new) = (started.elapsed(), folder.read("m"));
    folder.run(&format!("{train} --seed 1"));
    let old = folder.read("m");

    for round in 0..100 {
        folder.write("m", &old);
        let mut child = start(&folder, train);
        if round % 2 == 0 {
            sleep(whole_run.mul_f64(1.2 * noise(round, 0)));
        } else {
            // Saving is short, so half of the kills wait for the first bytes to reach the folder.
            let before = bytes_in(&folder);
            while bytes_in(&folder) == before && child.try_wait().unwrap().is_none() {}
        }
        child.kill().unwrap();
        child.wait().unwrap();
        let found = folder.read("m");
        assert!(found == old || found == new, "round {round}");
        for litter in folder.files().iter().filter(|name| !["m", "t.csv"].contains(&name.as_str())) {
            assert!(litter.starts_with('.') && litter.ends_with(".part"), "{litter}");
            fs::remove_file(folder.path(litter)).unwrap();
        }
    }
}

fn bytes_in(folder: &Folder) -> u64 {
    folder.files().iter().filter_map(|name| fs::metadata(folder.path(name)).ok()).map(|found| found.len()).sum()
}
